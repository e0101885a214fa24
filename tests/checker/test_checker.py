"""The checker's budget and failures never cost a result, and never pass in silence."""

import pytest

pytestmark = pytest.mark.device

SLOW = """%%opencl
kernel void slow(global uint *a, int steps) {
    uint x = 1;
    for (int s = 0; s < steps; s++) x = x * 3 + 1;
    a[get_global_id(0)] = x & 1;
}
%buffer uint a[1]
"""


def test_a_long_launch_gets_a_note_and_its_result(kernel):
    cell = kernel.ok(SLOW + "%launch slow(a, 50000000) global=1\n%expect a == {1}")
    assert [(d.severity, d.code) for d in cell.diagnostics] == [("note", "not-checked")]


def test_check_on_finds_what_lies_beyond_the_budget(kernel):
    kernel.ok(SLOW)
    launch = "%launch slow(a, 600000) global=2"
    assert "not-checked" in kernel.run(launch).codes
    assert kernel.fails(f"{launch} check=on", "out-of-bounds").line == 5


def test_findings_before_the_budget_ends_are_told(kernel):
    cell = kernel.run("""%%opencl
kernel void k(global uint *a, int steps) {
    uint x = a[1];
    for (int s = 0; s < steps; s++) x = x * 3 + 1;
    a[0] = x;
}
%buffer uint a[1]
%launch k(a, 50000000) global=1""")
    assert sorted(cell.codes) == ["not-checked", "out-of-bounds"]


def test_a_feature_that_the_checker_lacks_gets_a_note(kernel):
    cell = kernel.ok("""%%opencl
kernel void k(global int *a) { __asm__ volatile(""); a[0] = 7; }
%buffer int a[1]
%launch k(a) global=1
%expect a == {7}""")
    assert cell.codes == ["not-checked"]


def test_an_endless_launch_says_how_to_stop_it(kernel):
    request = kernel.submit(
        "%%opencl\nkernel void k(volatile global int *a) { while (a[0] == 0) {} }\n"
        "%buffer int a[1]\n%launch k(a) global=1",
        stop_on_error=False,
    )
    notice = kernel.wait_for(request, lambda message: message["msg_type"] == "display_data")
    assert "interrupt" in notice["content"]["data"]["text/plain"]
    kernel.manager.interrupt_kernel()
    assert kernel.finish(request).ename == "interrupted"


def test_a_finding_lets_the_cell_show_what_the_device_did(kernel):
    cell = kernel.run("""%%opencl
kernel void k(global int *a) { a[get_global_id(0)] = 41; }
%buffer int a[2]
%launch k(a) global=3
%show a""")
    assert cell.ename == "out-of-bounds"
    assert "41  41" in cell.text


def test_an_unset_value_that_cannot_be_traced_still_gets_a_line(kernel):
    cell = kernel.ok("""%%opencl
kernel void k(global int *a) {
    int x;
    *a && (x = 1);
    *a = x;
}
%buffer int a[1]
%launch k(a) global=1""")
    assert [(d.severity, d.code, d.line) for d in cell.diagnostics] == [
        ("note", "uninitialized-read", 5)
    ]


def test_a_worker_is_replaced_after_a_stray_write_that_another_fault_hides(kernel):
    kernel.ok("""%%opencl
kernel void k(global int *a, local int *b) {
    if (get_local_id(0) == 0) { a[8192] = a[8192]; barrier(CLK_LOCAL_MEM_FENCE); }
}
%buffer int a[1]""")
    before = set(kernel.workers())
    kernel.fails("%launch k(a, local(1)) global=2 local=2", "barrier-divergence")
    assert before - set(kernel.workers())
