// Writes two aligned sub-buffers, then views their parent as a matrix and as bytes.
#include <sycl/sycl.hpp>
#include <cstdint>
#include <iostream>
using namespace sycl;

static void number(queue &q, buffer<uint32_t> &part, uint32_t first) {
  q.submit([&](handler &h) {
    accessor a{part, h, write_only};
    h.parallel_for(part.get_range(), [=](id<1> i) { a[i] = first + i[0]; });
  });
}

int main() {
  // 4,096 bytes a part, a multiple of the base address alignment that devices ask for.
  constexpr size_t part = 1024;
  queue q;
  buffer<uint32_t> whole{range{2 * part}};
  {
    buffer<uint32_t> low{whole, id<1>{0}, range{part}}, high{whole, id<1>{part}, range{part}};
    number(q, low, 0);
    number(q, high, 50000);
  }
  auto matrix = whole.reinterpret<uint32_t, 2>(range<2>{32, 64});
  q.submit([&](handler &h) {
    accessor m{matrix, h};
    h.parallel_for(range{32}, [=](id<1> r) { m[r[0]][0] += m[r[0]][63]; });
  });
  {
    host_accessor w{whole, read_only};
    std::cout << w[0] << " " << w[1023] << " " << w[1024] << " " << w[2047] << "\n";
  }
  auto bytes = whole.reinterpret<uint8_t>(range{8 * part});
  buffer<int> total{range{1}};
  q.submit([&](handler &h) {
    accessor b{bytes, h, read_only};
    accessor t{total, h, write_only, no_init};
    h.single_task([=] {
      int sum = 0;
      for (uint8_t byte : b) sum += byte;
      t[0] = sum;
    });
  });
  std::cout << "sum of bytes " << host_accessor{total}[0] << "\n";
}
