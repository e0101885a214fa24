"""The checker's budget and failures never cost a result, and never pass in silence."""

import re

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

# Only the work-item `odd` makes a mistake, and that is one which no device notices.
MANY = """%%opencl
kernel void many(global uint *a, int odd) {
    uint i = get_global_id(0), x = i;
    for (int s = 0; s < 4000; s++) x = x * 3 + 1;
    a[i] = x + (i == odd ? a[get_global_size(0)] & 0 : 0);
}
%buffer uint a[262144]
"""


def groups_checked(cell):
    note = cell.diagnostic("not-checked")
    assert "check=on" in note.help
    counts = re.search(r"([\d,]+) of ([\d,]+) work-groups", note.message)
    return [int(count.replace(",", "")) for count in counts.groups()]


def test_a_long_launch_gets_a_note_and_its_result(kernel):
    cell = kernel.ok(SLOW + "%launch slow(a, 50000000) global=1\n%expect a == {1}")
    assert [(d.severity, d.code) for d in cell.diagnostics] == [("note", "not-checked")]


def test_a_large_launch_is_sampled_alike_each_time_and_the_note_counts_the_groups(kernel):
    kernel.ok(MANY)
    first, second = (kernel.ok("%launch many(a, -1) global=262144 local=256") for _ in range(2))
    checked, groups = groups_checked(first)
    assert (2 < checked < groups, groups) == (True, 1024)
    assert groups_checked(second) == [checked, groups]


@pytest.mark.parametrize("odd", [0, 131072, 262143])
def test_a_sample_holds_both_ends_and_the_middle(kernel, odd):
    launch = f"%launch many(a, {odd}) global=262144 local=256"
    assert kernel.fails(MANY + launch, "out-of-bounds").line == 5


def test_check_on_finds_what_a_sample_leaves_out(kernel):
    launch = f"%launch many(a, {1019 * 256}) global=262144 local=256"
    assert kernel.ok(MANY + launch).codes == ["not-checked"]
    cell = kernel.run(f"{launch} check=on")
    assert [(d.code, d.line) for d in cell.diagnostics] == [("out-of-bounds", 5)]


def test_a_cells_launches_share_a_budget_and_the_next_cell_has_its_own(kernel):
    kernel.ok(MANY)
    launch = "%launch many(a, -1) global=8192 local=256\n"
    assert kernel.ok(launch).diagnostics == []
    notes = kernel.ok(launch * 30).diagnostics
    assert {note.code for note in notes} == {"not-checked"}
    assert notes[0].line > 1
    assert kernel.ok(launch).diagnostics == []


def test_a_new_kernel_is_checked_though_the_cells_budget_is_spent(kernel):
    kernel.ok("%%opencl\nkernel void late(global uint *a) { a[0] = a[262144]; }")
    launches = "%launch many(a, -1) global=262144 local=256\n" * 4
    assert kernel.fails(f"{MANY}{launches}%launch late(a) global=1", "out-of-bounds").line == 2


def test_a_stray_read_at_the_end_of_a_huge_buffer_is_found(new_kernel):
    cell = new_kernel().run("""%%opencl
kernel void shift(global const int *in, global int *out) {
    size_t i = get_global_id(0);
    out[i] = in[i + 1];
}
%buffer int in[50331648]
%buffer int out[50331648]
%launch shift(in, out) global=50331648""")
    assert cell.diagnostic("out-of-bounds").line == 4
    assert groups_checked(cell)[1] == 196608


def test_a_small_launch_on_a_huge_buffer_is_checked_whole(new_kernel):
    cell = new_kernel().ok("""%%opencl
kernel void mark(global int *a) { a[get_global_id(0) << 20] = 7; }
%buffer int a[67108864]
%launch mark(a) global=64""")
    assert cell.diagnostics == []


