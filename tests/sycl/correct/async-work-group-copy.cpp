// Moves tiles to and from local memory by async_work_group_copy, contiguous and strided.
#include <sycl/sycl.hpp>
#include <iostream>
#include <numeric>
#include <vector>
using namespace sycl;

int main() {
  constexpr size_t side = 16;
  constexpr auto yes = access::decorated::yes;
  std::vector<int> in(side * side), out(side * side);
  std::iota(in.begin(), in.end(), 0);
  {
    queue q;
    buffer bin{in}, bout{out};
    q.submit([&](handler &h) {
      accessor src{bin, h, read_write};
      accessor dst{bout, h, write_only, no_init};
      local_accessor<int> row{side, h}, column{side, h}, mixed{side, h};
      h.parallel_for(nd_range<1>{side * side, side}, [=](nd_item<1> it) {
        size_t g = it.get_group(0), l = it.get_local_id(0);
        auto from = src.get_multi_ptr<yes>();
        device_event r = it.async_work_group_copy(row.get_multi_ptr<yes>(), from + g * side, side);
        device_event c =
            it.async_work_group_copy(column.get_multi_ptr<yes>(), from + g, side, side);
        it.wait_for(r, c);
        mixed[l] = 1000 * row[side - 1 - l] + column[l];
        group_barrier(it.get_group());
        auto to = dst.get_multi_ptr<yes>() + g * side;
        it.wait_for(it.async_work_group_copy(to, mixed.get_multi_ptr<yes>(), side));
      });
    });
  }
  for (size_t g = 0; g < side; g += 5)
    std::cout << "row " << g << ": " << out[g * side] << " " << out[g * side + side - 1] << "\n";
}
