"""`%device simulator`: all that a driver does, and sub-groups too."""

import subprocess

import pytest

from cells import ADD, HAZARDS, HELLO, HELLO_LINES, REDUCTION
from client import TIMEOUT, start_kernel


@pytest.fixture(scope="module")
def simulator(jupyter_path):
    with start_kernel(jupyter_path=jupyter_path, env={"CLBOOK_DEVICE": "simulator"}) as running:
        yield running


def test_it_is_listed_last_and_a_notebook_moves_there_and_back(kernel):
    rows = [line for line in kernel.ok("%devices").text.splitlines() if "simulator" in line]
    assert ["(in use)" in row for row in rows] == [False]
    kernel.ok(ADD)
    for device in ("simulator", "0"):
        cell = kernel.ok(f"%device {device}\n%launch add(c, b, a) global=4")
        assert cell.diagnostics == []
        kernel.ok("%expect a == {30, 64, 98, 132}\n%buffer float a[4]")


def test_a_sub_group_is_32_neighbours(simulator):
    cell = simulator.ok("""%%opencl
kernel void k(global int *sums, global int *before) {
    int i = get_global_id(0), sum = sub_group_reduce_add(i);
    if (get_sub_group_local_id() == 0) sums[get_sub_group_id()] = sum;
    int count = sub_group_scan_exclusive_add(1);
    if (i % 31 == 0) before[i / 31] = count;
}
%buffer int sums[3]
%buffer int before[3]
%launch k(sums, before) global=72 local=72
%expect sums == {496, 1520, 540}
%expect before == {0, 31, 30}""")
    assert cell.diagnostics == []


def test_printf(simulator):
    assert simulator.ok(HELLO).stdout.splitlines() == HELLO_LINES
    cell = simulator.ok(r"""%%opencl
kernel void k() { printf("%5.2f|%v2hld|%s|%#x", 1.5f, (int2)(1, -2), "text", 255); }
%launch k() global=1""")
    assert cell.stdout == " 1.50|1,-2|text|0xff"


def test_structs_are_laid_out_as_on_a_driver(simulator, kernel):
    cell = """%%opencl
typedef struct { char kind; float2 at; short tag; } Body;
kernel void move(global Body *b, Body by) { b[get_global_id(0)].at += by.at * by.tag; }
%buffer Body b[2] = {{1, {0, 0}, 2}, {3, {5, 5}, 4}}
%launch move(b, {0, {1, 2}, 3}) global=2
%expect b == {{1, {3, 6}, 2}, {3, {8, 11}, 4}}"""
    ours, theirs = (it.ok(cell) and it.ok("%layout Body").text for it in (simulator, kernel))
    assert ours.splitlines()[1:] == theirs.splitlines()[1:]


def test_images(simulator):
    cell = simulator.ok("""%%opencl
kernel void shift(read_only image2d_t in, sampler_t s, write_only image2d_t out) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, at, read_imagef(in, s, at + (int2)(1, 0)));
}
%buffer float in[2][2] = {{1, 2}, {3, 4}}
%buffer float out[2][2]
%launch shift(in, CLK_ADDRESS_CLAMP_TO_EDGE, out) global=2x2
%expect out == {{2, 2}, {4, 4}}""")
    assert cell.diagnostics == []


def test_a_program_scope_variable_lasts_from_launch_to_launch(simulator):
    simulator.ok("""%%opencl
global int calls = 10;
kernel void k(global int *a) { a[0] = ++calls; }
%buffer int a[1]
%launch k(a) global=1
%launch k(a) global=1
%expect a == {12}""")


def test_time_and_trace_change_no_buffer(simulator, kernel):
    simulator.ok(ADD)
    assert "median" in simulator.ok("%time add(c, b, a) global=4\n%expect a == iota").text
    assert simulator.ok(REDUCTION).text == kernel.ok(REDUCTION).text


def test_an_export_runs_on_a_driver(simulator):
    simulator.ok(f"{HELLO}%export greeting as c")
    command, folder = ["make", "--silent", "run"], simulator.cwd / "greeting"
    printed = subprocess.check_output(command, cwd=folder, text=True, timeout=TIMEOUT)
    assert set(HELLO_LINES) <= set(printed.splitlines())


@pytest.mark.parametrize(
    ("options", "body", "code", "line"),
    [
        ("", "a[0] = 1", "compile-error", 3),
        ("", "a[0] = get_globl_id(0);", "compile-error", 3),
        ("", "int *p = a;", "address-space", 3),
        ("-cl-nonsense", "", "compile-error", 1),
        ("", "a[get_global_id(0) + 1] = 1;", "out-of-bounds", 3),
        ("", "a[0] = get_global_id(0);", "data-race", 3),
        ("", "if (get_local_id(0)) barrier(CLK_LOCAL_MEM_FENCE);", "barrier-divergence", 3),
    ],
)
def test_a_mistake_is_told_at_its_line(simulator, options, body, code, line):
    cell = f"""%%opencl {options}
kernel void k(global int *a) {{
    {body}
}}
%buffer int a[2]
%launch k(a) global=2 local=2"""
    assert simulator.fails(cell, code).line == line


def test_an_interrupt_or_a_killed_worker_costs_one_launch(simulator):
    simulator.ok(HAZARDS)
    simulator.ok("%%opencl\nkernel void count(global int *a) { for (ulong n = 1; n; n++) *a = 1; }")

    def kill():
        for worker in simulator.workers():
            worker.kill()

    for disturb, code in ((simulator.interrupt, "interrupted"), (kill, "device-crash")):
        request = simulator.submit("%launch count(data) global=1", stop_on_error=False)
        simulator.wait_for_spin()
        disturb()
        assert simulator.finish(request).ename == code
        simulator.ok("%expect data == iota\n%launch announce() global=1")


def test_a_loop_that_cannot_end_is_stopped_and_changes_nothing(simulator):
    assert simulator.fails(f"{HAZARDS}%launch spin(data) global=1", "may-hang").line == 5
    simulator.ok("%expect data == iota")
