"""`%for` and `%swap`: what a loop tells, and what it leaves when it is cut short."""

import re

import pytest

from cells import FAR

KERNELS = """%%opencl
kernel void bump(global const int *in, global int *out, long far) {
    out[get_global_id(0) + far] = in[get_global_id(0)] + 1;
}
kernel void race(global int *a, int together) { a[together ? 0 : get_global_id(0)] += 1; }
"""

# A loop keeps the larger on the device.
sizes = pytest.mark.parametrize("size", [8, 1 << 21])


def begin(kernel, size):
    buffers = "".join(f"%buffer int {name}[{size}]\n" for name in "abcd")
    kernel.ok(KERNELS + buffers + "%let done = 0")


def loop(rounds, far="0", more=""):
    return f"""%for t in 0..{rounds}
%launch bump(a, b, 0) global=a
%swap a b
%let done = t + 1
%launch bump(c, d, {far}) global=c
%swap c d
{more}
%end"""


def assert_whole_round(kernel, message):
    named = re.search(r"as they were (?:after the round t = (\d+)|before the loop)", message)
    done = int(named[1] or -1) + 1
    kernel.ok(f"%expect a == {done}\n%expect c == {done}\n%expect done == {done}")
    kernel.ok(f"%expect b == {max(done - 1, 0)}\n{loop(2)}\n%expect a == {done + 2}")
    return done


@sizes
def test_a_loop_says_each_thing_once(kernel, size):
    begin(kernel, size)
    cell = kernel.ok(loop(70, more="%expect c[len(c) - 1] == t + 1") + "\n%expect a == 70")
    assert cell.text.count("✓") == 2
    assert "in 70 rounds" in cell.text
    assert cell.codes == ([] if size == 8 else ["not-checked"] * 2)


@sizes
def test_an_interrupt_leaves_a_whole_round(kernel, size):
    begin(kernel, size)
    msg_id = kernel.submit(loop(10**9), stop_on_error=False)

    def is_well_on(message):
        text = message["content"].get("data", {}).get("text/plain", "")
        return re.match(r"Round \d{3}|Round \d+,", text)

    kernel.wait_for(msg_id, is_well_on)
    kernel.interrupt()
    assert assert_whole_round(kernel, kernel.finish(msg_id).diagnostic("interrupted").message) > 0


@sizes
@pytest.mark.device
def test_a_crash_leaves_a_whole_round(kernel, size):
    begin(kernel, size)
    cell = kernel.run(loop(99, far=f"t == 40 ? {FAR} : 0"))
    (error,) = (it for it in cell.diagnostics if it.severity == "error")
    assert "in the round t = 40" in error.message
    assert assert_whole_round(kernel, error.message) in range(1, 41)


@sizes
@pytest.mark.device
def test_a_stray_write_ends_the_loop_in_its_round(kernel, size):
    begin(kernel, size)
    error = kernel.fails(loop(99, far="t >= 5") + "\n%let done = -1", "out-of-bounds")
    assert "in the round t = 5" in error.message
    kernel.ok("%expect done >= 0\n%expect done <= 6\n%expect a == done")


@sizes
def test_a_failed_expectation_leaves_the_buffers_to_be_looked_at(kernel, size):
    begin(kernel, size)
    error = kernel.fails(loop(99, more="%expect c[0] < 10"), "expectation-failed")
    assert error.message.endswith("in the round t = 9")
    kernel.ok("%expect a == 10\n%expect d == 9")


@pytest.mark.device
def test_buffers_on_the_device_follow_every_other_directive(kernel):
    begin(kernel, 1 << 21)
    kernel.ok("""%for t in 0..6
%for u in 0..5
%launch bump(a, b, 0) global=a
%swap b a
%end
%buffer int c[] = a
%buffer int a[] = c
%buffer int a[len(c)] = c[i] + 10
%launch bump(a, d, 0) global=a
%trace bump(d, b, 0) global=1
%end
%expect a == 90
%expect d == 91""")


def test_a_finding_is_told_once_with_its_first_round(kernel):
    begin(kernel, 8)
    cell = kernel.run(
        "%for k in {1, 2}\n%for j in 0..9\n%launch race(a, j >= 3) global=8\n%end\n%end"
    )
    (found,) = cell.diagnostics
    assert (found.code, found.line) == ("data-race", 5)
    assert found.message.endswith("in the round k = 1, j = 3")


@pytest.mark.parametrize(
    ("code", "line", "said"),
    [
        ("%for t in 0..3\n%for u in 0..3\n%end", 1, "has no `%end`"),
        ("%let n = 1\n%end", 2, "closes no `%for`"),
        ("%for t in range(3):\n%end", 1, "0..8"),
        ("%for t in 0..=3\n%end", 1, "left out"),
        ("%for t in 0..2.5\n%end", 1, "whole number"),
        ("%for t in 0..3\n%for t in 0..3\n%end\n%end", 2, "outer loop"),
        ("%for t in 0..3\n%let t = 1\n%end", 2, "cannot be set"),
        ("%for t in 0..3\n%let n = 1 / (2 - t)\n%end", 2, "in the round t = 2"),
        ("%for i in 0..3\n%buffer int a[2] = i\n%end", 2, "another name"),
        ("%buffer int a[1]\n%buffer float b[1]\n%swap a b", 3, "different types"),
    ],
)
def test_a_slip_in_a_loop_is_named(kernel, code, line, said):
    (error,) = kernel.run(code).diagnostics
    assert (error.line, said in error.message + error.help) == (line, True)


def test_a_range_that_runs_backwards_is_warned_of(kernel):
    (warning,) = kernel.ok("%for t in 8..0\n%expect 1 == 2\n%end").diagnostics
    assert "no rounds" in warning.message
