"""OpenCL's types of number, and the values on which built-ins tend to go wrong."""

import itertools
import math
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np

from .launches import Array

TYPES: dict[str, np.dtype[Any]] = {
    name: np.dtype(code)
    for name, code in zip(
        [
            "char",
            "uchar",
            "short",
            "ushort",
            "int",
            "uint",
            "long",
            "ulong",
            "half",
            "float",
            "double",
        ],
        ["i1", "u1", "i2", "u2", "i4", "u4", "i8", "u8", "f2", "f4", "f8"],
        strict=True,
    )
}
NAMES = {dtype: name for name, dtype in TYPES.items()}
INTEGERS, FLOATS = list(TYPES)[:8], list(TYPES)[8:]
#: Values for each operand. Every width divides it.
COUNT = 2880
#: Eleven bits more than a double on x86, and more on ARM.
WIDE = np.longdouble


def widths(name: str) -> tuple[int, ...]:
    """A scalar, three lanes, and one more width, so that each comes with some type."""
    return 1, 3, (16, 2, 8, 4)[list(TYPES).index(name) % 4]


def spelt(name: str, width: int) -> str:
    return name + (str(width) if width > 1 else "")


def signed(name: str) -> str:
    return NAMES[np.dtype(f"i{TYPES[name].itemsize}")]


def unsigned(name: str) -> str:
    return "u" + signed(name)


def edges(name: str) -> Array:
    dtype = TYPES[name]
    if name in INTEGERS:
        info, bits = np.iinfo(dtype), 8 * dtype.itemsize
        near = [0, bits, 1 << bits // 2, 1 << bits - 1, 1 << 23, 1 << 24, info.max // 3]
        values = {sign * at + by for at in near for by in (-1, 0, 1) for sign in (1, -1)}
        values |= {info.max, info.max - 1, 2, -2, 3, -3, 7}
        return np.array(sorted(it for it in values if info.min <= it <= info.max), dtype)
    it = np.finfo(dtype)
    sizes = [0, it.smallest_subnormal, it.tiny - it.smallest_subnormal, it.tiny, it.eps, 0.25, 0.5]
    sizes += [0.5 - it.epsneg / 2, 1 - it.epsneg, 1, 1 + it.eps, 1.5, 2, 2.5, 3, math.pi / 2, 10]
    sizes += [1 / it.eps - 0.5, 1 / it.eps + 1, it.max, math.inf]
    return np.array([*sizes, *(-size for size in sizes), math.nan], dtype)


def scattered(name: str, count: int, random: np.random.Generator) -> Array:
    """Half are of any size, and half are everyday numbers."""
    dtype = TYPES[name]
    wild = np.frombuffer(random.bytes(count * dtype.itemsize), dtype)
    if name in INTEGERS:
        tame = wild >> random.integers(0, 8 * dtype.itemsize, count).astype(dtype)
    else:
        wild = np.where(np.isnan(wild), np.nan, wild)
        tame = (random.normal(size=count) * random.choice([0.5, 3, 40], count)).astype(dtype)
    return np.where(random.random(count) < 0.5, wild, tame)


@cache
def _columns(names: tuple[str, ...]) -> list[Array]:
    random, each = np.random.default_rng(len(names)), [edges(name) for name in names]
    choices = np.array(list(itertools.product(*(range(len(it)) for it in each))))
    choices = random.permutation(choices)[: COUNT * 3 // 4]
    rest, order = COUNT - len(choices), random.permutation(COUNT)
    return [
        np.concatenate([values[chosen], scattered(name, rest, random)])[order]
        for name, values, chosen in zip(names, each, choices.T, strict=True)
    ]


def operands(
    names: Sequence[str],
    width: int,
    valid: Callable[..., Array] | None = None,
    scalars: Sequence[int] = (),
) -> list[Array]:
    """Each pair of edges, then random values, with a row for each work-item.

    `scalars` are the positions of those with one lane. Rows that are not `valid` are mended.
    """
    columns = [it.reshape(-1, width) for it in _columns(tuple(names))]
    columns = [it[:, :1] if at in scalars else it for at, it in enumerate(columns)]
    if valid is None:
        return columns
    with np.errstate(all="ignore"):
        keep = np.asarray(valid(*columns), bool)
    if scalars:
        keep = np.asarray(keep.all(axis=1, keepdims=True))
    return [np.where(keep, it, np.ones_like(it)) for it in columns]


def spacing(exact: Array, dtype: np.dtype[Any]) -> Array:
    """The unit in the last place."""
    info = np.finfo(dtype)
    power = np.frexp(np.clip(np.abs(exact), WIDE(info.tiny), WIDE(info.max)))[1]
    return np.asarray(np.ldexp(WIDE(1), power - 1 - info.nmant))


ROUNDINGS: dict[str, np.ufunc] = {"rte": np.rint, "rtz": np.trunc, "rtp": np.ceil, "rtn": np.floor}


def rounded(exact: Array, dtype: np.dtype[Any], mode: str = "rte") -> Array:
    """As IEEE 754 defines it, rounding once."""
    exact = exact.astype(WIDE)
    unit, most = spacing(exact, dtype), WIDE(np.finfo(dtype).max)
    near = ROUNDINGS[mode](exact / unit) * unit
    low = -most if mode in ("rtz", "rtp") else -np.inf
    high = most if mode in ("rtz", "rtn") else np.inf
    return np.where(np.isinf(exact), exact, np.clip(near, low, high)).astype(dtype)
