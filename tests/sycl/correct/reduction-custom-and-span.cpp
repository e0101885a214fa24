// Reduces a struct with a custom combiner, and an array of counts through a span.
#include <sycl/sycl.hpp>
#include <climits>
#include <iostream>

struct Best {
  int value, index;
};
struct Smaller {
  Best operator()(const Best &a, const Best &b) const {
    return a.value < b.value || (a.value == b.value && a.index < b.index) ? a : b;
  }
};

int main() {
  const int n = 500;
  sycl::queue q;
  auto *data = sycl::malloc_shared<int>(n, q);
  auto *best = sycl::malloc_shared<Best>(1, q);
  auto *bins = sycl::malloc_shared<int>(4, q);
  for (int i = 0; i < n; i++) data[i] = (i * i + 31 * i + 77) % 211;
  for (int b = 0; b < 4; b++) bins[b] = 0;
  const Best none{INT_MAX, INT_MAX};
  *best = none;

  q.parallel_for(sycl::range<1>(n), sycl::reduction(best, none, Smaller{}),
                 [=](sycl::id<1> i, auto &r) { r.combine(Best{data[i], int(i[0])}); }).wait();
  q.parallel_for(sycl::range<1>(n), sycl::reduction(sycl::span<int, 4>(bins, 4), sycl::plus<>()),
                 [=](sycl::id<1> i, auto &r) { r[data[i] % 4] += 1; }).wait();

  std::cout << "smallest " << best->value << " at " << best->index << "\n";
  for (int b = 0; b < 4; b++) std::cout << "remainder " << b << ": " << bins[b] << "\n";
  sycl::free(data, q);
  sycl::free(best, q);
  sycl::free(bins, q);
}
