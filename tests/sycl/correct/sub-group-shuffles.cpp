// Shifts, selects and reduces in sub-groups, with results that hold for any sub-group size.
#include <sycl/sycl.hpp>
#include <iostream>
#include <numeric>

int main() {
  constexpr int n = 128;
  sycl::queue q;
  int *agreed = sycl::malloc_shared<int>(n, q);
  int *partial = sycl::malloc_shared<int>(n, q);
  q.parallel_for(sycl::nd_range<1>(n, 64), [=](sycl::nd_item<1> it) {
    sycl::sub_group sg = it.get_sub_group();
    int lane = sg.get_local_linear_id(), size = sg.get_local_linear_range();
    int x = lane * 3;
    int next = sycl::shift_group_left(sg, x, 1);
    int previous = sycl::shift_group_right(sg, x, 1);
    int mirror = sycl::select_from_group(sg, x, size - 1 - lane);
    int before = sycl::exclusive_scan_over_group(sg, 1, sycl::plus<>());
    // A value shifted in from beyond the sub-group is unspecified, and is not used.
    int ok = 0;
    ok += lane == size - 1 || next == x + 3;
    ok += lane == 0 || previous == x - 3;
    ok += mirror + x == 3 * (size - 1);
    ok += before == lane;
    int i = it.get_global_id(0);
    agreed[i] = ok;
    int sum = sycl::reduce_over_group(sg, i * i, sycl::plus<>());
    partial[i] = sg.leader() ? sum : 0;
  }).wait();
  std::cout << "checks passed: " << std::accumulate(agreed, agreed + n, 0) << " of 512\n";
  std::cout << "sum of squares: " << std::accumulate(partial, partial + n, 0) << "\n";
  sycl::free(agreed, q);
  sycl::free(partial, q);
}
