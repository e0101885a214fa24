"""The built-ins and operators of integers, which must give just what PoCL does."""

import operator

import numpy as np
import pytest

from .operands import INTEGERS, NAMES, TYPES, operands, signed, unsigned, widths
from .table import Row, check

pytestmark = pytest.mark.parametrize("name", INTEGERS)


def rows_of(name, expressions, result=None, valid=None, scalars=(), names=None):
    names = names or [name] * 2
    return [
        Row(expression, operands(names, width, valid, scalars), result or name, width)
        for expression in expressions
        for width in widths(name)
    ]


def test_functions(simulator, pocl, name):
    pairs = ["add_sat", "sub_sat", "hadd", "rhadd", "max", "min", "mul_hi", "rotate"]
    three = [name] * 3
    rows = rows_of(name, ["clz(a)", "ctz(a)", "popcount(a)", *(f"{it}(a, b)" for it in pairs)])
    rows += rows_of(name, ["abs(a)", "abs_diff(a, b)"], unsigned(name))
    rows += rows_of(name, ["max(a, b)", "min(a, b)"], scalars=[1])
    rows += rows_of(
        name, ["mad_hi(a, b, c)", "mad_sat(a, b, c)", "bitselect(a, b, c)"], names=three
    )
    for scalars in ([], [1, 2]):
        rows += rows_of(name, ["clamp(a, b, c)"], name, lambda a, b, c: b <= c, scalars, three)
    for chooser in (signed(name), unsigned(name)):
        rows += rows_of(name, ["select(a, b, c)"], names=[name, name, chooser])
    dtype = TYPES[name]
    if dtype.itemsize < 8:
        double = NAMES[np.dtype(f"{dtype.kind}{2 * dtype.itemsize}")]
        rows += rows_of(name, ["upsample(a, b)"], double, names=[name, unsigned(name)])
    if dtype.itemsize == 4:

        def fits(a, b, _):
            return (a << 8 >> 8 == a) & (b << 8 >> 8 == b)

        rows += rows_of(name, ["mul24(a, b)", "mad24(a, b, c)"], valid=fits, names=three)
    for width in widths(name) if dtype.kind == "i" else ():
        rows += [Row(it, operands([name], width), "int", 1) for it in ("any(a)", "all(a)")]
    check(simulator, pocl, rows, "-cl-std=CL3.0")


def test_operators(simulator, pocl, name):
    info = np.iinfo(TYPES[name])

    def in_range(work):
        def valid(a, b):
            exact = work(a.astype(object), b.astype(object))
            if info.min == 0 and info.bits != 16:
                return np.ones(exact.shape, bool)
            return (info.min <= exact) & (exact <= info.max)

        return valid

    def divides(a, b):
        return (b != 0) & ((a != info.min) | (b != -1))

    rows = rows_of(name, ["a & b", "a | b", "a ^ b", "~a", "a << b", "a >> b", "a ? b : a"])
    for scalars in ([], [1]):
        for sign, work in [("+", operator.add), ("-", operator.sub), ("*", operator.mul)]:
            rows += rows_of(name, [f"a {sign} b"], valid=in_range(work), scalars=scalars)
        rows += rows_of(name, ["a / b", "a % b"], valid=divides, scalars=scalars)
    rows += rows_of(name, ["a << b", "a >>= b; a"], scalars=[1])
    rows += rows_of(
        name, ["-a", "--a", "a++; a"], valid=lambda a, _: (info.min < a) & (a < info.max)
    )
    truths = ["!a", *(f"a {it} b" for it in ("==", "!=", "<", "<=", ">", ">=", "&&", "||"))]
    rows += rows_of(name, truths, signed(name))
    check(simulator, pocl, rows)
