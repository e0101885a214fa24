// Gives each work-group a row for joint_reduce, the joint scans and joint_any_of.
#include <sycl/sycl.hpp>
#include <iostream>
using namespace sycl;

int main() {
  const int rows = 4, cols = 50;
  queue q;
  int *in = malloc_shared<int>(rows * cols, q);
  int *inc = malloc_shared<int>(rows * cols, q);
  int *exc = malloc_shared<int>(rows * cols, q);
  int *sums = malloc_shared<int>(rows, q);
  bool *big = malloc_shared<bool>(rows, q);
  for (int i = 0; i < rows * cols; i++) in[i] = i % 9 + i / cols;

  q.parallel_for(nd_range<1>(rows * 16, 16), [=](nd_item<1> it) {
    group<1> g = it.get_group();
    size_t r = g.get_group_id(0);
    int *first = in + r * cols, *last = first + cols;
    int sum = joint_reduce(g, first, last, 0, plus<>());
    bool found = joint_any_of(g, first, last, [](int v) { return v > 9; });
    joint_inclusive_scan(g, first, last, inc + r * cols, plus<>());
    joint_exclusive_scan(g, first, last, exc + r * cols, 0, plus<>());
    if (g.leader()) {
      sums[r] = sum;
      big[r] = found;
    }
  });
  q.wait();

  for (int r = 0; r < rows; r++)
    std::cout << "row " << r << ": sum " << sums[r] << ", above nine " << big[r] << ", scans "
              << inc[r * cols + 20] << " " << exc[r * cols + 49] << "\n";
  for (void *p : std::initializer_list<void *>{in, inc, exc, sums, big}) free(p, q);
}
