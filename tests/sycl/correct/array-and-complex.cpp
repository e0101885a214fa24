// Uses captured and private std::arrays, a constant table and std::complex in kernels.
#include <sycl/sycl.hpp>
#include <array>
#include <complex>
#include <iostream>
#include <vector>

using Complex = std::complex<float>;
static constexpr int shuffle[5] = {3, 0, 4, 1, 2};

int main() {
  const std::array<float, 4> coefficients{2.0f, -1.0f, 0.5f, 3.0f};
  std::vector<Complex> z;
  for (int i = 0; i < 6; i++) z.emplace_back(0.5f * i + 1.0f, 2.5f - i);
  std::vector<std::array<int, 5>> hands(3);
  {
    sycl::queue q;
    sycl::buffer points(z);
    sycl::buffer sorted(hands);
    q.submit([&](sycl::handler &h) {
      sycl::accessor p(points, h);
      h.parallel_for(z.size(), [=](sycl::id<1> i) {
        Complex value(0.0f, 0.0f);
        for (float c : coefficients) value = value * p[i] + c;
        p[i] = std::conj(value);
      });
    });
    q.submit([&](sycl::handler &h) {
      sycl::accessor s(sorted, h, sycl::write_only, sycl::no_init);
      h.parallel_for(hands.size(), [=](sycl::id<1> i) {
        std::array<int, 5> a;
        for (int k = 0; k < 5; k++) a[shuffle[k]] = (k + 2) * (i[0] + 5) % 17;
        for (size_t k = 1; k < a.size(); k++)
          for (size_t j = k; j > 0 && a[j] < a[j - 1]; j--) std::swap(a[j], a[j - 1]);
        s[i] = a;
      });
    });
  }
  for (Complex v : z) std::cout << v << "\n";
  for (const auto &hand : hands)
    for (int k = 0; k < 5; k++) std::cout << hand[k] << (k == 4 ? '\n' : ' ');
}
