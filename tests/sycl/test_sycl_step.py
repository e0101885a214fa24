"""`%step` in a SYCL cell shows the learner's own lines and variables."""

import pytest

from steps import deeds, memories

pytestmark = pytest.mark.sycl

PROGRAM = """%%sycl
#include <sycl/sycl.hpp>
int twice(int v) { return 2 * v; }
int main() { sycl::queue q{sycl::property::queue::in_order()};
int *in = sycl::malloc_shared<int>(8, q), *sum = sycl::malloc_shared<int>(1, q);
for (int i = 0; i < 8; i++) in[i] = i * i;
sycl::buffer<int> sums(2); *sum = 0;
%step group=1
q.submit([&](sycl::handler &h) {
  sycl::accessor out(sums, h, sycl::write_only); sycl::local_accessor<int> part(4, h);
  h.parallel_for(sycl::nd_range<1>(8, 4), [=](sycl::nd_item<1> it) {
    auto g = it.get_group();
    sycl::id<1> l = it.get_local_id();
    part[l] = twice(in[it.get_global_id()]);
    sycl::group_barrier(g);
    if (!l[0])
      out[g[0]] = part[0] + part[3];
  });
});
%step
q.submit([&](sycl::handler &h) { sycl::stream say(256, 64, h);
  h.parallel_for(sycl::nd_range<1>(2, 2), sycl::reduction(sum, sycl::plus<>()),
                 [=](sycl::nd_item<1> it, auto &total) {
    sycl::float3 v(1, 2, it.get_global_id(0));
    v.y() = 0.5f;
    sycl::range<2> sides(3, 4);
    say << in[2] << sycl::endl;
    total += 1;
    in[7 + it.get_global_id(0)] = 9;
  });
}).wait(); }"""


def test_tables_hold_only_what_the_learner_wrote(kernel):
    cell = kernel.run(PROGRAM)
    first, second = (it["text/plain"] for it in cell.displays if "steps of" in it["text/plain"])
    part = [2 * i * i for i in range(4, 8)]
    for i in range(4):
        assert deeds(first)[i] == [
            *[(13, f"l = {i}"), (3, f"v = {(4 + i) ** 2}"), (14, f"part[{i}] = {part[i]}")],
            *([(16, "false")] if i else [(16, "true"), (17, f"out[1] = {part[0] + part[3]}")]),
        ]
    assert memories(first, "part") == [[f"{it}*" for it in part]]
    assert "call of twice:" in first
    for i, last in enumerate(["in[7] = 9", "in[8] = (out of bounds)"]):
        said = [(24, f"v = {{1, 2, {i}}}"), (25, "v[1] = 0.5"), (26, "sides = {3, 4}"), (29, last)]
        assert deeds(second)[i] == said
    assert "total += 1;" in second
    assert "! out-of-bounds" in second
    assert "barrier" not in second
