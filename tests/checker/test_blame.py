"""A failed `%expect` says who wrote the wrong number, and gives a `%step` line that works."""

import re

KERNELS = """%%opencl
typedef struct { float x, y; } Point;
kernel void fill(global int *m, int width) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x < width && y < 2) m[y * width + x] = 7;
}
kernel void total(global const int *in, global int *out, local int *part) {
    int i = get_local_id(0);
    part[i] = in[get_global_id(0)];
    for (int reach = 2; reach > 1; reach /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i < reach) part[i] += part[i + reach];
    }
    if (i == 0) out[get_group_id(0)] = part[0];
}
kernel void half_of(global Point *p) { p[get_global_id(0)].x = 1; }
kernel void twice(global int *a) { a[get_global_id(0)] *= 2; }
%buffer int m[2][4]
%buffer int in[8] = {1, 0, 0, 0, 1, 2, 3, 4}
%buffer int out[2]
%buffer Point p[2]
"""


def blame(kernel, lines):
    return kernel.fails(KERNELS + lines, "expectation-failed")


def step_line(error):
    return re.search(r"`(%step [^`]+)`", error.help)[1]


def test_the_writer_of_a_wrong_sum_is_named_and_can_be_watched(kernel):
    launch = "%launch total(in, out, local(4)) global=8 local=4\n"
    for claim in ("out == {1, 10}", "out[1] == 10"):
        error = blame(kernel, f"{launch}%expect {claim}")
        assert "work-item 4 of `total` last wrote out[1], at line 14;" in error.help
        assert error.related_lines == [14]
    assert step_line(error).endswith("group=1 item=0")
    assert "out[1] = 4" in kernel.ok(step_line(error)).text


def test_swapped_sizes_leave_an_element_unwritten(kernel):
    error = blame(kernel, "%launch fill(m, 4) global=2x4\n%expect m == 7")
    assert "no work-item of `fill` wrote m[0][2]" in error.help
    cure = re.findall(r"`(global=\w+)`", error.help)[1]
    kernel.ok(f"{step_line(error)}\n%launch fill(m, 4) {cure}\n%expect m == 7")


def test_the_member_that_is_wrong_is_the_one_that_counts(kernel):
    error = blame(kernel, "%launch half_of(p) global=2\n%expect p == fill(1)")
    assert "no work-item of `half_of` wrote p[0].y" in error.help


def test_an_earlier_launch_is_found_behind_later_ones(kernel):
    lines = "%launch twice(in) global=8\n%launch twice(in) global=2\n%launch twice(out) global=2"
    error = blame(kernel, lines + "\n%expect in[7] == 0")
    assert "wrote in[7]; before that, work-item 7 of `twice` last wrote" in error.help
    assert "just above the launch" in error.help


def test_a_swap_does_not_hide_the_writer(kernel):
    loop = "%for t in 0..3\n%launch twice(in) global=8\n%swap in out\n%swap out in\n%end"
    assert "work-item 0 of `twice`" in blame(kernel, loop + "\n%swap in out\n%expect out == 0").help


def test_a_buffer_that_no_launch_left_blames_nobody(kernel):
    error = blame(kernel, "%launch twice(in) global=8\n%buffer int in[8]\n%expect in == 1")
    assert "work-item" not in error.help


def test_a_buffer_that_was_only_read_is_not_blamed_on_the_kernel(kernel):
    error = blame(kernel, "%launch total(in, out, local(4)) global=8 local=4\n%expect in == 0")
    assert "only reads `in`" in error.help


def test_a_writer_that_changed_nothing_is_found_after_a_swap(kernel):
    lines = "%buffer int in[8]\n%launch total(in, out, local(4)) global=8 local=4\n%swap in out"
    assert "work-item 0 of `total` last wrote" in blame(kernel, lines + "\n%expect in == 1").help
