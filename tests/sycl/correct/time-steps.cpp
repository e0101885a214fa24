// Diffuses heat for 100 launches with swapped pointers, in a class that owns its USM.
#include <sycl/sycl.hpp>
#include <cstdio>
#include <utility>
#include <vector>

class Rod {
  sycl::queue q;
  size_t n;
  float *now, *next;
  sycl::event last;

public:
  explicit Rod(size_t n)
      : n(n), now(sycl::malloc_device<float>(n, q)), next(sycl::malloc_device<float>(n, q)) {
    last = q.parallel_for(n, [p = now](sycl::id<1> i) { p[i] = i[0] == 0 ? 100.0f : 0.0f; });
  }
  Rod(const Rod &) = delete;
  Rod &operator=(const Rod &) = delete;
  ~Rod() {
    q.wait();
    sycl::free(now, q);
    sycl::free(next, q);
  }
  void step() {
    last = q.parallel_for(sycl::range<1>(n), last, [u = now, v = next, n = n](sycl::id<1> id) {
      size_t i = id[0];
      v[i] = i == 0 || i == n - 1 ? u[i] : u[i] + 0.25f * (u[i - 1] - 2.0f * u[i] + u[i + 1]);
    });
    std::swap(now, next);
  }
  std::vector<float> read() {
    std::vector<float> t(n);
    q.copy(now, t.data(), n, last).wait();
    return t;
  }
};

int main() {
  Rod rod(48);
  for (int s = 1; s <= 100; s++) {
    rod.step();
    if (s % 25 != 0) continue;
    auto t = rod.read();
    std::printf("step %3d: %.1f %.1f %.1f\n", s, t[1], t[4], t[8]);
  }
}
