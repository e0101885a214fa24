// Reduces into USM with plus and maximum, over a range and an nd_range, two at once.
#include <sycl/sycl.hpp>
#include <iostream>

int main() {
  constexpr size_t n = 1024;
  sycl::queue q;
  int *data = sycl::malloc_shared<int>(n, q);
  int *sum = sycl::malloc_shared<int>(1, q);
  for (size_t i = 0; i < n; i++) data[i] = (i * 37) % 101;
  *sum = 1000;
  q.parallel_for(sycl::range<1>(n), sycl::reduction(sum, sycl::plus<>()),
                 [=](sycl::id<1> i, auto &s) { s += data[i]; }).wait();
  std::cout << "1000 + sum = " << *sum << "\n";

  // These results start unset: initialize_to_identity never reads them.
  int *results = sycl::malloc_device<int>(2, q);
  sycl::property_list fresh{sycl::property::reduction::initialize_to_identity{}};
  auto done = q.submit([&](sycl::handler &h) {
    auto squares = sycl::reduction(results, sycl::plus<int>(), fresh);
    auto largest = sycl::reduction(results + 1, sycl::maximum<int>(), fresh);
    h.parallel_for(sycl::nd_range<1>(n, 64), squares, largest,
                   [=](sycl::nd_item<1> it, auto &s, auto &m) {
      int x = data[it.get_global_id(0)];
      s += x * x;
      m.combine(x);
    });
  });
  int host[2];
  q.memcpy(host, results, sizeof host, done).wait();
  std::cout << "squares = " << host[0] << ", max = " << host[1] << "\n";
  sycl::free(data, q);
  sycl::free(sum, q);
  sycl::free(results, q);
}
