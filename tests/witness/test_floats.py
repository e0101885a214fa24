"""The built-ins and operators of `half`, `float` and `double`."""

import itertools
import operator

import numpy as np
import pytest

from .maths import FUNCTIONS, of_c, quotient
from .operands import FLOATS, TYPES, WIDE, operands, signed, spelt, unsigned, widths
from .table import Row, check

pytestmark = [pytest.mark.parametrize("name", FLOATS), pytest.mark.filterwarnings("ignore")]

#: PoCL 3.1 gives some zeros of these the wrong sign.
POCL_LOSES_SIGNS = {"cospi", "sinpi", "tanpi", "tgamma", "fract"}
#: In a vector of floats, PoCL 3.1 gets these wrong by 0.01 for a small lane beside a huge one.
POCL_MIXES_LANES = {"sin", "cos", "tan", "sincos"}
#: With AVX-512, PoCL 3.1 gets these wrong for eight doubles, or never ends them.
POCL_FAILS_WIDE = {"fmod", "remainder", "remquo", "pow", "pown", "powr", "rootn", "frexp"}
#: Of two zeros, these may give either.
EITHER_ZERO = {"fmax", "fmin", "maxmag", "minmag"}
FAST = [
    "cos",
    "exp",
    "exp2",
    "exp10",
    "log",
    "log2",
    "log10",
    "powr",
    "rsqrt",
    "sin",
    "sqrt",
    "tan",
]


def wide(columns):
    return [it.astype(WIDE) for it in columns]


def excused(function, row):
    """With what the two may get wrong. NumPy is the only witness where PoCL errs."""
    if function in POCL_LOSES_SIGNS:
        row.pocl_errs = abs(row.exact) < np.finfo(TYPES[row.result]).smallest_subnormal
    if function in POCL_MIXES_LANES and row.result == "float" and row.width > 1:
        row.pocl_errs = ~(abs(row.operands[0]) < 2**23).all(axis=1, keepdims=True)
    if function in POCL_FAILS_WIDE and row.operands[0].dtype == "f8" and row.width >= 8:
        row.asks_pocl = False
    # The specification sets no bound for `lgamma`, which loses digits near its negative zeros.
    if function.startswith("lgamma") and row.result == "double":
        row.slack = np.where(row.operands[0] < 0, 1e-15, 0)
    return row


def function_row(function, name, width, prefix="", valid=None, scalars=()):
    ulps, kinds, exact = FUNCTIONS[function]
    given = operands([name if it == "f" else "int" for it in kinds], width, valid, scalars)
    call = f"{prefix}{function}({', '.join('abc'[: len(kinds)])})"
    row = Row(call, given, name, width, exact(*wide(given)), 8192 if prefix else ulps)
    row.has_sign = function not in EITHER_ZERO
    return excused(function, row)


def test_maths(simulator, pocl, name):
    rows = [function_row(function, name, width) for function in FUNCTIONS for width in widths(name)]
    for function, scalar in [("fmax", 1), ("fmin", 1), ("ldexp", 1), ("step", 0)]:
        rows += [function_row(function, name, width, scalars=[scalar]) for width in widths(name)]
    for prefix in ("half_", "native_") if name == "float" else ():

        def everyday(*given):
            return np.all([(it > 2**-10) & (it < 8) for it in given], axis=0)

        for width in widths(name):
            rows += [function_row(function, name, width, prefix, everyday) for function in FAST]
            a, b = operands([name, name], width, everyday)
            rows.append(Row(f"{prefix}divide(a, b)", [a, b], name, width, a / b, 8192))
            rows.append(Row(f"{prefix}recip(a)", [a], name, width, 1 / a, 8192))
    check(simulator, pocl, rows)


