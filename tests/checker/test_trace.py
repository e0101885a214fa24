"""`%trace` against access sets worked out here, from the algorithms and not from any run."""

import io
import re
from base64 import b64decode
from collections import defaultdict
from itertools import product

import pytest
from PIL import Image

from cells import PRODUCTS, REAL_SIZES, REDUCTION


def accesses(text):
    """The plain form, as {(barriers passed, work-item, verb): {(array, index, ...)}}."""
    found, step = defaultdict(set), 0
    for line in text.splitlines():
        if line.startswith("work-group"):
            step = 0
        elif barrier := re.fullmatch(r"  after barrier (\d+)", line):
            step = int(barrier[1])
        elif item := re.fullmatch(r"    work-item (.+?): (.*)", line):
            who = tuple(map(int, re.findall(r"\d+", item[1])))
            for clause in item[2].split("; "):
                for name, brackets in re.findall(r"(\w+)((?:\[[-\d:]+\])+)", clause):
                    sides = [side.split(":") for side in re.findall(r"[-\d:]+", brackets)]
                    ranges = [range(int(s[0]), int(s[-1]) + (len(s) == 1)) for s in sides]
                    found[step, who, clause.split()[0]] |= {(name, *at) for at in product(*ranges)}
    return dict(found)


def totals(text):
    """Global reads, global writes, local reads and local writes, of all work-items together."""
    [row] = re.findall(r"all [\d,]+ together (.*)", text)
    return [int(count.replace(",", "")) for count in row.split()]


def test_a_map_and_its_buffers_stay_unchanged(kernel):
    cell = kernel.ok("""%%opencl
kernel void add(global const int *a, global const int *b, global int *c) {
    int i = get_global_id(0);
    c[i] = a[i] + b[7 - i];
    printf("quiet\\n");
}
%buffer int a[8] = iota
%buffer int b[8] = iota
%buffer int c[8]
%trace add(a, b, c) global=8 local=4
%expect c == fill(0)""")
    wanted = {(0, (i,), "reads"): {("a", i), ("b", 7 - i)} for i in range(8)}
    wanted |= {(0, (i,), "writes"): {("c", i)} for i in range(8)}
    assert accesses(cell.text) == wanted
    assert (totals(cell.text), cell.stdout) == ([16, 8, 0, 0], "")


def test_a_busy_machine_loses_no_access(kernel):
    kernel.ok("""%%opencl
kernel void k(global int *a) { a[get_global_id(0)] = 1; }
%buffer int a[4]""")
    with kernel.starved():
        counts = [totals(kernel.ok("%trace k(a) global=4").text) for _ in range(5)]
    assert counts == [[0, 4, 0, 0]] * 5


def test_a_stencil_in_two_dimensions(kernel):
    cell = kernel.ok("""%%opencl
kernel void plus(global const float *in, global float *out) {
    int x = get_global_id(0), y = get_global_id(1), i = y * 4 + x;
    float sum = in[i];
    if (x > 0) sum += in[i - 1];
    if (x < 3) sum += in[i + 1];
    if (y > 0) sum += in[i - 4];
    if (y < 2) sum += in[i + 4];
    out[i] = sum;
}
%buffer float in[3][4]
%buffer float out[3][4]
%trace plus(in, out) global=4x3 local=2x3""")
    places, wanted = list(product(range(4), range(3))), {}
    for x, y in places:
        near = {("in", v, u) for u, v in places if abs(u - x) + abs(v - y) <= 1}
        wanted |= {(0, (x, y), "reads"): near, (0, (x, y), "writes"): {("out", y, x)}}
    assert accesses(cell.text) == wanted


def test_a_tree_reduction_is_split_at_its_barriers(kernel):
    wanted = {}
    for group, i in product(range(2), range(8)):
        who = (8 * group + i,)
        wanted |= {(0, who, "reads"): {("in", *who)}, (0, who, "writes"): {("part", i)}}
        for step, half in enumerate([4, 2, 1], 1):
            if i < half:
                wanted[step, who, "reads"] = {("part", i), ("part", i + half)}
                wanted[step, who, "writes"] = {("part", i)}
    for group in range(2):
        wanted[3, (8 * group,), "writes"].add(("out", group))
    text = kernel.ok(REDUCTION).text
    assert accesses(text) == wanted
    assert "race:" not in text


