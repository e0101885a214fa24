"""`%time` in a loop: one table and plot, whose GB/s follows from the bytes and the median."""

import base64
import re

import pytest
from bs4 import BeautifulSoup

TILED = """%%opencl
#define TILE 2
kernel void tiled(global const float *a, global const float *b, global float *c, int n) {
    local float ta[TILE][TILE], tb[TILE][TILE];
    int x = get_local_id(0), y = get_local_id(1), col = get_global_id(0), row = get_global_id(1);
    float sum = 0;
    for (int t = 0; t < n; t += TILE) {
        ta[y][x] = a[row * n + t + x];
        tb[y][x] = b[(t + y) * n + col];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < TILE; k++) sum += ta[y][k] * tb[k][x];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[row * n + col] = sum;
}
%let N = 64
%buffer float a[N][N] = random(1)
%buffer float b[N][N] = random(2)
%buffer float c[N][N]
"""

STREAMS = """%%opencl
kernel void copy(global const float *x, global float *y) {
    y[get_global_id(0)] = x[get_global_id(0)];
}
kernel void add(global const float *x, global float *y) {
    y[get_global_id(0)] += x[get_global_id(0)];
}
%buffer float x[4000] = iota
%buffer float y[4000]
"""

UNITS = {"ns": 1, "µs": 1e3, "ms": 1e6, "s": 1e9, "B": 1, "kB": 1e3, "MB": 1e6, "GB": 1e9}


def amount(text):
    number, unit = text.split()[-2:]
    return float(number) * UNITS[unit]


class Sweep:
    def __init__(self, display):
        self.text = display["text/plain"]
        self.page = BeautifulSoup(display["text/html"], "html.parser")
        headings, *rows = ([entry.text for entry in row] for row in self.page.find_all("tr"))
        self.rows = [dict(zip(headings, row, strict=True)) for row in rows]

    def column(self, heading):
        return [row[heading] for row in self.rows]

    def labels(self):
        [image] = self.page.find_all("img")
        svg = base64.b64decode(image["src"].split(",")[1]).decode()
        return re.findall(r"<text[^>]*>\s*(.*?)\s*</text>", svg)


def sweeps(cell):
    return [Sweep(it) for it in cell.displays if "spread" in it["text/plain"]]


def test_a_sweep_of_tile_sizes(kernel):
    cell = kernel.ok(f"""{TILED}%for T in {{4, 8, 16}}
%time tiled(a, b, c, N) global=(N, N) local=(T, T) -D TILE=T
%end
%expect c == 0""")
    [sweep] = sweeps(cell)
    assert "tiled: median" not in cell.text
    assert sweep.column("T") == ["4", "8", "16"]
    for row in sweep.rows:
        # However often they are read, each of the three matrices counts once.
        assert amount(row["bytes"]) == pytest.approx(3 * 64 * 64 * 4, rel=0.005)
        rate = amount(row["bytes"]) / amount(row["median"])
        assert float(row["GB/s"]) == pytest.approx(rate, rel=0.02)
        low, high = map(amount, row["spread"].split(" to "))
        assert low <= amount(row["median"]) <= high
        assert row["GB/s"] in sweep.text
    assert "each up to the buffer's size" in sweep.text
    assert {"T (log scale)", "4", "8", "16"} <= set(sweep.labels())


def test_lines_share_a_table_and_only_what_they_touch_is_counted(kernel):
    loop = "%for n in {1000, 2000, 3000}\n%time copy(x, y) global=n\n%time add(x, y) global=n\n%end"
    [sweep] = sweeps(kernel.ok(STREAMS + loop))
    assert sweep.column("kernel") == ["copy", "add"] * 3
    assert [amount(it) / 1000 for it in sweep.column("bytes")] == [8, 12, 16, 24, 24, 36]
    assert "n" in sweep.labels()
    assert "◆ copy▲ add" in sweep.page.text


def test_nested_loops_have_a_curve_for_each_outer_value(kernel):
    cell = kernel.ok(f"""{STREAMS}%for n in {{64, 128}}
%for L in {{8, 16}}
%time copy(x, y) global=n local=L
%end
%time add(x, y) global=n
%end""")
    inner, outer = sweeps(cell)
    assert (inner.column("n"), inner.column("L")) == (["64", "64", "128", "128"], ["8", "16"] * 2)
    assert "◆ n = 64▲ n = 128" in inner.page.text
    assert outer.column("n") == ["64", "128"]


def test_every_round_of_a_large_launch_gets_its_count(kernel):
    cell = kernel.ok("""%%opencl
kernel void mix_up(global uint *v) {
    uint x = v[get_global_id(0)];
    for (int k = 0; k < 40; k++) x = x * x + k;
    v[get_global_id(0)] = x;
}
%buffer uint v[2000000]
%for n in {1000000, 2000000}
%time mix_up(v) global=n local=250
%end""")
    [sweep] = sweeps(cell)
    assert sweep.column("bytes") == ["≈ 8.00 MB", "≈ 16.0 MB"]
    assert "scaled up from a sample" in sweep.text


def test_without_a_count_there_is_no_rate(kernel):
    loop = "%for n in {8, 16}\n%time copy(x, y) global=n check=off\n%end"
    [sweep] = sweeps(kernel.ok(STREAMS + loop))
    assert "GB/s" not in sweep.rows[0]
    assert "There is no GB/s, since the checker" in sweep.text


def test_the_rounds_before_an_error_are_shown(kernel):
    cell = kernel.run(STREAMS + "%for n in {8, 16, 4001, 32}\n%time copy(x, y) global=n\n%end")
    assert cell.ename == "out-of-bounds"
    [sweep] = sweeps(cell)
    assert sweep.column("n") == ["8", "16"]


def test_a_lone_timing_has_a_rate_and_names_the_previous_build(kernel):
    call = "%time tiled(a, b, c, N) global=(N, N)"
    kernel.ok(f"{TILED}{call} local=2x2")
    first, rate, verdict = kernel.ok(f"{call} local=4x4 -D TILE=4").text.splitlines()
    median = amount(re.match(r"tiled: median (.*?), from", first)[1])
    assert float(rate.split(" GB/s, counting 49.2 kB")[0]) == pytest.approx(49152 / median, 0.02)
    assert verdict.endswith("local=2x2 built without -D")
    assert kernel.ok(f"{call} local=8x8 -D TILE=8").text.endswith("built with -D TILE=4")


def test_an_interrupted_sweep_shows_its_rounds(kernel):
    kernel.ok(STREAMS)
    loop = "%for n in 1..10000000\n%time copy(x, y) global=8\n%show x[:1]\n%end"
    request = kernel.submit(loop)
    kernel.wait_for(request, lambda message: "x[" in str(message["content"].get("data")))
    kernel.manager.interrupt_kernel()
    cell = kernel.finish(request)
    assert cell.ename == "interrupted"
    [sweep] = sweeps(cell)
    assert sweep.column("n")[0] == "1"
