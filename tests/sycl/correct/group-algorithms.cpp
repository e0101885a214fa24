// Calls reduce, both scans, the votes and broadcast over work-groups.
#include <sycl/sycl.hpp>
#include <cstdio>

struct Row {
  int sum, inclusive, exclusive, third, any, all, none;
};

int main() {
  constexpr size_t n = 96, wg = 32;
  sycl::queue q;
  Row *rows = sycl::malloc_shared<Row>(n, q);
  q.parallel_for(sycl::nd_range<1>{n, wg}, [=](sycl::nd_item<1> it) {
    auto g = it.get_group();
    size_t i = it.get_global_linear_id();
    int x = i * 5 % 13 + g.get_group_linear_id();
    Row r;
    r.sum = sycl::reduce_over_group(g, x, sycl::plus<>());
    r.inclusive = sycl::inclusive_scan_over_group(g, x, sycl::maximum<int>());
    r.exclusive = sycl::exclusive_scan_over_group(g, x, 100, sycl::plus<>());
    r.third = sycl::group_broadcast(g, x, 3);
    r.any = sycl::any_of_group(g, x == 14);
    r.all = sycl::all_of_group(g, x, [](int v) { return v > 0; });
    r.none = sycl::none_of_group(g, x == 13);
    rows[i] = r;
  }).wait();
  for (size_t i = 1; i < n; i += 17) {
    const Row &r = rows[i];
    std::printf("%2zu: sum %d max so far %d before %d third %d votes %d%d%d\n", i, r.sum,
                r.inclusive, r.exclusive, r.third, r.any, r.all, r.none);
  }
  sycl::free(rows, q);
}
