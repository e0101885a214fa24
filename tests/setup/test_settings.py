"""The limits that a teacher can set."""

import pytest

LOOP = """%%opencl
kernel void spin(volatile global int *a) { for (ulong n = 1; n; n++) a[1] = 9; }
kernel void idle(int n) { for (ulong i = n; i; i++) {} }
%buffer int a[2] = {0, 5}"""


def test_buffers_share_the_memory_limit(new_kernel):
    kernel = new_kernel(env={"CLBOOK_BUFFER_MIB": "1"})
    kernel.ok("%buffer uchar a[1048000]")
    assert "1 MiB" in kernel.fails("%buffer uchar b[1000]", "limit-exceeded").message
    kernel.ok("%buffer uchar a[1048576]")


@pytest.mark.parametrize(
    "line",
    [
        "%launch spin(a) global=1",
        "%launch spin(a) global=1 check=on",
        "%time spin(a) global=1",
        "%trace idle(1) global=1",
    ],
)
def test_a_long_launch_is_stopped_and_nothing_is_lost(new_kernel, line):
    kernel = new_kernel(env={"CLBOOK_LAUNCH_SECONDS": "1"})
    kernel.ok(LOOP)
    assert "after 1 s" in kernel.fails(line, "limit-exceeded").message
    kernel.ok("%expect a == {0, 5}")


def test_a_limit_that_only_the_checker_reaches_keeps_the_result(new_kernel):
    kernel = new_kernel(env={"CLBOOK_LAUNCH_SECONDS": "10"})
    cell = kernel.ok("""%%opencl
kernel void count(global int *a) { for (long n = 0; n < 1L << 50; n++) {} *a = 7; }
%buffer int a[1]
%launch count(a) global=1 check=on
%expect a == {7}""")
    assert cell.codes == ["not-checked"]


def test_a_stopped_launch_from_rust_keeps_the_variables(new_kernel):
    kernel = new_kernel(env={"CLBOOK_LAUNCH_SECONDS": "1"})
    kernel.ok(LOOP)
    kernel.ok('let a = cl::get::<i32>("a")?;')
    kernel.fails('cl::launch("spin").global(1).arg(&a).run()?;', "limit-exceeded")
    assert kernel.ok("a.read()?").result == "[0, 5]"


def test_a_setting_that_is_no_number_is_reported_once(new_kernel):
    kernel = new_kernel(env={"CLBOOK_BUFFER_MIB": "1G"})
    assert "CLBOOK_BUFFER_MIB is `1G`" in kernel.ok("%who").diagnostic("bad-value").message
    assert kernel.ok("%who").diagnostics == []