def test_a_tiled_product_reads_half_as_much_as_a_naive_one(kernel):
    kernel.ok(PRODUCTS)
    wanted = {}
    for x, y in product(range(4), repeat=2):
        who, u, v = (x, y), x % 2, y % 2
        for t in (0, 2):
            wanted[t, who, "reads"] = {("a", y, t + u), ("b", t + v, x)}
            wanted[t, who, "writes"] = {("ta", v, u), ("tb", v, u)}
            wanted[t + 1, who, "reads"] = {("ta", v, 0), ("ta", v, 1), ("tb", 0, u), ("tb", 1, u)}
        wanted[4, who, "writes"] = {("c", y, x)}
    tiled = kernel.ok("%trace tiled(a, b, c) global=4x4 local=2x2").text
    assert accesses(tiled) == wanted
    assert totals(tiled) == [64, 16, 128, 64]
    assert totals(kernel.ok("%trace naive(a, b, c) global=4x4 local=2x2").text) == [128, 16, 0, 0]


@pytest.mark.parametrize(
    ("barrier", "why"),
    [("", "with no barrier between"), ("barrier(CLK_GLOBAL_MEM_FENCE);", "the wrong fence")],
)
def test_a_missing_barrier_is_a_race_at_the_cells_lines(kernel, barrier, why):
    text = kernel.ok(REDUCTION.replace("barrier(CLK_LOCAL_MEM_FENCE);", barrier)).text
    races = [line for line in text.splitlines() if "race:" in line]
    assert any("line 4" in race and "line 7" in race and why in race for race in races), text


@pytest.mark.parametrize(("index", "stray"), [("i + 1", "a[4] at"), ("i - 1", "a[-1] at")])
def test_a_stray_access_is_named(kernel, index, stray):
    text = kernel.ok(f"""%%opencl
kernel void k(global int *a) {{ int i = get_global_id(0); a[{index}] = 1; }}
%buffer int a[4]
%trace k(a) global=4""").text
    assert re.search(rf"out of bounds: work-item \d writes {re.escape(stray)} line 2", text)


def test_a_big_launch_shows_one_group_and_says_so(kernel):
    kernel.ok("""%%opencl
kernel void k(global int *a) { a[get_global_id(1) * 1024 + get_global_id(0)] = 1; }
%buffer int a[1024][1024]""")
    for group in ("1027", "3x2"):
        text = kernel.ok(f"%trace k(a) global=1024x1024 local=2x2 group={group}").text
        assert "only work-group 1027 of 262,144 is drawn" in text
        wanted = {(0, (x, y), "writes"): {("a", y, x)} for x, y in product((6, 7), (4, 5))}
        assert accesses(text) == wanted
    kernel.fails("%trace k(a) global=4x4 local=2x2 group=4", "work-size")


def test_an_endless_kernel_is_refused_or_interrupted(kernel):
    kernel.ok("""%%opencl
kernel void busy(global int *a) { while (a[0] == 0) a[1]++; }
kernel void idle(int n) { for (ulong i = n; i; i++) {} }
%buffer int a[2]""")
    kernel.fails("%trace busy(a) global=1", "limit-exceeded")
    request = kernel.submit("%trace idle(1) global=1", stop_on_error=False)
    kernel.wait_for_spin()
    kernel.manager.interrupt_kernel()
    assert kernel.finish(request).ename == "interrupted"


def test_a_line_in_a_header_or_another_cell_is_named_with_its_home(kernel):
    kernel.ok("%%opencl --header put.h\n\nvoid put(global int *a, int i) { a[i] = 1; }")
    program = kernel.ok("""%%opencl
#include "put.h"
kernel void k(global int *a) {
    put(a, 4);

    a[5] = 2;
}
%buffer int a[4]""")
    count = program.reply["content"]["execution_count"]
    text = kernel.ok("%trace k(a) global=1").text
    assert "writes a[4] at line 3 of put.h" in text
    assert f"writes a[5] at line 6 of cell [{count}]" in text


def drawings(cell):
    """Each drawing's SVG, without the legend."""
    found = re.findall(r"svg\+xml;base64,([^\"]+)", cell.displays[0]["text/html"])
    return [b64decode(it).decode() for it in found[1:]]


def dots(svg, least_alpha=1):
    """A chart's filled dots, as (row, column)."""
    image = Image.open(io.BytesIO(b64decode(re.search(r"png;base64,([^\"]+)", svg)[1])))
    places = product(range(image.height), range(image.width))
    return {(y, x) for y, x in places if image.getpixel((x, y))[3] >= least_alpha}


