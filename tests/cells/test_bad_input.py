"""Bad input gets an error that names the cause, and costs the notebook nothing."""

import pytest

SETUP = """%%opencl
typedef struct { int weight; float height; } Person;
kernel void scale(global float *values, float factor) { values[get_global_id(0)] *= factor; }
kernel void count(global int *counts, uchar limit) { *counts = limit; }
%buffer float values[4] = iota
%buffer int counts[4]
"""


@pytest.fixture(scope="module", autouse=True)
def _definitions(kernel):
    kernel.ok(SETUP)


@pytest.fixture(autouse=True)
def _nothing_is_lost(kernel):
    yield
    kernel.ok("%launch scale(values, 1) global=4\n%expect values == {0, 1, 2, 3}")


@pytest.mark.parametrize(
    ("code", "wrong", "nearest"),
    [
        ("%lanch scale(values, 2) global=4", "lanch", "launch"),
        ("%%opencll\nkernel void k() {}", "opencll", "opencl"),
        ("%show valeus", "valeus", "values"),
        ("%expect values == valeus", "valeus", "values"),
        ("%launch scael(values, 2) global=4", "scael", "scale"),
        ("%launch scale(valeus, 2) global=4", "valeus", "values"),
        ("%buffer flaot values[4]", "flaot", "float"),
        ("%layout Persno", "Persno", "Person"),
        ("%buffer Person values[1] = {{.wieght = 1}}", "wieght", "weight"),
    ],
)
def test_a_misspelt_name_gets_the_nearest(kernel, code, wrong, nearest):
    error = kernel.fails(code, "unknown-name")
    assert wrong in error.message
    assert nearest in error.help
    assert error.line == 1


@pytest.mark.parametrize(
    ("code", "ename"),
    [
        ("%buffer", "directive-syntax"),
        ("%buffer float values[4", "directive-syntax"),
        ("%buffer float values[4] = {1, 2", "directive-syntax"),
        ("%launch scale(values, 2 global=4", "directive-syntax"),
        ("%expect values", "directive-syntax"),
        ("%buffer float values[2] = {1, 2, 3}", "bad-value"),
        ("%buffer uchar values[1] = {256}", "bad-value"),
        ("%buffer uint values[1] = {-1}", "bad-value"),
        ("%buffer int values[1] = {1.5}", "bad-value"),
        ("%buffer float2 values[1] = {{1, 2, 3}}", "bad-value"),
        ("%buffer float values[1000000000000]", "limit-exceeded"),
        ("%launch scale(values) global=4", "argument-count"),
        ("%launch scale(values, 2, 3) global=4", "argument-count"),
        ("%launch scale(counts, 2) global=4", "argument-type"),
        ("%launch scale(2, 2) global=4", "argument-type"),
        ("%launch scale(values, values) global=4", "argument-type"),
        ("%launch scale(local(4), 2) global=4", "argument-type"),
        ("%launch scale(values, 2) global=4 local=3", "work-size"),
        ("%launch scale(values, 2) global=2x2 local=2", "work-size"),
        ("%launch scale(values, 2) global=0", "work-size"),
    ],
)
def test_a_bad_directive_is_refused_at_its_line(kernel, code, ename):
    error = kernel.fails(f"%who\n{code}", ename)
    assert error.line == 2
    assert error.help


def test_a_number_must_fit_its_parameter(kernel):
    cell = kernel.run("%launch count(counts, 300) global=1")
    assert cell.ename in ("bad-value", "argument-type")
    assert "300" in cell.diagnostics[0].message


def test_an_unknown_device_is_refused(kernel):
    assert "abacus" in kernel.fails("%device abacus", "unknown-name").message


def test_a_refused_launch_stops_the_cell(kernel):
    kernel.fails("%launch scale() global=4\n%buffer int later[1]", "argument-count")
    kernel.fails("%show later", "unknown-name")


def test_a_compiler_error_points_at_the_cells_line(kernel):
    cell = kernel.run("""%%opencl
%buffer float values[4] = fill(9)

kernel void broken(global float *values, float factor) {
    values[0] = undeclared;
}
""")
    assert cell.ename == "compile-error"
    assert cell.diagnostic("compile-error").line == 5
    assert "values[0] = undeclared;" in cell.traceback
    assert "^" in cell.traceback


def test_a_compiler_warning_is_a_display_at_the_cells_line(kernel):
    cell = kernel.ok("%%opencl\nkernel void k(global int *p) {\n    *p = 1 << 40;\n    *p == 1;\n}")
    assert ("warning", 4) in [(d.severity, d.line) for d in cell.diagnostics]
    assert "*p == 1;" in cell.text
    assert cell.stderr == ""


def test_a_bad_build_option_is_named(kernel):
    cell = kernel.run("%%opencl -no-such-option\nkernel void k() {}")
    assert cell.status == "error"
    assert "-no-such-option" in cell.diagnostics[0].message


@pytest.mark.parametrize(
    ("code", "first_line"),
    [
        ("kernel void k(global int *a) { a[get_global_id(0)] = 1; }", "%%opencl"),
        ("// doubles\n__kernel void k(__global int *a) {\n    *a *= 2;\n}", "%%opencl"),
        ("#include <sycl/sycl.hpp>\nint main() { sycl::queue q; }", "%%sycl"),
    ],
)
def test_a_plain_cell_in_another_language_is_told_its_first_line(kernel, code, first_line):
    assert first_line in kernel.fails(code, "wrong-cell-type").help


@pytest.mark.parametrize(
    "code",
    ["%", "%%", "%show \0", "%show é😀", "%buffer int values[1] = " + "{" * 100_000],
    ids=["percent", "two percents", "nul", "non-ascii", "deep nesting"],
)
def test_nonsense_is_an_ordinary_error(kernel, code):
    cell = kernel.run(code)
    assert cell.ename in ("unknown-name", "directive-syntax", "bad-value", "limit-exceeded"), cell