@pytest.mark.parametrize("options", ["", "-cl-std=CL1.2", "-cl-std=CL3.0", "-cl-fast-relaxed-math"])
def test_the_checker_reads_a_program_as_the_device_does(kernel, options):
    """A clean check compares its results with the device's, and any difference is a diagnostic."""
    cell = kernel.ok(f"""%%opencl {options} -D GIVEN=5
kernel void k(global int *a) {{
    a[0] = __OPENCL_C_VERSION__;
    a[1] = __OPENCL_VERSION__ + GIVEN;
#if __OPENCL_C_VERSION__ >= 200
    a[2] = 1;
#endif
#ifdef __IMAGE_SUPPORT__
    a[3] = 1;
#endif
#ifdef cl_khr_fp16
    a[4] = 1;
#endif
#if defined(cl_khr_subgroups) || defined(__SPIR__)
    a[5] = 1;
#endif
#ifdef __FAST_RELAXED_MATH__
    a[6] = 1;
#endif
}}
%buffer int a[7]
%launch k(a) global=1""")
    assert cell.diagnostics == []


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
    cell = kernel.run("""%%opencl
kernel void k(global int *a) { __asm__ volatile(""); a[0] = 7; }
%buffer int a[1]
%launch k(a) global=1
%expect a == {7}""")
    aborts_on_assembly = kernel.driver in ("PoCL 5.0", "PoCL 6.0")
    assert cell.codes == ["device-crash" if aborts_on_assembly else "not-checked"]


def test_an_endless_launch_says_how_to_stop_it(kernel):
    request = kernel.submit(
        "%%opencl\nkernel void k(volatile global uint *a) { while (a[0] == 0) a[1]++; }\n"
        "%buffer uint a[2]\n%launch k(a) global=1",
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


def test_an_unset_value_is_followed_through_a_short_circuit(kernel):
    cell = kernel.run("""%%opencl
kernel void k(global int *a) {
    int x;
    *a && (x = 1);
    *a = x;
}
%buffer int a[1]
%launch k(a) global=1""")
    assert [(d.severity, d.code) for d in cell.diagnostics] == [("error", "uninitialized-read")]
    assert {3, 5} <= {cell.diagnostics[0].line, *cell.diagnostics[0].related_lines}


@pytest.mark.parametrize("statement", ["out[i] = in[i]", "out[i] = in[4 - i]", "in[i] = out[i]"])
@pytest.mark.parametrize("element", ["uchar", "int", "float"])
@pytest.mark.device
def test_an_unchecked_copy_past_both_ends_is_reported(kernel, element, statement):
    cell = f"""%%opencl
kernel void copy(global {element} *in, global {element} *out) {{
    int i = get_global_id(0);
    {statement};
}}
%buffer {element} in[5] = iota
%buffer {element} out[5]
%launch copy(in, out) global=8 check=off"""
    written = statement.split("[")[0]
    assert f"wrote {written}[5]" in kernel.run(cell).diagnostic("out-of-bounds").message


def test_a_worker_is_replaced_after_a_stray_write_that_another_fault_hides(kernel):
    kernel.ok("""%%opencl
kernel void k(global int *a, local int *b) {
    if (get_local_id(0) == 0) { a[8192] = a[8192]; barrier(CLK_LOCAL_MEM_FENCE); }
}
%buffer int a[1]""")
    before = set(kernel.workers())
    kernel.fails("%launch k(a, local(1)) global=2 local=2", "barrier-divergence")
    assert before - set(kernel.workers())


@pytest.mark.parametrize(
    ("wait", "sizes"),
    [
        ("while (atomic_add(n, 0) < get_num_groups(0)) {}", "global=65536 local=1"),
        ("while (n[0] < get_global_size(0)) {}", "global=1048576 local=64"),
    ],
)
def test_a_launch_that_waits_for_groups_that_cannot_run_is_stopped(kernel, wait, sizes):
    cell = f"""%%opencl
kernel void meet(volatile global int *n) {{
    atomic_inc(n);
    {wait}
}}
%buffer int n[1]
%launch meet(n) {sizes}"""
    assert kernel.fails(cell, "may-hang").line == 4
    kernel.ok("%expect n == {0}")
