// Fills a stream exactly, then nearly, with lines that are the same from every work-item.
#include <sycl/sycl.hpp>

static void greet(sycl::queue &q, size_t items, size_t total, size_t each) {
  q.submit([&](sycl::handler &h) {
    sycl::stream out(total, each, h);
    // Seven characters and a newline.
    h.parallel_for(sycl::range<1>(items), [=](sycl::id<1>) { out << "hello!!" << sycl::endl; });
  });
  q.wait();
}

int main() {
  sycl::queue q;
  greet(q, 4, 32, 8);
  greet(q, 3, 25, 9);

  // Each flush empties the work-item's buffer: five lines of eight characters.
  q.submit([&](sycl::handler &h) {
    sycl::stream out(40, 8, h);
    h.single_task([=] {
      for (int i = 4; i < 9; i++) out << i << "^2: " << i * i << sycl::endl;
    });
  });
  q.wait();
}
