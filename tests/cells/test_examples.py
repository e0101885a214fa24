"""The introductory examples of the cell language, exactly as written."""

import re

from cells import ADD, ADD_FROM_RUST, HELLO, HELLO_LINES
from client import ROOT


def test_hello(kernel):
    cell = kernel.ok(HELLO)
    assert sorted(cell.stdout.splitlines()) == HELLO_LINES
    assert (cell.diagnostics, cell.stderr) == ([], "")


def test_add(kernel):
    cell = kernel.ok(ADD)
    table = cell.displays[0]
    for value in ("10", "22", "34", "46"):
        assert value in table["text/plain"]
    assert "<table" in table["text/html"]
    assert (cell.diagnostics, cell.stderr) == ([], "")


def test_add_from_rust(kernel):
    kernel.ok(ADD)
    cell = kernel.ok(ADD_FROM_RUST)
    assert cell.result == "[12.0, 24.0, 36.0, 48.0]"
    assert (cell.diagnostics, cell.stderr) == ([], "")
    kernel.ok("%show a\n%expect a == {1, 2, 3, 4}\n%expect c == {12, 24, 36, 48}")


def test_an_accumulator_that_pocl_miscompiles_by_default(kernel):
    cell = kernel.ok("""%%opencl
__kernel void k(__global int *out, __global const int *in, int n) {
    int part[4] = {0};
    for (int j = 0; j < n; j++) part[j % 4] += in[j];
    for (int b = 0; b < 4; b++) out[b] = part[b];
}
%buffer int b0[4]
%buffer int b1[8] = iota
%launch k(b0, b1, 8) global=1
%expect b0 == {4, 6, 8, 10}
""")
    assert cell.diagnostics == []


def test_the_examples_of_numbers_and_loops(kernel):
    page = (ROOT / "docs" / "numbers.md").read_text()
    cells = [kernel.ok(code) for code in re.findall(r"^```c\n(.*?)^```$", page, re.S | re.M)]
    assert [cell.diagnostics for cell in cells] == [[], [], []]
