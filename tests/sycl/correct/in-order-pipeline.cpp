// Chains memcpy, memset, fill, prefetch and kernels on an in-order queue with one final wait.
#include <sycl/sycl.hpp>
#include <iostream>
#include <vector>

int main() {
  const size_t n = 300;
  sycl::queue q{sycl::default_selector_v, sycl::property::queue::in_order()};
  std::vector<int> in(n), out(n);
  for (size_t i = 0; i < n; i++) in[i] = i;
  int *a = static_cast<int *>(sycl::malloc_device(n * sizeof(int), q));
  int *b = sycl::malloc_device<int>(n, q);
  int *c = sycl::malloc_device<int>(n, q);
  int *weights = sycl::malloc_shared<int>(3, q);
  for (int i = 0; i < 3; i++) weights[i] = i + 2;

  q.prefetch(weights, 3 * sizeof(int));
  q.memcpy(a, in.data(), n * sizeof(int));
  q.memset(b, 0, n * sizeof(int));
  q.fill(c, 7, n);
  q.fill(c + 100, -7, 100);
  q.parallel_for(n, [=](sycl::id<1> i) { b[i] += a[i] * weights[i[0] % 3] + c[i]; });
  q.parallel_for(n, [=](sycl::id<1> i) { a[i] = b[n - 1 - i[0]]; });
  q.copy(a, c, n / 2);
  q.single_task([=] { c[n - 1] = a[0] + a[n - 1]; });
  q.memcpy(out.data(), c, n * sizeof(int));
  q.wait_and_throw();

  for (size_t i : {0, 1, 149, 150, 200, 299}) std::cout << i << ": " << out[i] << "\n";
  for (int *p : {a, b, c, weights}) sycl::free(p, q);
}
