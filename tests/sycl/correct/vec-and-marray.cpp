// Loads, swizzles, converts and stores vecs, and does arithmetic on float3 and marray.
#include <sycl/sycl.hpp>
#include <cstdio>
#include <vector>
using namespace sycl;

int main() {
  std::vector<float> in(64);
  for (int i = 0; i < 64; i++) in[i] = i * 0.75f;
  queue q;
  buffer<float> src(in.data(), range<1>(64));
  buffer<int> dst{range<1>(64)};
  buffer<float3> normals{range<1>(8)};
  buffer<marray<int, 5>> arrays{range<1>(8)};
  q.submit([&](handler &h) {
    accessor a(src, h, read_only);
    accessor b(dst, h, write_only, no_init);
    h.parallel_for(range<1>(16), [=](id<1> i) {
      float4 v;
      v.load(i[0], a.get_multi_ptr<access::decorated::no>());
      float4 w = v.swizzle<3, 2, 1, 0>();
      w.lo() = float2(v.hi()) * 2.0f;
      w.w() += 100.0f;
      int4 whole = w.convert<int, rounding_mode::rtz>();
      whole.store(i[0], b.get_multi_ptr<access::decorated::no>());
    });
  });
  q.submit([&](handler &h) {
    accessor n(normals, h, write_only, no_init);
    accessor m(arrays, h, write_only, no_init);
    h.parallel_for(range<1>(8), [=](id<1> i) {
      n[i] = cross(float3(1.0f, 2.0f, float(i[0])), float3(4.0f, 1.0f, 2.0f));
      marray<int, 5> steps{1, 2, 3, 4, 5};
      m[i] = steps * int(i[0]) + marray<int, 5>(10);
    });
  });
  host_accessor b(dst, read_only);
  host_accessor n(normals, read_only);
  host_accessor m(arrays, read_only);
  std::printf("%d %d %d %d\n", b[60], b[61], b[62], b[63]);
  std::printf("%.1f %.1f %.1f\n", n[7].x(), n[7].y(), n[7].z());
  std::printf("%d %d %d\n", m[3][0], m[3][2], m[7][4]);
}
