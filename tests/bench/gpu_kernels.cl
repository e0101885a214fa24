// What bench_gpu.py times.

kernel void copy(global const float4 *in, global float4 *out) {
    size_t i = get_global_id(0);
    out[i] = in[i];
}

// Eight chains, so that no multiply-add waits for the one before: 2 * 8 * 4096 flops.
kernel void multiply_add(global const float *in, global float *out) {
    size_t i = get_global_id(0);
    float step = in[i];
    float8 x = step + (float8)(0, 1, 2, 3, 4, 5, 6, 7);
#pragma unroll 64
    for (int k = 0; k < 4096; k++) x = fma(x, 0.5f, step);
    out[i] = dot(x.lo, x.hi);
}

kernel void naive(global const float *in, global float *out) {
    int x = get_global_id(0), y = get_global_id(1), n = get_global_size(0);
    out[x * n + y] = in[y * n + x];
}

kernel void tiled(global const float *in, global float *out) {
    local float tile[32][32];
    int x = get_global_id(0), y = get_global_id(1), n = get_global_size(0);
    int tx = get_local_id(0), ty = get_local_id(1);
    tile[ty][tx] = in[y * n + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(get_group_id(0) * 32 + ty) * n + get_group_id(1) * 32 + tx] = tile[tx][ty];
}

kernel void padded(global const float *in, global float *out) {
    local float tile[32][33];
    int x = get_global_id(0), y = get_global_id(1), n = get_global_size(0);
    int tx = get_local_id(0), ty = get_local_id(1);
    tile[ty][tx] = in[y * n + x];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(get_group_id(0) * 32 + ty) * n + get_group_id(1) * 32 + tx] = tile[tx][ty];
}
