// Indexes ranged accessors from their offsets, in one and two dimensions and on the host.
#include <sycl/sycl.hpp>
#include <iostream>
#include <numeric>
#include <vector>

int main() {
  std::vector<int> line(32), grid(6 * 8, 0);
  std::iota(line.begin(), line.end(), 0);
  sycl::queue q;
  {
    sycl::buffer<int, 1> bl(line.data(), sycl::range<1>(32));
    sycl::buffer<int, 2> bg(grid.data(), sycl::range<2>(6, 8));
    q.submit([&](sycl::handler &h) {
      sycl::accessor head(bl, h, sycl::range<1>(8), sycl::read_only);
      sycl::accessor tail(bl, h, sycl::range<1>(8), sycl::id<1>(24), sycl::read_write);
      h.parallel_for(tail.get_range(), [=](sycl::id<1> i) { tail[i] += 100 * head[i]; });
    });
    q.submit([&](sycl::handler &h) {
      auto src = bl.get_access<sycl::access::mode::read>(h, sycl::range<1>(12), sycl::id<1>(20));
      sycl::accessor tile(bg, h, sycl::range<2>(3, 4), sycl::id<2>(2, 3), sycl::write_only);
      h.parallel_for(sycl::range<2>(3, 4), [=](sycl::item<2> it) {
        tile[it.get_id()] = src[it.get_linear_id()];
      });
    });
    sycl::host_accessor last(bl, sycl::range<1>(3), sycl::id<1>(29), sycl::read_only);
    std::cout << last[0] << " " << last[1] << " " << last[2] << "\n";
  }
  for (int i = 0; i < 48; i++) std::cout << grid[i] << (i % 8 == 7 ? '\n' : ' ');
}
