// Walks and reverses linked lists in USM whose nodes are reached only through other nodes.
#include <sycl/sycl.hpp>
#include <iostream>

struct Node {
  int value;
  Node *next;
};

int main() {
  constexpr int lists = 4;
  sycl::queue q;
  Node **heads = sycl::malloc_shared<Node *>(lists, q);
  int *sums = sycl::malloc_shared<int>(lists, q);
  for (int l = 0; l < lists; l++) {
    heads[l] = nullptr;
    for (int k = 1; k <= 2 * l; k++)
      heads[l] = new (sycl::malloc_shared<Node>(1, q)) Node{10 * l + k, heads[l]};
  }

  auto reversed = q.parallel_for(lists, [=](sycl::id<1> l) {
    Node *previous = nullptr;
    for (Node *at = heads[l]; at;) {
      Node *next = at->next;
      at->next = previous;
      previous = at;
      at = next;
    }
    heads[l] = previous;
  });
  q.parallel_for(sycl::range<1>(lists), reversed, [=](sycl::id<1> l) {
    sums[l] = 0;
    for (const Node *at = heads[l]; at != nullptr; at = at->next) sums[l] += at->value;
  }).wait();

  for (int l = 0; l < lists; l++) {
    std::cout << "sum " << sums[l] << ":";
    while (Node *at = heads[l]) {
      std::cout << " " << at->value;
      heads[l] = at->next;
      sycl::free(at, q);
    }
    std::cout << "\n";
  }
  sycl::free(heads, q);
  sycl::free(sums, q);
}
