// Multiplies matrices by tiles in 2-D local accessors, padding the ragged edges with zeros.
#include <sycl/sycl.hpp>
#include <iostream>
#include <vector>
using namespace sycl;

template <typename T, int Tile> class Product;

template <typename T, int Tile>
void multiply(queue &q, buffer<T, 2> &A, buffer<T, 2> &B, buffer<T, 2> &C) {
  const size_t m = A.get_range()[0], k = A.get_range()[1], n = B.get_range()[1];
  auto up = [](size_t x) { return (x + Tile - 1) / Tile * Tile; };
  q.submit([&](handler &h) {
    accessor a(A, h, read_only);
    accessor b(B, h, read_only);
    accessor c(C, h, write_only, no_init);
    local_accessor<T, 2> ta(range<2>(Tile, Tile), h), tb(range<2>(Tile, Tile), h);
    nd_range<2> launch(range<2>(up(m), up(n)), range<2>(Tile, Tile));
    h.parallel_for<Product<T, Tile>>(launch, [=](nd_item<2> it) {
      size_t row = it.get_global_id(0), col = it.get_global_id(1);
      size_t y = it.get_local_id(0), x = it.get_local_id(1);
      T sum = 0;
      for (size_t t = 0; t < k; t += Tile) {
        ta[y][x] = row < m && t + x < k ? a[row][t + x] : T(0);
        tb[y][x] = t + y < k && col < n ? b[t + y][col] : T(0);
        it.barrier(access::fence_space::local_space);
        for (int j = 0; j < Tile; j++) sum += ta[y][j] * tb[j][x];
        it.barrier(access::fence_space::local_space);
      }
      if (row < m && col < n) c[row][col] = sum;
    });
  });
}

int main() {
  const size_t m = 20, k = 19, n = 13;
  std::vector<float> a(m * k), b(k * n), c(m * n);
  for (size_t i = 0; i < a.size(); i++) a[i] = i % 7;
  for (size_t i = 0; i < b.size(); i++) b[i] = i % 5 - 1.0f;
  {
    queue q;
    buffer<float, 2> A(a.data(), {m, k}), B(b.data(), {k, n}), C(c.data(), {m, n});
    multiply<float, 8>(q, A, B, C);
  }
  float total = 0;
  for (float v : c) total += v;
  std::cout << "corners " << c.front() << " " << c.back() << ", total " << total << "\n";
}
