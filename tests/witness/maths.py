"""The maths functions by their definitions, on NumPy's long doubles and C's library."""

import ctypes as c
from collections.abc import Callable

import numpy as np

from .launches import Array
from .operands import WIDE

PI = np.arccos(WIDE(-1))
LIBRARY = c.CDLL("libm.so.6")


def of_c(name: str, count: int = 1) -> Callable[..., Array]:
    function = LIBRARY[name]
    function.restype, function.argtypes = c.c_double, [c.c_double] * count
    each = np.vectorize(function, [WIDE])
    return lambda *operands: np.asarray(each(*(it.astype(float) for it in operands)))


def sinpi(x: Array) -> Array:
    whole = np.rint(x)
    size = np.sin(PI * (x - whole)) * np.where(np.fmod(whole, 2) == 0, 1, -1)
    return np.where(size == 0, np.copysign(0, x), size)


def cospi(x: Array) -> Array:
    return np.asarray(sinpi(0.5 - abs(np.fmod(x, 2))) + 0)


def powr(x: Array, y: Array) -> Array:
    return np.asarray(np.exp2(y * np.log2(x)))


def rootn(x: Array, n: Array) -> Array:
    size, is_odd = abs(x) ** (1 / n), n % 2 == 1
    return np.where(
        (n == 0) | (x < 0) & ~is_odd, np.nan, np.where(is_odd, np.copysign(size, x), size)
    )


def logb(x: Array) -> Array:
    return np.where(np.isfinite(x) & (x != 0), np.frexp(x)[1] - 1, np.log2(abs(x)))


def by_size(is_chosen: np.ufunc, otherwise: np.ufunc) -> Callable[[Array, Array], Array]:
    return lambda x, y: np.select(
        [is_chosen(abs(x), abs(y)), is_chosen(abs(y), abs(x))], [x, y], otherwise(x, y)
    )


def quotient(x: Array, y: Array) -> Array:
    """What `remquo` gives through its pointer: seven bits, with the sign."""
    low = np.fmod(abs(x), 256 * abs(y))
    rest = np.fmod(low, abs(y))
    whole = np.rint((low - rest) / abs(y))
    whole += (2 * rest > abs(y)) | (2 * rest == abs(y)) & (whole % 2 == 1)
    return np.asarray(np.nan_to_num(whole % 128 * np.sign(x) * np.sign(y)))


#: By name: the error that is allowed in units in the last place, the operands, and the function.
#: `f` is a float and `n` an `int`.
FUNCTIONS: dict[str, tuple[float, str, Callable[..., Array]]] = {
    "acos": (4, "f", np.arccos),
    "acosh": (4, "f", np.arccosh),
    "acospi": (5, "f", lambda x: np.arccos(x) / PI),
    "asin": (4, "f", np.arcsin),
    "asinh": (4, "f", np.arcsinh),
    "asinpi": (5, "f", lambda x: np.arcsin(x) / PI),
    "atan": (5, "f", np.arctan),
    "atan2": (6, "ff", np.arctan2),
    "atanh": (5, "f", np.arctanh),
    "atanpi": (5, "f", lambda x: np.arctan(x) / PI),
    "atan2pi": (6, "ff", lambda y, x: np.arctan2(y, x) / PI),
    "cbrt": (2, "f", np.cbrt),
    "ceil": (0, "f", np.ceil),
    "copysign": (0, "ff", np.copysign),
    "cos": (4, "f", np.cos),
    "cosh": (4, "f", np.cosh),
    "cospi": (4, "f", cospi),
    "degrees": (2, "f", lambda x: x * 180 / PI),
    "erf": (16, "f", of_c("erf")),
    "erfc": (16, "f", of_c("erfc")),
    "exp": (3, "f", np.exp),
    "exp2": (3, "f", np.exp2),
    "exp10": (3, "f", lambda x: 10**x),
    "expm1": (3, "f", np.expm1),
    "fabs": (0, "f", np.abs),
    "fdim": (0, "ff", of_c("fdim", 2)),
    "floor": (0, "f", np.floor),
    "fma": (0, "fff", of_c("fma", 3)),
    "fmax": (0, "ff", np.fmax),
    "fmin": (0, "ff", np.fmin),
    "fmod": (0, "ff", np.fmod),
    "hypot": (4, "ff", np.hypot),
    "ldexp": (0, "fn", lambda x, n: np.ldexp(x, np.clip(n, -4000, 4000).astype(int))),
    "lgamma": (16, "f", of_c("lgamma")),
    "log": (3, "f", np.log),
    "log2": (3, "f", np.log2),
    "log10": (3, "f", np.log10),
    "log1p": (2, "f", np.log1p),
    "logb": (0, "f", logb),
    "maxmag": (0, "ff", by_size(np.greater, np.fmax)),
    "minmag": (0, "ff", by_size(np.less, np.fmin)),
    "pow": (16, "ff", np.power),
    "pown": (16, "fn", np.power),
    "powr": (16, "ff", powr),
    "radians": (2, "f", lambda x: x * PI / 180),
    "remainder": (0, "ff", of_c("remainder", 2)),
    "rint": (0, "f", np.rint),
    "rootn": (16, "fn", rootn),
    "round": (0, "f", of_c("round")),
    "rsqrt": (2, "f", lambda x: 1 / np.sqrt(x)),
    "sign": (0, "f", lambda x: np.where(x == 0, x, np.nan_to_num(np.sign(x)))),
    "sin": (4, "f", np.sin),
    "sinh": (4, "f", np.sinh),
    "sinpi": (4, "f", sinpi),
    "sqrt": (0, "f", of_c("sqrt")),
    "step": (0, "ff", lambda edge, x: np.where(x < edge, 0.0, 1.0)),
    "tan": (5, "f", np.tan),
    "tanh": (5, "f", np.tanh),
    "tanpi": (6, "f", lambda x: sinpi(x) / cospi(x)),
    "tgamma": (16, "f", of_c("tgamma")),
    "trunc": (0, "f", np.trunc),
}
