// Uses parallel_for_work_group with group-scope variables, private_memory and implicit barriers.
#include <sycl/sycl.hpp>
#include <iostream>
#include <numeric>
#include <vector>
using namespace sycl;

int main() {
  constexpr size_t groups = 4, size = 16;
  std::vector<int> data(groups * size), sums(groups);
  std::iota(data.begin(), data.end(), 1);
  {
    queue q;
    buffer bd{data}, bs{sums};
    q.submit([&](handler &h) {
      accessor d{bd, h};
      accessor s{bs, h, write_only, no_init};
      h.parallel_for_work_group<class Mirror>(range{groups}, range{size}, [=](group<1> g) {
        int tile[size];
        private_memory<int> mine(g);
        g.parallel_for_work_item([&](h_item<1> it) {
          mine(it) = d[it.get_global_id()];
          tile[it.get_local_id(0)] = mine(it) * 2;
        });
        int total = 0;
        for (size_t i = 0; i < size; i++) total += tile[i];
        s[g.get_group_id(0)] = total;
        g.parallel_for_work_item([&](h_item<1> it) {
          d[it.get_global_id()] = total + tile[size - 1 - it.get_local_id(0)] - mine(it);
        });
      });
    });
  }
  for (size_t g = 0; g < groups; g++)
    std::cout << sums[g] << ": " << data[g * size] << " to " << data[g * size + size - 1] << "\n";
}
