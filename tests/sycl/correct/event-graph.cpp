// Orders an out-of-order queue by events, depends_on and ext_oneapi_submit_barrier.
#include <sycl/sycl.hpp>
#include <iostream>
#include <vector>
using namespace sycl;

int main() {
  const range<1> n{200};
  queue q;
  int *a = malloc_device<int>(200, q), *b = malloc_device<int>(200, q);
  int *c = malloc_device<int>(200, q), *d = malloc_device<int>(200, q);

  // A diamond, whose last kernel is ordered after the first only through the middle two.
  event top = q.parallel_for(n, [=](id<1> i) { a[i] = i[0]; });
  event left = q.parallel_for(n, top, [=](id<1> i) { b[i] = a[i] * 2; });
  event right = q.submit([&](handler &h) {
    h.depends_on(top);
    h.parallel_for(n, [=](id<1> i) { c[i] = a[i] * a[i]; });
  });
  q.submit([&](handler &h) {
    h.depends_on({left, right});
    h.parallel_for(n, [=](id<1> i) { a[i] += b[i] + c[i]; });
  });
  q.fill(d, 5, 200);

  q.ext_oneapi_submit_barrier();
  event e1 = q.parallel_for(n, [=](id<1> i) { b[i] = a[i] + d[i]; });
  event e2 = q.parallel_for(n, [=](id<1> i) { c[i] = a[i] - d[i]; });
  event both = q.ext_oneapi_submit_barrier({e1, e2});

  std::vector<int> hb(200), hc(200);
  std::vector<event> copies{q.copy(b, hb.data(), 200, both), q.copy(c, hc.data(), 200, both)};
  event::wait(copies);
  std::cout << hb[0] << " " << hb[199] << "\n" << hc[0] << " " << hc[199] << "\n";
  for (int *p : {a, b, c, d}) free(p, q);
}
