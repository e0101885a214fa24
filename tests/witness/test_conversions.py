"""Conversions from every type to every other, with each rounding and with saturation."""

import numpy as np
import pytest

from .operands import FLOATS, ROUNDINGS, TYPES, WIDE, operands, rounded, spacing, spelt, widths
from .table import Row, check

pytestmark = [pytest.mark.parametrize("name", TYPES), pytest.mark.filterwarnings("ignore")]


def delicate(name, target, width):
    """The usual operands, and those on and beside the target's limits and ties."""
    [usual], dtype = operands([name], width), TYPES[name]
    if target in FLOATS:
        floats = operands([target], 1)[0][:480, 0].astype(WIDE)
        ties = floats + np.copysign(spacing(floats, TYPES[target]) / 2, floats)
        ties[:2] = np.finfo(TYPES[target]).max * (1 + WIDE(np.finfo(TYPES[target]).eps) / 4)
    else:
        info = np.iinfo(TYPES[target])
        ties = np.add.outer(
            np.array([info.min, info.max, 0, 2], WIDE), np.arange(-6, 6) / 2
        ).ravel()
    if name in FLOATS:
        ties = ties.astype(dtype)
        beside = [np.nextafter(ties, dtype.type(end)) for end in (-np.inf, np.inf)]
    else:
        ties = np.clip(np.nan_to_num(ties), np.iinfo(dtype).min, np.iinfo(dtype).max).astype(dtype)
        beside = [ties - 1, ties + 1]
    return np.concatenate([usual, np.concatenate([ties, *beside]).reshape(-1, width)])


def conversion(given, target, mode, saturates):
    """The operands for which it is defined, and what it gives."""
    dtype, exact = TYPES[target], given.astype(WIDE)
    if target in FLOATS:
        return given, rounded(exact, dtype, mode or "rte")
    if given.dtype.kind != "f" and not saturates:
        return given, given.astype(dtype)
    whole = ROUNDINGS[mode or "rtz"](exact)
    fitted = np.clip(np.nan_to_num(whole), np.iinfo(dtype).min, np.iinfo(dtype).max)
    keep = (fitted == whole) | saturates
    return np.where(keep, given, 0), np.where(keep, fitted, 0).astype(dtype)


def test_conversions(simulator, pocl, name):
    rows = []
    for target in TYPES:
        for width in widths(name):
            values, ty = delicate(name, target, width), spelt(target, width)
            for saturates in (False,) if target in FLOATS else (False, True):
                for mode in ("", *ROUNDINGS):
                    given, exact = conversion(values, target, mode, saturates)
                    call = f"convert_{ty}{'_sat' * saturates}{mode and '_'}{mode}(a)"
                    rows.append(Row(call, [given], target, width, exact))
            if width == 1:
                given, exact = conversion(values, target, "", False)
                rows.append(Row(f"({target})a", [given], target, 1, exact))
                rows.append(Row(f"({target}4)a", [given], target, 4, exact))
    check(simulator, pocl, rows)


def test_reinterpreting(simulator, pocl, name):
    rows = []
    for target, dtype in TYPES.items():
        for width in (1, 2, 4, 8, 16):
            lanes, rest = divmod(width * TYPES[name].itemsize, dtype.itemsize)
            if not rest and lanes <= 16:
                [a] = operands([name], width)
                rows.append(Row(f"as_{spelt(target, lanes)}(a)", [a], target, lanes, a.view(dtype)))
        if dtype.itemsize == TYPES[name].itemsize:
            for width in (3, 4):
                [a] = operands([name], width)
                rows.append(Row(f"as_{target}3(a)", [a], target, 3, a.view(dtype)[:, :3]))
    [a] = operands([name], 1)
    rows.append(Row("(bool)a", [a], "int", 1, a != 0))
    check(simulator, pocl, rows)
