// Launches prime-sized ranges, which DPC++ may round up, over memory of exactly that size.
#include <sycl/sycl.hpp>
#include <iostream>
#include <numeric>
#include <vector>

class Reverse;

int main() {
  sycl::queue q;
  std::vector<int> a(1031), b(2003);
  {
    sycl::buffer buf(a);
    q.submit([&](sycl::handler &h) {
      sycl::accessor out(buf, h, sycl::write_only, sycl::no_init);
      h.parallel_for<Reverse>(sycl::range<1>(1031), [=](sycl::item<1> it) {
        out[it] = it.get_range(0) - 1 - it.get_id(0);
      });
    });
  }
  int *d = sycl::malloc_device<int>(b.size(), q);
  q.parallel_for(b.size(), [=](auto i) { d[i] = i % 10; }).wait();
  q.copy(d, b.data(), b.size()).wait();
  std::cout << a.front() << " " << a.back() << " " << std::accumulate(a.begin(), a.end(), 0) << "\n"
            << b.front() << " " << b.back() << " " << std::accumulate(b.begin(), b.end(), 0)
            << std::endl;
  sycl::free(d, q);
}
