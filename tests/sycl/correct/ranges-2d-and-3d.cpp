// Fills a 3-D buffer, sums it along one axis over a 2-D range, and uses a 3-D nd_range.
#include <sycl/sycl.hpp>
#include <iostream>
using namespace sycl;

int main() {
  queue q;
  buffer<int, 3> cube(range<3>(4, 6, 10));
  buffer<int, 2> sheet(range<2>(6, 4));
  q.submit([&](handler &h) {
    auto c = cube.get_access<access::mode::discard_write>(h);
    h.parallel_for(cube.get_range(), [=](id<3> i) { c[i] = 100 * i[0] + 10 * i[1] + i[2]; });
  });
  q.submit([&](handler &h) {
    auto c = cube.get_access(h);
    h.parallel_for(nd_range<3>({4, 6, 10}, {2, 3, 5}), [=](nd_item<3> it) {
      c[it.get_global_id()] += it.get_group_linear_id() * it.get_local_id(2);
    });
  });
  q.submit([&](handler &h) {
    auto c = cube.get_access(h, read_only);
    auto s = sheet.get_access(h, write_only);
    h.parallel_for(range<2>(4, 6), [=](item<2> it) {
      int sum = 0;
      for (size_t k = 0; k < c.get_range()[2]; k++) sum += c[it[0]][it[1]][k];
      s[it[1]][it[0]] = sum;
    });
  });
  host_accessor s(sheet, read_only);
  for (size_t y = 0; y < 6; y++)
    for (size_t x = 0; x < 4; x++) std::cout << s[y][x] << (x == 3 ? '\n' : ' ');
}
