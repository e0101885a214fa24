// Prints ids, ranges, items and vectors from one chosen work-item of each launch.
#include <sycl/sycl.hpp>
using namespace sycl;

int main() {
  queue q;
  q.submit([&](handler &cgh) {
    stream os{2048, 512, cgh};
    cgh.parallel_for(range{3, 4}, [=](item<2> it) {
      if (it.get_linear_id() == 6) {
        os << it.get_id() << " of " << it.get_range() << endl;
        os << it << endl;
      }
    });
  });
  q.wait();
  q.submit([&](handler &cgh) {
    stream os{2048, 512, cgh};
    cgh.parallel_for(nd_range<1>{32, 8}, [=](nd_item<1> it) {
      if (it.get_global_id(0) != 21) return;
      int g = it.get_group(0), l = it.get_local_id(0);
      os << it.get_global_id() << ' ' << it.get_local_id() << endl;
      os << int4{g, l, g + l, g * l} << endl;
      os << float2{0.5f, 1.25f} * float(g) << '\n' << flush;
    });
  });
  q.wait();
}
