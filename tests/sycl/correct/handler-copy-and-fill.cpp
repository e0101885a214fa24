// Moves data with handler::fill, copy and update_host, between pointers and accessors.
#include <sycl/sycl.hpp>
#include <array>
#include <iostream>
using namespace sycl;

int main() {
  queue q;
  const std::array<short, 6> primes{2, 3, 5, 7, 11, 13};
  std::array<short, 16> back, mirror{};
  buffer<short> a{range<1>{16}};
  buffer<short> b{mirror.data(), range<1>{16}};
  q.submit([&](handler &h) {
    accessor all{a, h, write_only, no_init};
    h.fill(all, short(-1));
  });
  q.submit([&](handler &h) {
    accessor middle{a, h, range<1>{6}, id<1>{5}, write_only};
    h.copy(primes.data(), middle);
  });
  q.submit([&](handler &h) {
    accessor from{a, h, read_only};
    accessor to{b, h, write_only, no_init};
    h.copy(from, to);
  });
  q.submit([&](handler &h) {
    accessor v{b, h};
    h.parallel_for(16, [=](id<1> i) { v[i] *= short(i[0]); });
  });
  event copied = q.submit([&](handler &h) {
    accessor from{b, h, read_only};
    h.copy(from, back.data());
  });
  copied.wait();
  for (int i = 0; i < 16; i++) std::cout << back[i] << (i == 15 ? '\n' : ' ');
  q.submit([&](handler &h) {
    accessor v{b, h, read_only};
    h.update_host(v);
  }).wait();
}
