// Uses atomic_ref on ints and floats, in a compare-exchange loop and to claim output slots.
#include <sycl/sycl.hpp>
#include <algorithm>
#include <iostream>

template <typename T>
using device_atomic = sycl::atomic_ref<T, sycl::memory_order::relaxed, sycl::memory_scope::device,
                                       sycl::access::address_space::global_space>;
struct Totals {
  int count, largest;
  float sum;
  unsigned product;
};

int main() {
  sycl::queue q;
  Totals *t = sycl::malloc_shared<Totals>(1, q);
  int *kept = sycl::malloc_shared<int>(256, q);
  *t = {0, 0, 0.0f, 1u};
  q.parallel_for(256, [=](sycl::id<1> id) {
    int i = id[0];
    device_atomic<int>(t->largest).fetch_max(i * 7 % 199);
    device_atomic<float>(t->sum) += 0.5f * i;
    if (i % 37 == 5) kept[device_atomic<int>(t->count)++] = i;
  }).wait();
  q.parallel_for(64, [=](sycl::id<1> id) {
    device_atomic<unsigned> p(t->product);
    unsigned factor = id[0] + 2, old = p.load();
    while (!p.compare_exchange_weak(old, old * factor % 10007u)) {
    }
  }).wait();

  std::sort(kept, kept + t->count);
  std::cout << "largest " << t->largest << " sum " << t->sum << " product " << t->product << "\n";
  for (int i = 0; i < t->count; i++) std::cout << kept[i] << (i + 1 < t->count ? ' ' : '\n');
  sycl::free(t, q);
  sycl::free(kept, q);
}