@pytest.mark.parametrize("side", [4, 16, 32])
def test_a_tile_is_drawn_whole_with_one_work_items_part(kernel, side):
    kernel.ok(REAL_SIZES)
    cell = kernel.ok(f"%trace tiled(a, b, c) global=64x64 local={side}x{side} -D T={side}")
    a, _, ta, _, row, column, *_, c = drawings(cell)
    tile = set(product(range(side), repeat=2))
    assert dots(a) == dots(ta) == dots(row) == dots(column) == dots(c) == tile
    assert "solid: item (1, 2)" in row
    assert dots(row, 255) == {(2, k) for k in range(side)}
    assert dots(column, 255) == {(k, 1) for k in range(side)}
    assert f"after barrier {128 // side}\n" in cell.text


@pytest.mark.parametrize("size", [64, 256, 1024])
def test_a_large_reduction_shows_every_partner_and_every_step(kernel, size):
    kernel.ok(REAL_SIZES)
    cell = kernel.ok(f"%trace tree(in, out, local({size})) global={size} local={size}")
    for svg, reach in zip(drawings(cell)[2:4], (32, 16), strict=True):
        assert dots(svg) == {(i, i + far) for i in range(reach) for far in (0, reach)}
    assert cell.text.count("after barrier") == size.bit_length() - 1
    last = size // 2 - 1
    assert accesses(cell.text)[1, (last,), "reads"] == {("part", last), ("part", size - 1)}
    assert ("the whole group: reads in[0:" in cell.text) == (size > 64)


@pytest.mark.parametrize(
    ("size", "by", "share"), [(64, 1, 1), (64, 2, 1), (64, 32, 8), (8, 32, 1), (100, 3, 2)]
)
def test_a_stride_is_drawn_to_scale_and_named(kernel, size, by, share):
    kernel.ok(REAL_SIZES)
    svg, _ = drawings(kernel.ok(f"%trace stride(in, out, {by}) global={size} local={size}"))
    assert dots(svg) == {(i // -(-size // 64), i * by // share) for i in range(size)}
    assert f"next item: {by} element" in svg


def test_lettered_cells_keep_untouched_columns_and_idle_rows(kernel):
    [svg] = drawings(
        kernel.ok("""%%opencl
kernel void k(global int *a) { int i = get_global_id(0); if (i % 2 == 0) a[100 + 3 * i] = 1; }
%buffer int a[4096]
%trace k(a) global=6 local=6""")
    )
    labels = [int(it) for it in re.findall(r">(\d+)</text>", svg)]
    assert labels == [*range(100, 113), *range(5)]


def test_one_fault_among_a_thousand_work_items_shows_and_keeps_the_scale(kernel):
    kernel.ok(REAL_SIZES)
    cell = kernel.ok("%trace slips(in, out) global=1024 local=1024")
    read, written = drawings(cell)
    assert dots(read) == {(i, i) for i in range(64)}
    cross, diamond = "l8 8m0-8l-8 8", "l5 5-5 5-5-5z"
    assert [(it.count(cross), it.count(diamond)) for it in (read, written)] == [(1, 0), (0, 2)]
    assert {(0, (333,), "reads"), (0, (700,), "writes")} <= accesses(cell.text).keys()


def test_a_late_step_with_a_fault_is_drawn_and_the_gaps_are_marked(kernel):
    text = kernel.ok("""%%opencl
kernel void k(global int *a) {
    for (int t = 0; t < 50; t++) {
        a[t == 30 ? 0 : get_global_id(0)] = t;
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}
%buffer int a[256]
%trace k(a) global=256 local=256""").text
    assert re.search(r"left out\n  after barrier 30\n", text)
    assert "… 18 steps left out\n  after barrier 49\n" in text


def test_a_groups_copy_is_drawn_for_all_of_its_work_items(kernel):
    cell = kernel.ok("""%%opencl
kernel void k(global const int *a, local int *t) {
    event_t done = async_work_group_copy(t, a, 64, 0);
    wait_group_events(1, &done);
}
%buffer int a[64]
%trace k(a, local(64)) global=64 local=64""")
    assert [dots(svg) for svg in drawings(cell)] == [set(product(range(64), repeat=2))] * 2


def test_a_trace_of_noise_stays_small(kernel):
    kernel.ok(REAL_SIZES)
    [bundle] = kernel.ok("%trace noise(out) global=256 local=256").displays
    assert sum(map(len, bundle.values())) < 500_000


def test_a_last_group_that_is_smaller_is_drawn(new_kernel):
    cell = new_kernel(env={"CLBOOK_DEVICE": "simulator"}).ok("""%%opencl -cl-std=CL2.0
kernel void k(global int *a) { a[get_global_id(0)] = 1; }
%buffer int a[3]
%trace k(a) global=3 local=4""")
    assert "work-item" in cell.text
