// Polls the status of a kernel and of a copy until they complete, in place of waiting.
#include <sycl/sycl.hpp>
#include <iostream>
#include <thread>

static void poll(const sycl::event &e) {
  while (e.get_info<sycl::info::event::command_execution_status>() !=
         sycl::info::event_command_status::complete)
    std::this_thread::yield();
}

int main() {
  sycl::queue q;
  auto *fib = sycl::malloc_shared<unsigned>(40, q);
  auto *digits = sycl::malloc_device<unsigned>(40, q);
  poll(q.parallel_for(40, [=](sycl::id<1> i) {
    unsigned a = 0, b = 1;
    for (size_t k = 0; k < i[0]; k++) {
      b += a;
      a = b - a;
    }
    fib[i] = a;
  }));
  std::cout << "fib(10) = " << fib[10] << ", fib(39) = " << fib[39] << "\n";

  unsigned last[40];
  auto e = q.parallel_for(40, [=](sycl::id<1> i) { digits[i] = fib[i] % 10; });
  poll(q.memcpy(last, digits, sizeof last, e));
  for (unsigned d : last) std::cout << d;
  std::cout << "\n";
  sycl::free(fib, q);
  sycl::free(digits, q);
}
