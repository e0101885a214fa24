// Lets the host work on one half of a shared allocation while a kernel has the other.
#include <sycl/sycl.hpp>
#include <iostream>
#include <numeric>

static int collatz(int x) {
  int steps = 0;
  for (; x != 1; steps++) x = x % 2 ? 3 * x + 1 : x / 2;
  return steps;
}

int main() {
  const int half = 300;
  sycl::queue q;
  int *v = sycl::malloc_shared<int>(2 * half, q);
  std::iota(v, v + 2 * half, 1);

  sycl::event e = q.parallel_for(half, [=](sycl::id<1> i) { v[i] = collatz(v[i]); });
  // Without this aspect the host and the device must take turns with a shared allocation.
  if (!q.get_device().has(sycl::aspect::usm_atomic_shared_allocations)) e.wait();
  for (int i = half; i < 2 * half; i++) v[i] = collatz(v[i]);
  e.wait();

  std::cout << "steps from 27: " << v[26] << "\n";
  std::cout << "device half: " << std::accumulate(v, v + half, 0) << "\n";
  std::cout << "host half: " << std::accumulate(v + half, v + 2 * half, 0) << "\n";
  sycl::free(v, q);
}