def test_maths_with_two_results(simulator, pocl, name):
    rows = []
    for width in widths(name):
        [a], pair = operands([name], width), operands([name, name], width)
        [x], is_finite = wide([a]), np.isfinite(a)
        part = np.minimum(x - np.floor(x), 1 - np.finfo(a.dtype).epsneg)
        part = np.select([np.isinf(x), x == 0], [np.copysign(0, x), x], part)
        is_pole = ~is_finite | (x <= 0) & (x == np.floor(x))
        gamma_sign = np.where((x < 0) & (np.floor(x) % 2 == 1), -1, 1)
        for function, given, second, ulps, first, other, slack in [
            ("fract", [a], name, 0, part, np.floor(x), 0),
            ("modf", [a], name, 0, *np.modf(x), 0),
            ("sincos", [a], name, 4, np.sin(x), np.cos(x), 0),
            ("frexp", [a], "int", 0, np.frexp(x)[0], np.frexp(x)[1] * is_finite, 0),
            (
                "lgamma_r",
                [a],
                "int",
                16,
                of_c("lgamma")(x),
                gamma_sign,
                np.where(is_pole, np.inf, 0),
            ),
            ("remquo", pair, "int", 0, of_c("remainder", 2)(*pair), quotient(*wide(pair)), 0),
        ]:
            call = f"{spelt(second, width)} s; {function}({', '.join('ab'[: len(given)])}, &s)"
            rows.append(excused(function, Row(call, given, name, width, first, ulps)))
            rows.append(
                excused(function, Row(f"{call}; s", given, second, width, other, ulps, slack))
            )
        power = np.select([x == 0, ~is_finite], [-(2**31), 2**31 - 1], np.frexp(x)[1] - 1)
        rows.append(Row("ilogb(a)", [a], "int", width, power))
        rows.append(
            Row(
                "nextafter(a, b)",
                pair,
                name,
                width,
                np.where(pair[0] == pair[1], pair[1], np.nextafter(*pair)),
            )
        )
        rows.append(Row("nan(a)", operands([unsigned(name)], width), name, width, np.array(np.nan)))
    check(simulator, pocl, rows)


def test_common_functions(simulator, pocl, name):
    """`mix`, `smoothstep` and `mad` have no bound but that of their formulas, step by step."""
    rows, info = [], np.finfo(TYPES[name])

    def moderate(*given):
        return np.all(np.broadcast_arrays(*(abs(it) < info.max**0.4 for it in given)), axis=0)

    def smooth(a, b, c):
        t = np.clip((c - a) / (b - a), 0, 1)
        return t * t * (3 - 2 * t), np.where(a < b, 8 * info.eps, np.inf)

    def mixed(a, b, c):
        return a + (b - a) * c, 2 * info.eps * (abs(a) + abs(b)) + info.tiny

    def fused(a, b, c):
        return a * b + c, info.eps * (abs(a * b) + abs(c)) + info.tiny

    # Where each is defined, the operands that may be scalars, and its value with the error allowed.
    for expression, valid, scalars, work in [
        ("max(a, b)", moderate, [1], lambda a, b, _: (np.maximum(a, b), 0)),
        ("min(a, b)", moderate, [1], lambda a, b, _: (np.minimum(a, b), 0)),
        (
            "clamp(a, b, c)",
            lambda a, b, c: (b <= c) & (a == a),
            [1, 2],
            lambda *x: (np.clip(*x), 0),
        ),
        ("mix(a, b, c)", lambda a, b, c: moderate(a, b) & (c >= 0) & (c <= 1), [2], mixed),
        ("smoothstep(a, b, c)", lambda a, b, c: moderate(a, b, c) & (a < b), [0, 1], smooth),
        ("mad(a, b, c)", moderate, [], fused),
        ("a * b + c", moderate, [2], fused),
    ]:
        for width, chosen in itertools.product(widths(name), [[], scalars]):
            given = operands([name] * 3, width, valid, chosen)
            exact, slack = work(*wide(given))
            rows.append(Row(expression, given, name, width, exact, 0, slack, has_sign=False))
    check(simulator, pocl, rows)


