"""`%trace` against access sets worked out here, from the algorithms and not from any run."""

import re
from collections import defaultdict
from itertools import product

import pytest

from cells import PRODUCTS, REDUCTION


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
