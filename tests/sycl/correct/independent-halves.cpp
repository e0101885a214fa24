// Runs unordered copies and kernels on disjoint parts of one allocation, by interior pointers.
#include <sycl/sycl.hpp>
#include <iostream>
#include <numeric>
#include <vector>

struct Scale {
  int *first;
  const int *factor;
  size_t stride;
  void operator()(sycl::id<1> i) const { first[i[0] * stride] *= *factor; }
};

int main() {
  constexpr size_t half = 250;
  sycl::queue q;
  std::vector<int> v(2 * half);
  std::iota(v.begin(), v.end(), 1);
  int *d = sycl::malloc_device<int>(2 * half, q);
  int *three = sycl::malloc_device<int>(1, q);
  q.fill(three, 3, 1).wait();

  for (size_t at : {size_t(0), half}) {
    auto up = q.memcpy(d + at, &v[at], half * sizeof(int));
    auto run = q.parallel_for(sycl::range<1>(half), up, Scale{d + at, three, 1});
    q.memcpy(&v[at], d + at, half * sizeof(int), run);
  }
  q.wait();
  std::cout << v[0] << " " << v[half - 1] << " " << v[half] << " " << v.back() << "\n";

  // The even elements, and the odd ones counted back from one past the end.
  int *end = d + 2 * half;
  q.parallel_for(sycl::range<1>(half), Scale{d, three, 2});
  q.parallel_for(half, [=](sycl::id<1> i) { end[-1 - 2 * int(i[0])] -= *three; });
  q.wait();
  q.copy(d, v.data(), v.size()).wait();
  std::cout << v[0] << " " << v[1] << " " << std::accumulate(v.begin(), v.end(), 0) << "\n";
  sycl::free(d, q);
  sycl::free(three, q);
}