def test_geometry(simulator, pocl, name):
    rows, info = [], np.finfo(TYPES[name])

    def size(x):
        return np.sqrt((x * x).sum(axis=1, keepdims=True))

    def unit(x):
        has_infinity = np.isinf(x).any(axis=1, keepdims=True)
        x = np.where(has_infinity, np.where(np.isinf(x), np.sign(x), 0 * x), x)
        return np.where(size(x) == 0, x, x / size(x))

    for width in (1, 2, 3, 4):
        given = operands([name, name], width)
        tame = operands(
            [name, name], width, lambda a, b: np.maximum(abs(a), abs(b)) < info.max**0.4
        )
        fast = operands([name, name], width, lambda *ab: (abs(np.log(np.abs(ab))) < 9).all(axis=0))
        for prefix, both in [("", given), ("fast_", fast)][: 1 + (name == "float")]:
            (a, b), ulps = wide(both), 8192 if prefix else 3 + 2 * width
            for function, count, lanes, exact in [
                ("length", 1, 1, size(a)),
                ("distance", 2, 1, size(a - b)),
                ("normalize", 1, width, unit(a)),
            ]:
                # Whether a NaN or an infinity wins is not specified.
                is_open = np.isnan(a - b if count == 2 else a).any(axis=1, keepdims=True)
                call = f"{prefix}{function}({', '.join('ab'[:count])})"
                row = Row(
                    call, both[:count], name, lanes, exact, ulps, np.where(is_open, np.inf, 0)
                )
                rows.append(row)
        a, b = wide(tame)
        slack = 2 * width * info.eps * size(a) * size(b) + info.tiny
        rows.append(Row("dot(a, b)", tame, name, 1, (a * b).sum(axis=1, keepdims=True), 0, slack))
        if width >= 3:
            across = np.pad(np.cross(a[:, :3], b[:, :3]), [(0, 0), (0, width - 3)])
            rows.append(Row("cross(a, b)", tame, name, width, across, 0, slack))
    check(simulator, pocl, rows)


def test_operators_and_relations(simulator, pocl, name):
    rows = []
    for width in widths(name):
        a, b = operands([name, name], width)
        sums = {"a + b": a + b, "a - b": a - b, "a * b": a * b, "a / b": a / b, "-a": -a, "+a": a}
        sums |= {"a += b; a": a + b, "a * 2": a * 2, "a < b ? a : b": np.where(a < b, a, b)}
        rows += [Row(text, [a, b], name, width, exact) for text, exact in sums.items()]
        truths = {
            "!a": a == 0,
            "a && b": (a != 0) & (b != 0),
            "a || b": (a != 0) | (b != 0),
            "islessgreater(a, b)": (a < b) | (a > b),
            "isfinite(a)": np.isfinite(a),
            "isinf(a)": np.isinf(a),
            "isnan(a)": np.isnan(a),
            "isnormal(a)": np.isfinite(a) & (abs(a) >= np.finfo(a.dtype).tiny),
            "isordered(a, b)": (a == a) & (b == b),
            "isunordered(a, b)": (a != a) | (b != b),
            "signbit(a)": np.signbit(a),
        }
        for sign, function, holds in [
            ("==", "isequal", operator.eq),
            ("!=", "isnotequal", operator.ne),
            (">", "isgreater", operator.gt),
            (">=", "isgreaterequal", operator.ge),
            ("<", "isless", operator.lt),
            ("<=", "islessequal", operator.le),
        ]:
            truths[f"a {sign} b"] = truths[f"{function}(a, b)"] = holds(a, b)
        result, true = ("int", 1) if width == 1 else (signed(name), -1)
        rows += [Row(text, [a, b], result, width, it * true) for text, it in truths.items()]
        for chooser in (signed(name), unsigned(name)):
            a, b, c = given = operands([name, name, chooser], width)
            is_chosen = c != 0 if width == 1 else c.view(TYPES[signed(name)]) < 0
            rows.append(Row("select(a, b, c)", given, name, width, np.where(is_chosen, b, a)))
        given = operands([name] * 3, width)
        a, b, c = (it.view(TYPES[signed(name)]) for it in given)
        rows.append(
            Row("bitselect(a, b, c)", given, name, width, (a & ~c | b & c).view(TYPES[name]))
        )
    check(simulator, pocl, rows)
