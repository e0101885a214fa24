// Calls sycl:: and std:: maths, some with pointer results, and computes in half precision.
#include <sycl/sycl.hpp>
#include <cmath>
#include <cstdio>

template <typename T> void halves(sycl::queue &q, float *out) {
  T *tmp = sycl::malloc_device<T>(16, q);
  auto e = q.parallel_for(16, [=](sycl::id<1> i) { tmp[i] = T(float(i[0])) * T(0.25f); });
  q.parallel_for(sycl::range<1>(16), e, [=](sycl::id<1> i) {
    out[i] = float(sycl::fma(tmp[i], tmp[i], T(1.0f)));
  }).wait();
  sycl::free(tmp, q);
}

int main() {
  sycl::queue q;
  float *r = sycl::malloc_shared<float>(24, q);
  q.parallel_for(4, [=](sycl::id<1> i) {
    using sycl::access::address_space, sycl::access::decorated;
    float x = 0.75f + i[0], whole;
    float *o = r + 6 * i[0];
    o[0] = sycl::sqrt(x) + sycl::exp(-x);
    o[1] = std::sin(x) * std::log(x + 1.0f);
    o[2] = sycl::clamp(sycl::pow(x, 2.0f), 1.0f, 10.0f);
    o[3] = sycl::modf(
        x, sycl::address_space_cast<address_space::private_space, decorated::no>(&whole));
    o[4] = whole + std::fabs(-x);
    o[5] = sycl::popcount(unsigned(i[0] * 21)) + sycl::abs(int(i[0]) - 2);
  }).wait();
  for (int i = 0; i < 24; i++) std::printf("%.2f%c", r[i], i % 6 == 5 ? '\n' : ' ');

  // Every value here is exact in half, so floats give the same on a device without it.
  if (q.get_device().has(sycl::aspect::fp16))
    halves<sycl::half>(q, r);
  else
    halves<float>(q, r);
  std::printf("%.4f %.4f %.4f\n", r[1], r[6], r[15]);
  sycl::free(r, q);
}
