"""`%step`, whose values are compared with those that Python works out."""

import random
import re
from itertools import accumulate

import pytest

from client import ROOT
from steps import SCAN, deeds, memories, plain


def numbers(kernel, count, seed):
    values = random.Random(seed).sample(range(-40, 60), count)
    listed = ", ".join(map(str, values))
    kernel.ok(f"%buffer int in[{count}] = {{{listed}}}\n%buffer int out[{count}]")
    return values


def held(condition):
    return str(bool(condition)).lower()


def marked(now, before):
    return [f"{new}{'*' * (new != old)}" for new, old in zip(now, before, strict=True)]


def test_a_branchy_map(kernel):
    values = numbers(kernel, 24, 1)
    cell = kernel.ok("""%%opencl
kernel void map(global const int *in, global int *out) {
    int i = get_global_id(0), v = in[i];
    if (!(v & 1)) {
        v += 3;
    } else {
        v -= 1;
    }
    if (v > 0 && !(v > 30))
        v *= 2;
    switch (i % 4) {
    case 0:
        v = -v;
    case 2:
        v++;
        break;
    case 3:
        return;
    }
    printf("loud");
    out[i] = v;
}
%step map(in, out) global=24 local=24
%expect out == 0""")
    for i, v in enumerate(values):
        expected = [(3, f"i = {i}"), (3, f"v = {v}"), (4, held(v % 2 == 0))]
        line, v = (7, v - 1) if v % 2 else (5, v + 3)
        expected += [(line, f"v = {v}"), (9, held(0 < v <= 30))]
        if 0 < v <= 30:
            expected.append((10, f"v = {(v := 2 * v)}"))
        expected.append((11, "default" if i % 4 == 1 else f"case {i % 4}"))
        if i % 4 == 0:
            expected.append((13, f"v = {(v := -v)}"))
        if i % 2 == 0:
            expected.append((15, f"v = {(v := v + 1)}"))
        if i % 4 != 3:
            expected.append((21, f"out[{i}] = {v}"))
        assert deeds(plain(cell))[i] == expected
    assert "line 18: return;\n    items 0-2: sat out | item 3: ran" in plain(cell)
    assert cell.stdout == ""


def test_a_tree_reduction(kernel):
    part = numbers(kernel, 16, 2)[8:]
    text = plain(
        kernel.ok("""%%opencl
kernel void total(global const int *in, global int *out, local int *part) {
    int l = get_local_id(0);
    part[l] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = get_local_size(0) / 2; s > 0; s /= 2) {
        if (l < s)
            part[l] += part[l + s];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (l == 0) out[get_group_id(0)] = part[0];
}
%step total(in, out, local(8)) global=16 local=8 group=1""")
    )
    expected = {i: [(3, f"l = {i}"), (4, f"part[{i}] = {part[i]}")] for i in range(8)}
    shown, whole = [marked(part, [None] * 8)], sum(part)
    for s in (4, 2, 1):
        before, part = part, [it + (part[i + s] if i < s else 0) for i, it in enumerate(part)]
        shown.append(marked(part, before))
        for i, said in expected.items():
            said += [(6, f"s = {s}"), (6, "true"), (7, held(i < s))]
            said += [(8, f"part[{i}] = {part[i]}")] * (i < s)
    for i, said in expected.items():
        said += [(6, "s = 0"), (6, "false"), (11, held(i == 0))]
    expected[0].append((11, f"out[1] = {whole}"))
    assert deeds(text) == expected
    assert memories(text, "part") == shown
    assert "loop from line 6, 3 rounds" in text
    assert "global ids 8 to 15" in text


@pytest.mark.parametrize(("size", "item", "shown"), [(8, 0, range(8)), (64, 40, range(36, 52))])
def test_a_scan(kernel, size, item, shown):
    values = numbers(kernel, size, 3)
    launch = f"%step scan(in, out, local({size})) global={size} local={size} item={item}"
    text = plain(kernel.ok(f"{SCAN}\n{launch}"))
    assert list(deeds(text)) == list(shown)
    assert ("`item=N` chooses others" in text) == (size > 32)
    for i, said in deeds(text).items():
        reaches = [2**k for k in range(1, size.bit_length())]
        sums = [f"t[{i}] = {sum(values[max(0, i + 1 - it) : i + 1])}" for it in reaches]
        assert [words for line, words in said if line == 11] == sums
        assert said[-1] == (14, f"out[{i}] = {sum(values[: i + 1])}")
    assert [int(it.rstrip("*")) for it in memories(text, "t")[-1]] == list(accumulate(values))


