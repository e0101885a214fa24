// As much of OpenCL C as the cases of gpu-counts.json use, for nvcc.

#include <numeric>
#include <vector>

typedef unsigned char uchar;

template <class T> T *zeros(size_t length) {
    T *buffer;
    cudaMalloc(&buffer, length * sizeof(T));
    cudaMemset(buffer, 0, length * sizeof(T));
    return buffer;
}

template <class T> T *iota(size_t length) {
    std::vector<T> values(length);
    std::iota(values.begin(), values.end(), 0);
    T *buffer = zeros<T>(length);
    cudaMemcpy(buffer, values.data(), length * sizeof(T), cudaMemcpyHostToDevice);
    return buffer;
}

dim3 groups(dim3 items, dim3 group) {
    return dim3(items.x / group.x, items.y / group.y, items.z / group.z);
}

#define ALONG(sizes, d) ((size_t)((d) == 0 ? sizes.x : (d) == 1 ? sizes.y : sizes.z))
#define get_local_id(d) ALONG(threadIdx, d)
#define get_local_size(d) ALONG(blockDim, d)
#define get_group_id(d) ALONG(blockIdx, d)
#define get_num_groups(d) ALONG(gridDim, d)
#define get_global_id(d) (get_group_id(d) * get_local_size(d) + get_local_id(d))
#define get_global_size(d) (get_num_groups(d) * get_local_size(d))
#define barrier(fence) __syncthreads()
#define atomic_add atomicAdd
#define atomic_inc(pointer) atomicAdd(pointer, 1)

// CUDA has no such type.
struct __align__(32) float8 {
    float4 lo, hi;
};

// An unrolled loop's accesses are merged, and are no longer those of the source.
#define for _Pragma("unroll 1") for
#define while _Pragma("unroll 1") while
