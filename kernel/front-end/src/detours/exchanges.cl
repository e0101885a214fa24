// llvm-spirv 14 and 15 crash on a compare-and-exchange of floats, so each is made one of integers.
// With no lines of their own, these functions leave a mistake at the line that calls them.
#if __OPENCL_C_VERSION__ >= 200
#define CLBOOK_IN(T, BITS, SHARED, OWN) \
    static bool __attribute__((overloadable, nodebug)) \
    clbook_exchange(volatile SHARED atomic_##T *object, OWN T *expected, T desired) { \
        return atomic_compare_exchange_strong( \
            (volatile SHARED atomic_##BITS *)object, (OWN BITS *)expected, as_##BITS(desired)); \
    }
#ifdef __opencl_c_generic_address_space
#define CLBOOK_FOR(T, BITS) CLBOOK_IN(T, BITS, generic, generic)
#else
#define CLBOOK_FROM(T, BITS, OWN) CLBOOK_IN(T, BITS, global, OWN) CLBOOK_IN(T, BITS, local, OWN)
#define CLBOOK_FOR(T, BITS) \
    CLBOOK_FROM(T, BITS, private) CLBOOK_FROM(T, BITS, local) CLBOOK_FROM(T, BITS, global)
#endif
CLBOOK_FOR(int, int)
CLBOOK_FOR(uint, uint)
CLBOOK_FOR(long, long)
CLBOOK_FOR(ulong, ulong)
CLBOOK_FOR(float, int)
#ifdef cl_khr_fp64
CLBOOK_FOR(double, long)
#endif
#define atomic_compare_exchange_strong(a, b, c) clbook_exchange(a, b, c)
#define atomic_compare_exchange_weak(a, b, c) clbook_exchange(a, b, c)
#define atomic_compare_exchange_strong_explicit(a, b, c, ...) clbook_exchange(a, b, c)
#define atomic_compare_exchange_weak_explicit(a, b, c, ...) clbook_exchange(a, b, c)
#endif
