"""OpenCL cells and their directives, used rightly."""

import re

import pytest

from cells import ADD

SCALARS = ["char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "float", "double"]

PARTICLE = "typedef struct { char tag; float3 position; int ids[2]; } Particle;"


def numbers(text):
    return re.findall(r"-?\d+(?:\.\d+)?", text)


def test_every_scalar_type_reaches_the_device_in_a_buffer_and_by_value(kernel):
    parameters = ", ".join(f"global {t} *{t}s, {t} {t}_step" for t in SCALARS)
    body = " ".join(f"{t}s[i] += {t}_step;" for t in SCALARS)
    lines = [
        "%%opencl",
        f"kernel void step_all({parameters}) {{ int i = get_global_id(0); {body} }}",
        *(f"%buffer {t} {t}s[3] = {{1, 2, 100}}" for t in SCALARS),
        f"%launch step_all({', '.join(f'{t}s, 5' for t in SCALARS)}) global=3",
        *(f"%expect {t}s == {{6, 7, 105}}" for t in SCALARS),
    ]
    assert kernel.ok("\n".join(lines)).diagnostics == []


@pytest.mark.parametrize(
    ("declaration", "value"),
    [
        ("char", "-128"),
        ("uchar", "255"),
        ("uint", "4294967295"),
        ("long", "-9223372036854775807"),
        ("ulong", "18446744073709551615"),
        ("half", "1.5"),
        ("double", "0.125"),
    ],
)
def test_values_are_kept_exactly(kernel, declaration, value):
    assert value in kernel.ok(f"%buffer {declaration} edge[1] = {{{value}}}\n%show edge").text


def test_vectors_of_every_width(kernel):
    widths = [2, 3, 4, 8, 16]
    parameters = ", ".join(f"global const int{n} *v{n}" for n in widths)
    body = " ".join(f"out[{i}] = v{n}[1].s1;" for i, n in enumerate(widths))
    kernel.ok(
        "\n".join(
            [
                "%%opencl",
                f"kernel void pick(global int *out, {parameters}) {{ {body} }}",
                *(f"%buffer int{n} v{n}[2] = {{{{0}}, {{1, {n}}}}}" for n in widths),
                "%buffer int out[5]",
                f"%launch pick(out, {', '.join(f'v{n}' for n in widths)}) global=1",
                "%expect out == {2, 3, 4, 8, 16}",
            ]
        )
    )


@pytest.mark.parametrize(
    ("definition", "values"),
    [
        ("int v[4]", "{0, 0, 0, 0}"),
        ("int v[4] = {7, -8}", "{7, -8, 0, 0}"),
        ("int v[4] = iota", "{0, 1, 2, 3}"),
        ("uint v[2] = {0x10, 0xff}", "{16, 255}"),
        ("float v[3] = fill(2.5)", "{2.5, 2.5f, 25e-1}"),
        ("int v[2][3] = iota", "{{0, 1, 2}, {3, 4, 5}}"),
        ("int v[2][2] = {{1}, {2, 3}}", "{1, 0, 2, 3}"),
    ],
)
def test_initial_values(kernel, definition, values):
    kernel.ok(f"%buffer {definition}\n%expect v == {values}")


def test_random_values_follow_the_seed(kernel):
    for name, seed in [("r1", 1), ("r1_again", 1), ("r2", 2)]:
        kernel.ok(f"%buffer float {name}[64] = random({seed})")
    kernel.ok("%expect r1 == r1_again")
    kernel.fails("%expect r1 == r2", "expectation-failed")


def test_structs_in_a_buffer_and_by_value(kernel):
    kernel.ok(f"""%%opencl
{PARTICLE}
kernel void shift(global Particle *all, Particle by, float2 scale) {{
    int i = get_global_id(0);
    all[i].position += by.position * scale.y;
    all[i].ids[1] += by.ids[1];
}}
%buffer Particle all[2] = {{{{1, {{1, 2, 3}}, {{4, 5}}}}, {{.ids = {{6, 7}}}}}}
%launch shift(all, {{.position = {{1, 1, 1}}, .ids = {{0, 10}}}}, {{0, 2}}) global=2
%expect all == {{{{1, {{3, 4, 5}}, {{4, 15}}}}, {{0, {{2, 2, 2}}, {{6, 17}}}}}}
""")


def test_layout_gives_the_devices_offsets(kernel):
    text = kernel.ok(f"%%opencl\n{PARTICLE}\n%layout Particle").text
    [position] = [line for line in text.splitlines() if "position" in line]
    [ids] = [line for line in text.splitlines() if "ids" in line]
    assert "16" in numbers(position)
    assert "32" in numbers(ids)
    assert "48" in numbers(text)
    assert "padding" in text


@pytest.mark.parametrize("sizes", ["global=8", "global=4x2 local=2x1", "global=2x2x2 local=1x2x1"])
def test_launches_in_one_to_three_dimensions(kernel, sizes):
    kernel.ok(f"""%%opencl
kernel void number(global int *ids) {{
    int row = get_global_id(2) * get_global_size(1) + get_global_id(1);
    int i = row * get_global_size(0) + get_global_id(0);
    ids[i] = i;
}}
%buffer int ids[8] = fill(-1)
%launch number(ids) {sizes}
%expect ids == iota
""")


def test_local_memory(kernel):
    kernel.ok("""%%opencl
kernel void reverse(global int *items, local int *tile) {
    int i = get_local_id(0);
    tile[i] = items[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    items[get_global_id(0)] = tile[get_local_size(0) - 1 - i];
}
%buffer int items[8] = iota
%launch reverse(items, local(4)) global=8 local=4
%expect items == {3, 2, 1, 0, 7, 6, 5, 4}
""")


def test_a_scalar_buffer_stands_for_vectors(kernel):
    kernel.ok("""%%opencl
kernel void flip(global float4 *v) { v[get_global_id(0)] = v[get_global_id(0)].wzyx; }
%buffer float flat[8] = iota
%launch flip(flat) global=2
%expect flat == {3, 2, 1, 0, 7, 6, 5, 4}
""")


def test_a_header_serves_later_cells(kernel):
    kernel.ok("%%opencl --header square.h\nint square(int x) { return x * x; }")
    kernel.ok("""%%opencl
#include "square.h"
kernel void squares(global int *s) { s[get_global_id(0)] = square(get_global_id(0)); }
%buffer int s[4]
%launch squares(s) global=4
%expect s == {0, 1, 4, 9}
""")


def test_directives_may_stand_among_c_lines_that_begin_with_percent(kernel):
    kernel.ok("""
%%opencl
%buffer int parity[4] = iota
kernel void odd(global int *p) {
    p[get_global_id(0)] = p[get_global_id(0)]
% 2;
}
%launch odd(parity) global=4
%expect parity == {0, 1, 0, 1}
""")


def test_a_cell_of_directives_allows_comments_and_blank_lines(kernel):
    kernel.ok("\n%buffer int noted[1] = {3}\n\n// the same again\n%expect noted == {3}\n")


def test_a_name_defined_again_is_replaced(kernel):
    for value in (1, 2):
        kernel.ok(f"%%opencl\nkernel void put(global int *p) {{ *p = {value}; }}")
        kernel.ok(f"%buffer int p[{value}]\n%launch put(p) global=1\n%expect p == {{{value}}}")


def test_expect_shows_actual_beside_expected(kernel):
    cell = kernel.run("%buffer int got[2] = {1, 4321}\n%expect got == {1, 8765}")
    assert cell.ename == "expectation-failed"
    assert cell.diagnostic("expectation-failed").line == 2
    assert {"4321", "8765"} <= set(numbers(cell.traceback + cell.text))


def test_expect_tolerance(kernel):
    kernel.ok("%buffer float near[1] = {1.0000001}\n%expect near == {1}")
    kernel.fails("%expect near == {1.05}", "expectation-failed")
    kernel.ok("%expect near == {1.05} within 0.1")


def test_nan_never_equals_a_number(kernel):
    kernel.ok("""%%opencl
kernel void spoil(global float *x) { *x = NAN; }
%buffer float x[1]
%launch spoil(x) global=1
""")
    kernel.fails("%expect x == {0} within 1e30", "expectation-failed")


def test_show_keeps_a_large_buffer_short(kernel):
    [table] = kernel.ok("%buffer int large[1000000] = iota\n%show large").displays
    assert all(len(form) < 200_000 for form in table.values())


def test_time_leaves_the_buffers_unchanged(kernel):
    cell = kernel.ok("""%%opencl
kernel void bump(global int *n) { n[get_global_id(0)] += 1; }
%buffer int n[64] = iota
%time bump(n) global=64
%expect n == iota
""")
    assert "median" in cell.text


def test_kernels_and_buffers_move_with_the_device(new_kernel):
    kernel = new_kernel(env={"POCL_DEVICES": "pthread basic", "CLBOOK_DEVICE": "1"})
    kernel.ok(ADD)
    name = "basic" if kernel.driver == "PoCL 3.1" else "minimal"
    in_use = re.compile(rf"\(in use\).*{name}")
    assert not in_use.search(kernel.ok("%devices").text)
    kernel.ok(f"%device {name}\n%expect c == {{10, 22, 34, 46}}")
    assert in_use.search(kernel.ok("%devices").text)
    kernel.ok("%launch add(a, c, b) global=4\n%expect b == {10, 24, 38, 52}")


def test_who_lists_and_reset_forgets(kernel):
    kernel.ok("%%opencl\nkernel void listed_kernel() {}\n%buffer int listed_buffer[3]")
    listing = kernel.ok("%who").text
    assert "listed_kernel" in listing
    assert "listed_buffer" in listing
    assert "listed_" not in kernel.ok("%reset\n%who").text
    kernel.fails("%show listed_buffer", "unknown-name")


def test_help(kernel):
    overview = kernel.ok("%help").text
    for directive in ("%buffer", "%launch", "%show", "%expect", "%layout", "%time", "%devices"):
        assert directive in overview
    assert "global=" in kernel.ok("%help launch").text
