// Alternates scoped host accessors with kernels, and writes a buffer back by set_final_data.
#include <sycl/sycl.hpp>
#include <iostream>
#include <vector>

template <typename In, typename Out> class Difference {
  In in;
  Out out;

public:
  Difference(In in, Out out) : in(in), out(out) {}
  void operator()(sycl::id<1> i) const { out[i] = in[i + 1] - in[i]; }
};

int main() {
  sycl::queue q;
  std::vector<long> result(19);
  {
    sycl::buffer<long> values{sycl::range<1>{20}}, steps{sycl::range<1>{19}};
    steps.set_final_data(result.data());
    {
      sycl::host_accessor v{values, sycl::write_only, sycl::no_init};
      for (int i = 0; i < 20; i++) v[i] = i * i * i;
    }
    for (int round = 0; round < 3; round++) {
      q.submit([&](sycl::handler &h) {
        sycl::accessor in{values, h, sycl::read_only};
        sycl::accessor out{steps, h, sycl::write_only, sycl::no_init};
        h.parallel_for(steps.get_range(), Difference{in, out});
      });
      auto s = steps.get_host_access(sycl::read_only);
      auto v = values.get_host_access();
      std::cout << "round " << round << ": " << s[0] << " " << s[18] << "\n";
      for (int i = 0; i < 19; i++) v[i] += s[i];
    }
  }
  std::cout << "written back: " << result[0] << " " << result[9] << " " << result[18] << "\n";
}
