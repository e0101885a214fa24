"""printf, against C's for every flag, width and precision, and PoCL's for the common ones."""

import ctypes as c
import itertools

import numpy as np
import pytest

from .launches import Launch
from .operands import FLOATS, TYPES, edges, scattered
from .table import PRAGMA

LENGTHS = {1: "hh", 2: "h", 4: "hl", 8: "l"}
FLAGS = ["", "-", "+", " ", "#", "0", "-0", "+0", "#0", "- #"]
C = c.CDLL("libc.so.6")


def by_c(form, letter, value):
    text = c.create_string_buffer(1024)
    if letter in "diouxX":
        word = value.view(f"{'i' if letter in 'di' else 'u'}{value.itemsize}")
        C.snprintf(text, len(text), f"%{form}l{letter}".encode(), c.c_long(int(word)))
    else:
        C.snprintf(text, len(text), f"%{form}{letter}".encode(), c.c_double(value))
    return text.value.decode()


def compare(machine, name, values, forms, width):
    size, lines, exact = values.itemsize, [], []
    scalar = "" if size == 4 or name in FLOATS else LENGTHS[size]
    length, value = (
        (f"v{width}{LENGTHS[size]}", f"vload{width}(i, in)") if width > 1 else (scalar, "in[i]")
    )
    count = len(values) // width
    for form, letter in forms:
        lines.append(f'printf("{form}{letter} [%{form}{length}{letter}]\\n", {value});')
    for lanes, (form, letter) in itertools.product(
        values[: count * width].reshape(-1, width), forms
    ):
        exact.append(f"{form}{letter} [{','.join(by_c(form, letter, it) for it in lanes)}]")
    text = f"""{PRAGMA}
        kernel void k(global {name} *in) {{
            for (int i = 0; i < {count}; i++) {{ {" ".join(lines)} }}
        }}"""
    got = machine.run(Launch(text, [values])).printed.splitlines()
    assert [pair for pair in zip(got, exact, strict=True) if pair[0] != pair[1]][:8] == [], machine


@pytest.mark.parametrize("name", TYPES)
def test_numbers(simulator, pocl, name):
    letters = "fFeEgGaA" if name in FLOATS else "diouxX"
    values = np.concatenate([edges(name), scattered(name, 16, np.random.default_rng(1))])
    every = itertools.product(FLAGS, ["", "1", "14"], ["", ".", ".1", ".4", ".17"])
    forms = list(itertools.product(map("".join, every), letters))
    compare(simulator, name, values, forms, 1)
    for width in (2, 3, 4, 8, 16):
        compare(simulator, name, values, forms[::31], width)
    if name != "half":
        own = "f" if name in FLOATS else "ux" if name[0] == "u" else "d"
        common = list(itertools.product(["", "9", "-9", "09", ".3"], own))
        for machine, width in itertools.product([simulator, pocl], [1, 4]):
            compare(machine, name, (np.arange(1, 17) * 7.25).astype(TYPES[name]), common, width)


def test_text(simulator, pocl):
    text = r"""
        kernel void k(global int *out) {
            out[0] = printf("100%% [%c|%3c|%-3c] [%s|%6s|%-6s|%.2s]\n",
                            'a', 'b', 'c', "é", "two", "six", "four");
            printf("no values, and no end of line");
        }"""
    for machine in (simulator, pocl):
        result = machine.run(Launch(text, [np.ones(1, "i")]))
        assert (
            result.printed == "100% [a|  b|c  ] [é|   two|six   |fo]\nno values, and no end of line"
        )
        assert result.arrays[0] == 0
