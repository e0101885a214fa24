// Reduces into buffers: a float dot product, then a minimum and a maximum together.
#include <sycl/sycl.hpp>
#include <cstdio>
#include <vector>
using namespace sycl;

int main() {
  std::vector<float> x(600), y(600);
  for (int i = 0; i < 600; i++) {
    x[i] = (i % 16) * 0.25f;
    y[i] = (i % 7) - 2.0f;
  }
  queue q;
  float lo = 1e9f, hi = -1e9f;
  {
    buffer bx{x}, by{y};
    buffer<float> bdot{range{1}}, blo{&lo, 1}, bhi{&hi, 1};
    q.submit([&](handler &h) {
      accessor a{bx, h, read_only};
      accessor b{by, h, read_only};
      auto r = reduction(bdot, h, plus<>(), property::reduction::initialize_to_identity{});
      h.parallel_for<class Dot>(range{600}, r, [=](id<1> i, auto &s) { s += a[i] * b[i]; });
    });
    q.submit([&](handler &h) {
      auto a = bx.get_access<access::mode::read>(h);
      auto b = by.get_access<access::mode::read>(h);
      auto rlo = reduction(blo, h, minimum<>());
      auto rhi = reduction(bhi, h, maximum<>());
      h.parallel_for(nd_range<1>{600, 20}, rlo, rhi, [=](nd_item<1> it, auto &mn, auto &mx) {
        float v = a[it.get_global_id()] + b[it.get_global_id()];
        mn.combine(v);
        mx.combine(v);
      });
    });
    std::printf("dot %.2f\n", bdot.get_host_access()[0]);
  }
  std::printf("min %.2f max %.2f\n", lo, hi);
}
