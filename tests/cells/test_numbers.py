"""Expressions, `%let`, formulas, copies and macros in directives."""

import pytest

SCALE = """%%opencl
#define BY 2
#define WIDE BY + 2
kernel void scale(global int *a, global const int *more) {
    int i = get_global_id(0);
    a[i] = BY * i + (more ? more[i] : 0);
}
"""


def test_a_macro_means_the_same_in_a_directive_as_in_its_kernel(kernel):
    kernel.ok(SCALE + "%buffer int a[2 * WIDE]\n%expect len(a) == 6\n%let WIDE = WIDE")
    assert "WIDE = 4" in kernel.ok("%who").text
    assert "own cell" in kernel.fails("%buffer int b[BY]", "unknown-name").help
    kernel.ok("%reset")
    kernel.fails("%buffer int b[WIDE]", "unknown-name")


def test_a_launch_builds_a_variant_and_leaves_the_kernel_as_it_was(kernel):
    kernel.ok(SCALE + "%buffer int a[4]\n%buffer int ones[4] = 1")
    kernel.ok("%let n = 5\n%launch scale(a, NULL) global=a -D BY=n + 1\n%expect a == 6 * i")
    kernel.ok("%launch scale(a, ones) global=4\n%expect a == 2 * i + ones[i]")
    assert "`BY`" in kernel.fails("%launch scale(a, NULL) global=4 -D BI=3", "unknown-name").help


def test_a_loop_that_forgets_its_macro_is_warned(kernel):
    kernel.ok(SCALE + "%buffer int a[4]")
    loop = "%for BY in {{3, 4}}\n%launch scale(a, NULL) global=4 {}\n%end"
    (warning,) = kernel.ok(loop.format("")).diagnostics
    cure = warning.help.split("`")[1]
    assert not kernel.ok(loop.format(cure) + "\n%expect a == 4 * i").diagnostics


def test_a_kernel_that_names_a_let_is_told_how_to_get_it(kernel):
    code = "%%opencl\n{}\nkernel void k(global int *a) {{ *a = SIZE; }}\n%let SIZE = 16"
    cure = kernel.fails(code.format(""), "compile-error").help.split("`")[1]
    kernel.ok(code.format(cure))


def test_following_null_is_explained(kernel):
    kernel.ok(SCALE)
    found = kernel.run("%launch scale(NULL, NULL) global=1").diagnostic("out-of-bounds")
    assert (found.line, "null" in found.message.lower()) == (6, True)


def test_a_copy_is_a_buffer_of_its_own(kernel):
    kernel.ok(SCALE + "%buffer int m[3][4] = 10 * row + col\n%buffer int a[] = m[1]")
    kernel.ok("%buffer float f[][] = m[1:][:2]\n%expect f == {10, 11, 20, 21}")
    kernel.ok("%buffer int n[][] = m\n%launch scale(n, NULL) global=12\n%expect m[1] == a")


@pytest.mark.parametrize(
    ("claim", "said"),
    [
        ("sum(v) == 0.6", None),
        ("sum(v) == 0.61", "sum(v) is 0.6"),
        ("sum(v) == 0.61 within 2%", None),
        ("v == {0.1, 0.2, 0.31} within 1%", "v[2] is 0.3, but 0.31"),
        ("v[1:] == {0.2, 0.4}", "v[2] is 0.3, but 0.4"),
        ("v[0] <= 0.1", None),
        ("v[0] > 0.1", "v[0] is 0.1, but more than 0.1 was"),
        ("max(v) < 1", None),
        ("len(v) != 3", "anything but 3"),
        ("(1 << 60) + 1 == 1 << 60", "1152921504606846977"),
        ("NAN >= 0", "at least 0"),
    ],
)
def test_what_is_expected(kernel, claim, said):
    code = f"%buffer float v[] = {{0.1, 0.2, 0.3}}\n%expect {claim}"
    if said is None:
        assert kernel.ok(code).text.startswith("✓")
    else:
        assert said in kernel.fails(code, "expectation-failed").message


@pytest.mark.parametrize(
    ("line", "code", "said"),
    [
        ("%buffer int b[5 / 2.0]", "bad-value", "whole number"),
        ("%buffer int b[2 - 3]", "bad-value", "negative"),
        ("%buffer int b[4] = 8 / i", "arithmetic", "where i is 0"),
        ("%buffer int b[1 << 40][1 << 40]", "limit-exceeded", "would take"),
        ("%buffer int b[1][1][1][1]", "directive-syntax", "three sides"),
        ("%buffer int b[3] = a", "bad-value", "cannot hold a copy"),
        ("%buffer int b = 3", "directive-syntax", "needs a length"),
        ("%let i = 3", "bad-value", "index"),
        ("%let int n = 3", "directive-syntax", "no type"),
        ("%let n = 1 << 63 << 1", "arithmetic", "overflows"),
        ("%expect a < 3", "directive-syntax", "two numbers"),
    ],
)
def test_a_slip_is_named_and_changes_nothing(kernel, line, code, said):
    kernel.ok("%buffer int a[4]\n%buffer int b[1] = {7}")
    error = kernel.fails(f"// first\n{line}", code)
    assert (error.line, said in error.message) == (2, True)
    kernel.ok("%expect b == {7}")


def test_a_buffer_may_have_the_name_of_an_option_or_a_function(kernel):
    cell = kernel.ok(
        "%buffer int a[1]\n%buffer int max[2] = {3, 4}\n%show a max\n%expect max(max) == 4"
    )
    assert len(cell.displays) == 3


def test_a_macro_ends_at_its_undef(kernel):
    kernel.ok("%%opencl\n#define N 4\n%expect N == 4\n#undef N\n%let N = 8\n%expect N == 8")
