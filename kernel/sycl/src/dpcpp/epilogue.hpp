#line 1 "clbook-epilogue"
// A program that ends without waiting usually loses its sycl::stream output. So the linker sends the
// queue's constructors and main through here, and every queue is waited for when main returns.
#ifndef __SYCL_DEVICE_ONLY__
#include <cstdio>
#include <mutex>
#include <vector>
#ifdef __LIBSYCL_MAJOR_VERSION
static std::mutex clbook_lock;
static std::vector<::sycl::queue> clbook_queues;
static void clbook_keep(::sycl::queue *clbook_queue) {
    std::lock_guard<std::mutex> clbook_guard(clbook_lock);
    clbook_queues.push_back(*clbook_queue);
}
// Every parameter is a reference, and so a pointer in a register; spare ones do no harm.
#define CLBOOK_VARIANT(symbol)                                                                     \
    extern "C" __attribute__((weak)) void __real_##symbol(void *, void *, void *, void *, void *); \
    extern "C" void __wrap_##symbol(::sycl::queue *clbook_q, void *clbook_a, void *clbook_b,       \
                                    void *clbook_c, void *clbook_d) {                              \
        __real_##symbol(clbook_q, clbook_a, clbook_b, clbook_c, clbook_d);                         \
        clbook_keep(clbook_q);                                                                     \
    }
#define CLBOOK_WRAP(rest, what) \
    CLBOOK_VARIANT(_ZN4sycl3_V15queueC1##rest) CLBOOK_VARIANT(_ZN4sycl3_V15queueC2##rest)
CLBOOK_WRAP(ERKNS0_6deviceERKSt8functionIFvNS0_14exception_listEEERKNS0_13property_listE, "device, handler")
CLBOOK_WRAP(ERKNS0_7contextERKNS0_6deviceERKNS0_13property_listE, "context, device")
CLBOOK_WRAP(ERKNS0_7contextERKNS0_6deviceERKSt8functionIFvNS0_14exception_listEEERKNS0_13property_listE, "with a handler")
CLBOOK_WRAP(ERKNS0_7contextERKNS0_15device_selectorERKNS0_13property_listE, "context, selector")
CLBOOK_WRAP(ERKNS0_7contextERKNS0_15device_selectorERKSt8functionIFvNS0_14exception_listEEERKNS0_13property_listE, "with a handler")
#endif

extern "C" int __real_main(int, char **, char **);
extern "C" int __wrap_main(int clbook_count, char **clbook_arguments, char **clbook_environment) {
    // Output then reaches the cell as it is printed, and survives a crash.
    std::setvbuf(stdout, nullptr, _IONBF, 0);
    int clbook_status = __real_main(clbook_count, clbook_arguments, clbook_environment);
#ifdef __LIBSYCL_MAJOR_VERSION
    for (auto &clbook_queue : clbook_queues) clbook_queue.wait();
    clbook_queues.clear();
#endif
    return clbook_status;
}
#endif
