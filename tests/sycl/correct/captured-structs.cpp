// Captures a struct of USM pointers, and one whose host and null pointers are never followed.
#include <sycl/sycl.hpp>
#include <iostream>
#include <vector>

struct Sparse {
  int *starts, *columns, *values;
  int row_times(size_t r, const int *x) const {
    int sum = 0;
    for (int k = starts[r]; k < starts[r + 1]; k++) sum += values[k] * x[columns[k]];
    return sum;
  }
};
struct Mirrored {
  const char *label;
  int *host, *device, *bias;
};

template <typename T> T *upload(sycl::queue &q, const std::vector<T> &v) {
  T *p = sycl::malloc_device<T>(v.size(), q);
  q.copy(v.data(), p, v.size()).wait();
  return p;
}

int main() {
  sycl::queue q;
  Sparse m{upload<int>(q, {0, 2, 3, 3, 6}), upload<int>(q, {0, 3, 1, 0, 2, 3}),
           upload<int>(q, {5, -1, 4, 2, 7, 1})};
  int *x = upload<int>(q, {1, 2, 3, 4});
  std::vector<int> result(4);
  Mirrored y{"product", result.data(), sycl::malloc_device<int>(4, q), nullptr};
  q.parallel_for(4, [=](sycl::id<1> r) {
    y.device[r] = m.row_times(r, x) + (y.bias ? y.bias[r] : 0);
  }).wait();

  // The same struct of pointers again, this time itself in device memory.
  Sparse *stored = upload<Sparse>(q, {m});
  q.parallel_for(4, [=](sycl::id<1> r) { x[r] = stored->row_times(r, y.device); }).wait();
  for (int *from : {y.device, x}) {
    q.copy(from, y.host, 4).wait();
    std::cout << y.label;
    for (int v : result) std::cout << " " << v;
    std::cout << "\n";
  }
  for (int *p : {m.starts, m.columns, m.values, x, y.device}) sycl::free(p, q);
  sycl::free(stored, q);
}
