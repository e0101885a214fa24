// Copies whole structs whose padding is never set, through device, local and private memory.
#include <sycl/sycl.hpp>
#include <cstdint>
#include <cstdio>

struct Record {
  char tag;
  std::int64_t key;
  short count;
  float weight;
  bool odd;
};

static Record make(int i) {
  Record r;
  r.tag = 'a' + i % 26;
  r.key = std::int64_t(i) << 33;
  r.count = i * 3;
  r.weight = i * 0.5f;
  r.odd = i % 2;
  return r;
}

int main() {
  constexpr int n = 32;
  sycl::queue q{sycl::property::queue::in_order{}};
  Record *a = sycl::malloc_device<Record>(n, q), *b = sycl::malloc_device<Record>(n, q);
  Record host[n];
  const Record special = make(99);
  q.parallel_for(n, [=](sycl::id<1> i) { a[i] = i[0] == 7 ? special : make(i[0]); });
  q.memcpy(b, a, n * sizeof(Record));
  q.submit([&](sycl::handler &h) {
    sycl::local_accessor<Record, 1> tile(8, h);
    h.parallel_for(sycl::nd_range<1>(n, 8), [=](sycl::nd_item<1> it) {
      size_t l = it.get_local_id(0);
      tile[l] = b[it.get_global_id(0)];
      sycl::group_barrier(it.get_group());
      Record r = tile[7 - l];
      r.count += r.odd;
      a[it.get_global_id(0)] = r;
    });
  });
  q.copy(a, host, n).wait();
  for (int i = 0; i < n; i += 9)
    std::printf("%c %lld %d %.1f %d\n", host[i].tag, static_cast<long long>(host[i].key),
                host[i].count, host[i].weight, host[i].odd);
  sycl::free(a, q);
  sycl::free(b, q);
}
