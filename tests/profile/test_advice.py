"""What a profile counts beyond memory, what it advises, and that each cure works."""

import re

import pytest

BUFFERS = "%buffer float in[65536]\n%buffer float out[65536]\n%buffer int count[1]"


def profile(kernel, body, sizes="global=1024 local=128", before=""):
    return kernel.ok(f"""%%opencl
{before}
kernel void k(global float *in, global float *out, global int *count) {{
    int i = get_global_id(0), j = get_global_id(1), l = get_local_id(0), m = get_local_id(1);
    {body}
}}
{BUFFERS}
%profile k(in, out, count) {sizes}""").text


def tile(row):
    return f"""local float t[32][{row}];
    t[m][l] = in[j * 64 + i];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(i - l + m) * 64 + j - m + l] = t[l][m];"""


def tree(loop, test):
    return f"""local float t[128];
    t[l] = in[i];
    for ({loop}) {{
        barrier(CLK_LOCAL_MEM_FENCE);
        if ({test})
            t[l] += t[l + s];
    }}
    if (l == 0) out[get_group_id(0)] = t[0];"""


SQUARE = "global=64x64 local=32x32"
LINE = "global=1024 local=128"
COPY = "out[i] = in[i];"
HALVING = tree("int s = 64; s > 0; s /= 2", "l < s")
BRANCHES = "if ({})\nout[i] = sin(in[i]) * cos(in[i]);\nelse\nout[i] = exp(in[i]) + sqrt(in[i]);"
PRODUCT = """float sum = 0;
    for (int k = 0; k < 64; k++) sum += in[j * 64 + k] * in[4096 + k * 64 + i];
    out[j * 64 + i] = sum;"""
TILED = """local float a[32][32], b[32][32];
    float sum = 0;
    for (int t = 0; t < 64; t += 32) {
        a[m][l] = in[j * 64 + t + l];
        b[m][l] = in[4096 + (t + m) * 64 + i];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 32; k++) sum += a[m][k] * b[k][l];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[j * 64 + i] = sum;"""
COMBINED = """local int own;
    if (l == 0) own = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_inc(&own);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (l == 0) atomic_add(count, own);"""
SERIAL = """if (l == 0) {
        float sum = 0;
        for (int k = 0; k < 128; k++) sum += in[i + k];
        out[get_group_id(0)] = sum;
    }"""


@pytest.mark.parametrize(
    ("body", "sizes", "said", "cured"),
    [
        (
            "out[i] = in[32 * i];",
            LINE,
            "5 reads `in` with a stride of 32, so a warp fetches 32 sectors where 4 would do",
            COPY,
        ),
        ("out[i * 64 + j] = in[j * 64 + i];", SQUARE, "through a tile", tile(33)),
        (tile(32), SQUARE, "32 passes where 1 would do; pad its rows, as `t[32][33]`", tile(33)),
        ("out[i] = in[i * i % 65521];", LINE, "scattered", COPY),
        (BRANCHES.format("i % 2"), LINE, "test on line 5", BRANCHES.format("i / 32 % 2")),
        (tree("int s = 1; s < 128; s *= 2", "l % (2 * s) == 0"), LINE, "test on line 9", HALVING),
        (SERIAL, LINE, "1 of 32 lanes active; share that work", HALVING),
        (PRODUCT, SQUARE, "reads each element about 32 times", TILED),
        ("atomic_inc(count);", LINE, "1,024 atomic updates of `count`", COMBINED),
    ],
)
def test_a_cost_is_named_and_its_cure_is_told_good(kernel, body, sizes, said, cured):
    text = profile(kernel, body, sizes)
    assert (said in text, "already good" in text) == (True, False)
    assert "already good" in profile(kernel, cured, sizes)


@pytest.mark.parametrize(
    ("body", "sizes"),
    [
        ("out[i] = in[i] + in[i + 1] + in[i + 2];", LINE),
        ("if (i < 1000) out[i] = in[get_group_id(0)];", LINE),
        ("out[j * 64 + i] = in[j * 64 + i];", "global=64x64 local=8x8"),
        (tile(17).replace("[32]", "[16]"), "global=64x64 local=16x16"),
    ],
)
def test_usual_kernels_raise_no_alarm(kernel, body, sizes):
    assert "already good" in profile(kernel, body, sizes)


def test_a_small_group_and_a_member_are_named(kernel):
    assert "fills 4 of the 32 lanes" in profile(kernel, COPY, "global=256 local=4")
    assert (
        "buffer of its own"
        in kernel.ok("""%%opencl
typedef struct { float x, y, z; } Point;
kernel void k(global Point *p) { p[get_global_id(0)].y += 1; }
%buffer Point p[64]
%profile k(p) global=64 local=64""").text
    )


def test_the_totals_of_a_tree(kernel):
    profile(kernel, HALVING)
    kernel.ok("""%expect profile.flops == 8 * 127
%expect profile.barriers == 7
%expect profile.most_global_reads == 1
%expect profile.most_global_writes == 1
%expect profile.atomics == 0
%expect profile.active_lanes > 0.8""")
    profile(kernel, "out[i] = in[i] * 2 + sqrt(in[i]); atomic_inc(count);", "global=64 local=8")
    kernel.ok("""%expect profile.flops == 3 * 64
%expect profile.atomics == 64
%expect profile.most_global_reads == 2
%expect profile.active_lanes == 0.25
%expect count == {0}""")


def test_one_lane_of_a_vector_is_one_access(kernel):
    profile(kernel, "((global float4 *)out)[i].y = 1;")
    kernel.ok(
        "%expect profile.global_read_requests == 0\n%expect profile.global_write_requests == 32"
    )


def test_an_estimate_is_near_and_is_never_compared(kernel):
    cell = kernel.ok("""%%opencl
kernel void k(global float *a) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x < 1024) a[y * 1024 + x] = sin(1.0f * x);
}
%buffer float a[8192][1024]
%profile k(a) global=4096x8192 local=32x8""")
    sectors = re.search(r"global_write_sectors +≈([\d,]+)", cell.text)[1].replace(",", "")
    assert int(sectors) == pytest.approx(8192 * 1024 / 8, rel=0.05)
    error = kernel.fails("%expect profile.flops > 0", "bad-value")
    assert "check=on" in error.help
    kernel.ok("%profile k(a) global=4096x2048 local=32x8 check=on")
    kernel.ok("%expect profile.global_write_sectors == 2048 * 1024 / 8")


def test_a_profile_that_fails_leaves_no_totals(kernel):
    profile(kernel, COPY)
    assert "`flops`" in kernel.fails("%expect profile.flop == 0", "unknown-name").help
    kernel.fails("%profile k(in) global=1", "argument-count")
    assert "no profile" in kernel.fails("%expect profile.flops == 0", "unknown-name").message


def test_a_mistake_is_found_while_profiling(kernel):
    profile(kernel, COPY)
    cell = kernel.run("%profile k(in, out, count) global=65600 local=64")
    assert (cell.ename, "already good" in cell.text) == ("out-of-bounds", False)
