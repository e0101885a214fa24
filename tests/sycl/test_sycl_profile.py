"""`%profile` in a SYCL cell, whose counts are those of the same kernel in OpenCL C."""

import re

import pytest

pytestmark = pytest.mark.sycl

OPENCL = """%%opencl
kernel void strided(global const float *in, global float *out) {
    out[get_global_id(0)] = 2 * in[32 * get_global_id(0)];
}
kernel void transpose(global const float *in, global float *out, local float *tile, int pitch) {
    int x = get_local_id(0), y = get_local_id(1);
    int a = 16 * get_group_id(0), b = 16 * get_group_id(1);
    tile[y * pitch + x] = in[(b + y) * 64 + a + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(a + y) * 64 + b + x] = tile[x * pitch + y];
}
kernel void count(global int *hits) { if (get_global_id(0) % 2) atomic_add(hits, 1); }
%buffer float in[4096]
%buffer float out[4096]
%buffer int hits[1]"""
LAUNCHES = {
    "strided(in, out) global=128 local=64": "read in ",
    "transpose(in, out, local(256), 16) global=64x64 local=16x16": "read tile ",
    "transpose(in, out, local(272), 17) global=64x64 local=16x16": "write tile ",
    "count(hits) global=96 local=96": "atomic hits ",
}

# A file chooses one launch, so that each one's totals can be read with no new compilation.
SYCL = """%%sycl
#include <sycl/sycl.hpp>
#include <fstream>
int main() { sycl::queue q; int chosen = 0; std::ifstream("CHOICE") >> chosen;
float *in = sycl::malloc_shared<float>(4096, q), *out = sycl::malloc_shared<float>(4096, q);
q.fill(in, 1.0f, 4096).wait();
int zero = 0; sycl::buffer<int> counter(&zero, 1);
%profile
if (chosen == 0) q.parallel_for(sycl::nd_range<1>(128, 64), [=](sycl::nd_item<1> it) {
  out[it.get_global_id(0)] = 2 * in[32 * it.get_global_id(0)]; });
else if (chosen < 3) q.submit([&](sycl::handler &h) {
  sycl::local_accessor<float, 2> tile(sycl::range<2>(16, 15 + chosen), h);
  h.parallel_for(sycl::nd_range<2>({64, 64}, {16, 16}), [=](sycl::nd_item<2> it) {
    int x = it.get_local_id(1), y = it.get_local_id(0);
    int a = 16 * it.get_group(1), b = 16 * it.get_group(0);
    tile[y][x] = in[(b + y) * 64 + a + x];
    sycl::group_barrier(it.get_group());
    out[(a + y) * 64 + b + x] = tile[x][y]; }); });
else if (chosen == 3) q.submit([&](sycl::handler &h) { sycl::accessor hits(counter, h);
  h.parallel_for(96, [=](sycl::id<1> i) { if (i[0] % 2)
    sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::device>(hits[0]) += 1;
  }); });
else if (chosen == 4) q.submit([&](sycl::handler &h) { sycl::stream say(4096, 64, h);
  h.parallel_for(32, [=](sycl::id<1> i) { say << in[i] << sycl::endl; }); });
q.wait(); }"""


def shown(cell):
    return "\n".join(it["text/plain"] for it in cell.displays)


@pytest.fixture
def choose(tmp_path):
    def program(number):
        (tmp_path / "choice").write_text(str(number))
        return SYCL.replace("CHOICE", str(tmp_path / "choice"))

    return program


def test_the_totals_are_those_of_opencl_c(kernel, choose):
    typed = "%let a = profile."
    offered = kernel.request("shell", "complete_request", {"code": typed, "cursor_pos": len(typed)})
    # The instructions of SYCL's functions count towards the share of active lanes.
    totals = [it for it in offered["matches"] if it != "active_lanes"]
    assert len(totals) == 13
    kernel.ok(OPENCL)
    for number, (launch, access) in enumerate(LAUNCHES.items()):
        kernel.ok(f"%profile {launch}\n" + "\n".join(f"%let {it} = profile.{it}" for it in totals))
        cell = kernel.ok(choose(number))
        assert cell.diagnostics == []
        assert access in shown(cell)
        assert "SYCL itself" not in shown(cell)
        kernel.ok("\n".join(f"%expect profile.{it} == {it}" for it in totals))

    printing = shown(kernel.ok(choose(4)))
    assert "SYCL itself" in printing
    assert "read in " in printing
    kernel.ok("""%expect profile.global_read_sectors == 4 * profile.global_read_requests
%expect profile.global_write_requests + profile.atomics == 0""")

    assert "`%profile` saw no launch" in kernel.ok(choose(5)).diagnostic("no-trace").message
    kernel.fails("%expect profile.atomics == 0", "unknown-name")


def test_a_kernel_that_has_moved_shows_its_change(kernel):
    code = """%%sycl
#include <sycl/sycl.hpp>
int main() { sycl::queue q;
int *a = sycl::malloc_shared<int>(2048, q), *b = sycl::malloc_shared<int>(64, q);
%profile
q.parallel_for(64, [=](sycl::id<1> i) { a[32 * i] = 1; }).wait();
%profile check=on
q.parallel_for(64, [=](sycl::id<1> i) { b[i] = 1; }).wait(); }"""
    assert "previous" not in shown(kernel.ok(code))
    cell = kernel.ok(code.replace("32 * i", "i").replace("int main", "\nint main"))
    assert re.search(r"global_write_sectors +64 +8\b", shown(cell))
    kernel.ok("%expect profile.global_write_sectors == 8")
    assert kernel.fails(code.replace("check=on", "group=1"), "unknown-name").line == 7
    kernel.fails("%expect profile.global_write_sectors == 8", "unknown-name")
