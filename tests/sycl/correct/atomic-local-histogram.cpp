// Builds a histogram with atomics in local memory and merges it with global atomics.
#include <sycl/sycl.hpp>
#include <iostream>
#include <vector>
using namespace sycl;

constexpr int BINS = 10, N = 2000;

int main() {
  std::vector<unsigned char> pixels(N);
  for (int i = 0; i < N; i++) pixels[i] = (i * i + 3 * i) % 251;
  std::vector<unsigned> counts(BINS, 0);
  {
    queue q;
    buffer in(pixels);
    buffer out(counts);
    q.submit([&](handler &h) {
      accessor px(in, h, read_only);
      accessor total(out, h, read_write);
      local_accessor<unsigned> bins(BINS, h);
      h.parallel_for(nd_range<1>(256, 32), [=](nd_item<1> it) {
        size_t l = it.get_local_id(0);
        if (l < BINS) bins[l] = 0;
        group_barrier(it.get_group());
        for (size_t i = it.get_global_id(0); i < N; i += it.get_global_range(0)) {
          atomic_ref<unsigned, memory_order::relaxed, memory_scope::work_group,
                     access::address_space::local_space> bin(bins[px[i] * BINS / 256]);
          bin.fetch_add(1u);
        }
        group_barrier(it.get_group());
        if (l < BINS)
          atomic_ref<unsigned, memory_order::relaxed, memory_scope::device>(total[l]) += bins[l];
      });
    });
  }
  for (int b = 0; b < BINS; b++) std::cout << "bin " << b << ": " << counts[b] << "\n";
}