def test_helpers_structs_vectors_arrays_and_pointers(kernel):
    cell = kernel.ok("""%%opencl
typedef struct { float2 at; int n[2]; } Body;
float twice(float x) {
    return 2 * x;
}
void bump(int *p, Body b) {
    *p += b.n[1];
}
kernel void mix(global Body *bodies,
                global float *sums) {
    int i = get_global_id(0), unset;
    int a[4] = {1, 2, 3, i};
    int *p = &a[3];
    Body b = {(float2)(i, 0.5f), {i, 7}};
    float y = twice(b.at.x + 0.25f);
    b.at.y = y;
    bump(p, b);
    global float *q = sums + i;
    *q = a[3];
    bodies[i] = b;
}
%buffer Body bodies[3]
%buffer float sums[3]
%step mix(bodies, sums) global=3""")
    for i in range(3):
        body = f"{{{{.at = (float2)({i}, {{}}), .n = {{{{{i}, 7}}}}}}}}".format
        y = 2 * (i + 0.25)
        assert deeds(plain(cell))[i] == [
            *[(11, f"i = {i}"), (11, "unset = ?"), (12, f"a = {{1, 2, 3, {i}}}")],
            *[(13, "p = &a[3]"), (14, f"b = {body(0.5)}"), (3, f"x = {i + 0.25}")],
            *[(15, f"y = {y}"), (16, f"b.at.y = {y}"), (6, "p = &a[3]"), (6, f"b = {body(y)}")],
            *[(7, f"a[3] = {i + 7}"), (18, f"q = &sums[{i}]"), (19, f"sums[{i}] = {i + 7}")],
            (20, f"bodies[{i}] = {body(y)}"),
        ]
    assert re.findall(r"<summary[^>]*>([^<]*)", cell.displays[0]["text/html"]) == [
        "call of twice",
        "call of bump",
    ]


def test_a_struct_that_a_helper_returns(kernel):
    cell = kernel.ok("""%%opencl
typedef struct { int a; float b; } Pair;
Pair make(int i) {
    Pair made;
    made.a = i;
    made.b = 2;
    return made;
}
kernel void use(global Pair *pairs) {
    Pair mine = make(5);
    pairs[0] = make(mine.a + 1);
}
%buffer Pair pairs[1]
%step use(pairs) global=1""")

    def call(i):
        fresh = (4, "made = {.a = ?, .b = ?}")
        return [(3, f"i = {i}"), fresh, (5, f"made.a = {i}"), (6, "made.b = 2")]

    mine, stored = (7, "mine = {.a = 5, .b = 2}"), (11, "pairs[0] = {.a = 6, .b = 2}")
    assert deeds(plain(cell))[0] == [*call(5), mine, *call(6), stored]


SLIPS = """%%opencl
kernel void shift(global int *out) {
    int i = get_global_id(0);
    out[i + 1] = i; // <b>
}
kernel void spin(global int *out) {
    int16 n = 0;
    while (n.s0 != 7)
        n += 2;
}
kernel void late(global int *out) {
    for (int k = 0; k < 9000; k++)
        out[k == 5000 ? -1 : 0] = k;
}
%buffer int out[256]
"""


def test_the_first_fault_chooses_the_group_and_is_marked_at_its_row(kernel):
    cell = kernel.ok(SLIPS + "%step shift(out) global=256 local=64")
    assert "work-group 3 of 4, which has the first fault" in plain(cell)
    assert "out[256] = (out of bounds)\n    ! out-of-bounds: work-item 255" in plain(cell)
    assert "&lt;b&gt;" in cell.displays[0]["text/html"]


def test_a_fault_shows_in_a_later_group_that_repeats_it(kernel):
    text = plain(kernel.ok(SLIPS + "%step shift(out) global=512 local=8 group=40"))
    assert re.search(r"! out-of-bounds: work-item 320 ", text)


@pytest.mark.parametrize(
    ("launch", "parts"),
    [
        ("spin(out) global=64 local=32 group=1", ["never ends", "abridged", "round 2\n"]),
        ("late(out) global=1", ["around its first fault", "k = 0;", "k = 5000;", "out[-1]"]),
    ],
)
def test_a_long_run_is_abridged(kernel, launch, parts):
    cell = kernel.ok(f"{SLIPS}%step {launch}")
    assert [it for it in parts if it not in plain(cell)] == []
    assert len(cell.displays[0]["text/html"]) < 400_000
    assert "<details open" in cell.displays[0]["text/html"]


def test_choosing_a_work_item(kernel):
    launch = SLIPS + "%step shift(out) global=16 local=4 "
    assert "work-group 2 of 4" in plain(kernel.ok(launch + "item=9"))
    assert "leave out `group=`" in kernel.fails(launch + "group=1 item=9", "work-size").help
    assert "up to 15" in kernel.fails(launch + "item=16", "work-size").help
    assert "0 to 3" in kernel.fails(launch + "group=4", "work-size").help
    square = plain(kernel.ok(SLIPS + "%step shift(out) global=4x4 local=2x2 item=3x1"))
    assert "items (0,0) to (1,1) have global ids (2,0) to (3,1)" in square


def test_a_loop_shows_its_last_round(kernel):
    [table] = kernel.ok(SLIPS + "%for n in 1..4\n%step shift(out) global=n\n%end").displays
    assert "n = 3" in table["text/plain"]
    assert "out[3] = 2" in table["text/plain"]


def test_the_manuals_table_is_what_its_example_shows(kernel):
    manual = (ROOT / "docs" / "stepping.md").read_text()
    code, shown = (
        re.findall(rf"^```{it}\n(.*?)^```$", manual, re.S | re.M) for it in ("c", "text")
    )
    assert shown[0] in plain(kernel.ok(code[0]))
