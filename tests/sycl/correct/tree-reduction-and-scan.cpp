// Sums by a tree and scans by doubling in local memory, with group_barrier between steps.
#include <sycl/sycl.hpp>
#include <iostream>

constexpr size_t WG = 64, GROUPS = 4, N = WG * GROUPS;

static int tree_sum(sycl::group<1> g, const sycl::local_accessor<int> &scratch, int x) {
  size_t l = g.get_local_linear_id();
  scratch[l] = x;
  for (size_t stride = WG / 2; stride > 0; stride >>= 1) {
    sycl::group_barrier(g);
    if (l < stride) scratch[l] += scratch[l + stride];
  }
  sycl::group_barrier(g);
  return scratch[0];
}

int main() {
  sycl::queue q;
  int *data = sycl::malloc_shared<int>(N, q), *sums = sycl::malloc_shared<int>(GROUPS, q);
  for (size_t i = 0; i < N; i++) data[i] = i % 11;
  auto summed = q.submit([&](sycl::handler &h) {
    sycl::local_accessor<int> scratch(WG, h);
    h.parallel_for(sycl::nd_range<1>(N, WG), [=](sycl::nd_item<1> it) {
      int sum = tree_sum(it.get_group(), scratch, data[it.get_global_id(0)]);
      if (it.get_local_id(0) == 0) sums[it.get_group(0)] = sum;
    });
  });
  q.submit([&](sycl::handler &h) {
    h.depends_on(summed);
    sycl::local_accessor<int> s(WG, h);
    h.parallel_for(sycl::nd_range<1>(N, WG), [=](sycl::nd_item<1> it) {
      size_t l = it.get_local_id(0), i = it.get_global_id(0);
      s[l] = data[i];
      for (size_t d = 1; d < WG; d *= 2) {
        sycl::group_barrier(it.get_group());
        int left = l >= d ? s[l - d] : 0;
        sycl::group_barrier(it.get_group());
        s[l] += left;
      }
      int base = 0;
      for (size_t g = 0; g < it.get_group(0); g++) base += sums[g];
      data[i] = base + s[l];
    });
  }).wait();
  for (size_t g = 0; g < GROUPS; g++)
    std::cout << "group " << g << ": " << sums[g] << ", running " << data[g * WG + WG - 1] << "\n";
  sycl::free(data, q);
  sycl::free(sums, q);
}
