// Sums rows by an xor butterfly in sub-groups of a required size, where the device has it.
#include <sycl/sycl.hpp>
#include <algorithm>
#include <iostream>

struct Butterfly {
  const int *in;
  int *out;
  [[sycl::reqd_sub_group_size(8)]] void operator()(sycl::nd_item<1> it) const {
    auto sg = it.get_sub_group();
    size_t row = it.get_group(0) * sg.get_group_linear_range() + sg.get_group_linear_id();
    int x = in[row * 8 + sg.get_local_linear_id()];
    for (unsigned mask = 4; mask > 0; mask /= 2) x += sycl::permute_group_by_xor(sg, x, mask);
    if (sg.leader()) out[row] = x;
  }
};

int main() {
  constexpr size_t rows = 8;
  sycl::queue q;
  int *in = sycl::malloc_shared<int>(rows * 8, q);
  int *out = sycl::malloc_shared<int>(rows, q);
  for (size_t i = 0; i < rows * 8; i++) in[i] = i * i % 23;

  auto sizes = q.get_device().get_info<sycl::info::device::sub_group_sizes>();
  if (std::find(sizes.begin(), sizes.end(), 8) != sizes.end()) {
    q.parallel_for(sycl::nd_range<1>(rows * 8, 32), Butterfly{in, out});
  } else {
    q.parallel_for(rows, [=](sycl::id<1> r) {
      int sum = 0;
      for (size_t k = 0; k < 8; k++) sum += in[r[0] * 8 + k];
      out[r] = sum;
    });
  }
  q.wait();
  for (size_t r = 0; r < rows; r++) std::cout << "row " << r << ": " << out[r] << "\n";
  sycl::free(in, q);
  sycl::free(out, q);
}
