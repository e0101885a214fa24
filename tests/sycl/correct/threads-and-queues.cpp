// Submits from several threads to queues of one context, and passes events between queues.
#include <sycl/sycl.hpp>
#include <iostream>
#include <thread>
#include <vector>

int main() {
  constexpr int workers = 4, n = 100;
  sycl::device dev;
  sycl::context ctx(dev);
  sycl::queue common(ctx, dev);
  int *all = sycl::malloc_device<int>(workers * n, dev, ctx);
  std::vector<sycl::event> done(workers);
  std::vector<int> lasts(workers);

  std::vector<std::thread> threads;
  for (int t = 0; t < workers; t++)
    threads.emplace_back([&, t] {
      sycl::queue own(ctx, dev, sycl::property::queue::in_order{});
      int *tmp = sycl::malloc_device<int>(n, own), *mine = all + t * n;
      own.parallel_for(n, [=](sycl::id<1> i) { tmp[i] = (t + 1) * i[0]; });
      own.copy(tmp, mine, n);
      own.copy(tmp + n - 1, &lasts[t], 1);
      own.wait();
      sycl::free(tmp, own);
      done[t] = common.parallel_for(n, [=](sycl::id<1> i) { mine[i] += t; });
    });
  for (auto &thread : threads) thread.join();

  sycl::queue other(ctx, dev);
  int *sums = sycl::malloc_host<int>(workers, ctx);
  other.parallel_for(sycl::range<1>(workers), done, [=](sycl::id<1> t) {
    int sum = 0;
    for (int i = 0; i < n; i++) sum += all[t[0] * n + i];
    sums[t] = sum;
  }).wait();
  for (int t = 0; t < workers; t++)
    std::cout << "thread " << t << ": last " << lasts[t] << ", sum " << sums[t] << "\n";
  sycl::free(all, ctx);
  sycl::free(sums, ctx);
}
