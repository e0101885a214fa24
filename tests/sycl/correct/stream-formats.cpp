// Prints integers, floats, doubles, hex and padded fields through sycl::stream.
#include <sycl/sycl.hpp>

int main() {
  sycl::queue q;
  q.submit([&](sycl::handler &h) {
    sycl::stream out(1024, 128, h);
    h.single_task<class Formats>([=] {
      out << "int " << -42 << " unsigned " << 4000000000u << sycl::endl;
      out << "long " << (1LL << 40) << " char " << 'x' << sycl::endl;
      out << "float " << 1.5f << ' ' << -0.25f << sycl::endl;
      out << sycl::hex << 255 << ' ' << sycl::showbase << 4096 << sycl::endl;
      out << sycl::noshowbase << sycl::oct << 64 << sycl::dec << sycl::endl;
      for (int i = 1; i <= 3; i++)
        out << sycl::setw(4) << i << sycl::setw(8) << i * i * 111 << sycl::endl;
    });
  }).wait();

  // Doubles are optional; a device without them prints the same value as a float.
  const bool doubles = q.get_device().has(sycl::aspect::fp64);
  q.submit([&](sycl::handler &h) {
    sycl::stream out(256, 64, h);
    if (doubles)
      h.single_task([=] { out << "eleven quarters " << 11.0 / 4.0 << sycl::endl; });
    else
      h.single_task([=] { out << "eleven quarters " << 11.0f / 4.0f << sycl::endl; });
  });
  q.wait();
}
