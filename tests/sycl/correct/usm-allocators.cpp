// Allocates by malloc_host, aligned_alloc and usm_allocator, with a vector that grows.
#include <sycl/sycl.hpp>
#include <cstdint>
#include <iostream>
#include <memory>
#include <vector>
using namespace sycl;

int main() {
  queue q;
  using Shared = usm_allocator<float, usm::alloc::shared>;
  std::vector<float, Shared> v{Shared(q)};
  auto release = [&q](float *p) { sycl::free(p, q); };
  std::unique_ptr<float[], decltype(release)> pinned(malloc_host<float>(120, q), release);
  for (int i = 0; i < 120; i++) pinned[i] = i * 0.5f;
  float *scratch = aligned_alloc_device<float>(64, 120, q);
  auto *ends = static_cast<float *>(sycl::aligned_alloc(128, 128, q, usm::alloc::shared));
  std::cout << "aligned: " << (reinterpret_cast<std::uintptr_t>(ends) % 128 == 0) << "\n";

  for (int round = 0; round < 3; round++) {
    for (int i = 0; i < 40; i++) v.push_back(float(i));
    float *data = v.data();
    const float *extra = pinned.get();
    const size_t n = v.size();
    event e = q.parallel_for(n, [=](id<1> i) { scratch[i] = data[i] += extra[i]; });
    q.single_task(e, [=] {
      ends[0] = scratch[1];
      ends[1] = scratch[n - 1];
    }).wait();
    std::cout << n << " values: " << ends[0] << " " << ends[1] << " " << v[39] << "\n";
  }
  sycl::free(scratch, q);
  sycl::free(ends, q);
}
