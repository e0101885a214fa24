// Puts host tasks between kernels, ordered by accessors and by events.
#include <sycl/sycl.hpp>
#include <algorithm>
#include <iostream>
using namespace sycl;

int main() {
  queue q;
  buffer<int> buf{range<1>{32}};
  q.submit([&](handler &h) {
    accessor a{buf, h, write_only, no_init};
    h.parallel_for(32, [=](id<1> i) { a[i] = i[0] * 29 % 53; });
  });
  q.submit([&](handler &h) {
    accessor a{buf, h, read_write_host_task};
    h.host_task([=] { std::sort(&a[0], &a[0] + 32); });
  });
  int *ranked = malloc_shared<int>(32, q);
  event weighed = q.submit([&](handler &h) {
    accessor a{buf, h, read_only};
    h.parallel_for(32, [=](id<1> i) { ranked[i] = a[i] * i[0]; });
  });

  int total = 0;
  event summed = q.submit([&](handler &h) {
    h.depends_on(weighed);
    h.host_task([ranked, &total] {
      for (int i = 0; i < 32; i++) total += ranked[i];
      ranked[0] = total;
    });
  });
  event shared = q.parallel_for(range<1>{31}, summed, [=](id<1> i) { ranked[i + 1] += ranked[0]; });
  q.submit([&](handler &h) {
    h.depends_on(shared);
    h.host_task([=] { std::cout << ranked[1] << " " << ranked[31] << "\n"; });
  });
  q.wait();
  std::cout << "total " << total << "\n";
  free(ranked, q);
}
