// Catches the exception from an nd_range with the wrong work-group size, then launches a good one.
#include <sycl/sycl.hpp>
#include <exception>
#include <iostream>

struct Cubes {
  int *out;
  size_t n;
  [[sycl::reqd_work_group_size(16)]] void operator()(sycl::nd_item<1> it) const {
    size_t i = it.get_global_id(0);
    if (i < n) out[i] = i * i * i;
  }
};

int main() {
  sycl::queue q([](sycl::exception_list errors) {
    for (const std::exception_ptr &e : errors) std::rethrow_exception(e);
  });
  const size_t n = 100;
  int *out = sycl::malloc_shared<int>(n, q);
  for (size_t local : {10, 16}) {
    try {
      size_t global = (n + local - 1) / local * local;
      q.parallel_for(sycl::nd_range<1>(global, local), Cubes{out, n});
      q.wait_and_throw();
      std::cout << "groups of " << local << ": " << out[3] << " " << out[n - 1] << "\n";
    } catch (const sycl::exception &e) {
      std::cout << "groups of " << local << ": refused, "
                << (e.code() == sycl::errc::nd_range ? "bad nd_range" : "another error") << "\n";
    }
  }
  sycl::free(out, q);
}
