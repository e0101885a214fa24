// Reads default and set specialization constants in a kernel whose asserts all hold.
#include <sycl/sycl.hpp>
#include <cassert>
#include <iostream>

struct Affine {
  int scale, offset;
};
constexpr sycl::specialization_id<int> taps(2);
constexpr sycl::specialization_id<Affine> affine(Affine{1, 0});

int main() {
  constexpr size_t n = 32, widest = 5;
  sycl::queue q;
  int *in = sycl::malloc_shared<int>(n + widest - 1, q);
  int *out = sycl::malloc_shared<int>(n, q);
  for (size_t i = 0; i < n + widest - 1; i++) in[i] = i;

  for (bool wide : {false, true}) {
    q.submit([&](sycl::handler &h) {
      if (wide) {
        h.set_specialization_constant<taps>(int(widest));
        h.set_specialization_constant<affine>(Affine{3, -1});
      }
      h.parallel_for<class Window>(sycl::range<1>(n), [=](sycl::item<1> it,
                                                          sycl::kernel_handler kh) {
        const int count = kh.get_specialization_constant<taps>();
        const Affine f = kh.get_specialization_constant<affine>();
        assert(count > 0 && size_t(count) <= widest);
        int sum = 0;
        for (int k = 0; k < count; k++) sum += in[it.get_id(0) + k];
        assert(sum > 0 && "every window holds a positive value");
        out[it.get_id(0)] = f.scale * sum + f.offset;
      });
    }).wait();
    std::cout << (wide ? "set: " : "default: ") << out[0] << " " << out[n - 1] << "\n";
  }
  sycl::free(in, q);
  sycl::free(out, q);
}
