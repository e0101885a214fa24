"""Cells that several test files run."""

HELLO = r"""%%opencl
kernel void hello() { printf("hi from %d\n", (int)get_global_id(0)); }
%launch hello() global=4
"""

HELLO_LINES = [f"hi from {i}" for i in range(4)]

ADD = """%%opencl -D SCALE=2
kernel void add(global const float *a, global const float *b, global float *c) {
    int i = get_global_id(0);
    c[i] = SCALE * a[i] + b[i];
}
%buffer float a[4] = iota
%buffer float b[4] = {10, 20, 30, 40}
%buffer float c[4]
%launch add(a, b, c) global=4 local=2
%show c
%expect c == {10, 22, 34, 46}
"""

ADD_FROM_RUST = """\
let a = cl::buffer("a", &[1.0f32, 2.0, 3.0, 4.0])?;   // `%show a` now works too
let (b, c) = (cl::get::<f32>("b")?, cl::get::<f32>("c")?);
cl::launch("add").global(4).arg(&a).arg(&b).arg(&c).run()?;
c.read()?                                              // Vec<f32>
"""

# `spin` and `wild` change data[0] first, so that a test can see the change undone.
HAZARDS = r"""%%opencl
kernel void announce() { printf("started\n"); }
kernel void spin(volatile global int *data) {
    data[0] = -1;
    while (data[0] != 0) {}
}
kernel void wild(volatile global int *data, long far) {
    data[0] = -1;
    data[far] = 1;
}
kernel void twice(global int *data) { data[get_global_id(0)] *= 2; }
%buffer int data[1000] = iota
"""

ENDLESS = "%launch announce() global=1\n%launch spin(data) global=1 check=off"

# An index so large that the address is outside any process.
FAR = 1 << 58

REDUCTION = """%%opencl
kernel void total(global const int *in, global int *out, local int *part) {
    int i = get_local_id(0);
    part[i] = in[get_global_id(0)];
    for (int reach = 4; reach > 0; reach /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i < reach) part[i] += part[i + reach];
    }
    if (i == 0) out[get_group_id(0)] = part[0];
}
%buffer int in[16] = iota
%buffer int out[2]
%trace total(in, out, local(8)) global=16 local=8"""

PRODUCTS = """%%opencl
kernel void naive(global const float *a, global const float *b, global float *c) {
    int x = get_global_id(0), y = get_global_id(1);
    float sum = 0;
    for (int k = 0; k < 4; k++) sum += a[y * 4 + k] * b[k * 4 + x];
    c[y * 4 + x] = sum;
}
kernel void tiled(global const float *a, global const float *b, global float *c) {
    local float ta[2][2], tb[2][2];
    int x = get_global_id(0), y = get_global_id(1), u = x % 2, v = y % 2;
    float sum = 0;
    for (int t = 0; t < 4; t += 2) {
        ta[v][u] = a[y * 4 + t + u];
        tb[v][u] = b[(t + v) * 4 + x];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < 2; k++) sum += ta[v][k] * tb[k][u];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[y * 4 + x] = sum;
}
%buffer float a[4][4]
%buffer float b[4][4]
%buffer float c[4][4]"""

# Kernels to trace in groups of a real size. `tiled` takes its side as `-D T=16`.
REAL_SIZES = """%%opencl
#ifndef T
#define T 4
#endif
kernel void stride(global const int *in, global int *out, int by) {
    int i = get_global_id(0);
    out[i] = in[i * by];
}
kernel void tree(global const int *in, global int *out, local int *part) {
    int i = get_local_id(0);
    part[i] = in[i];
    for (int reach = get_local_size(0) / 2; reach > 0; reach /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i < reach) part[i] += part[i + reach];
    }
    if (i == 0) out[0] = part[0];
}
kernel void tiled(global const float *a, global const float *b, global float *c) {
    local float ta[T][T], tb[T][T];
    int x = get_global_id(0), y = get_global_id(1), u = x % T, v = y % T;
    float sum = 0;
    for (int t = 0; t < 64; t += T) {
        ta[v][u] = a[y * 64 + t + u];
        tb[v][u] = b[(t + v) * 64 + x];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < T; k++) sum += ta[v][k] * tb[k][u];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    c[y * 64 + x] = sum;
}
kernel void slips(global const int *in, global int *out) {
    int i = get_global_id(0);
    out[i == 700 ? 3 : i] = in[i == 333 ? 90000000 : i];
}
kernel void noise(global int *out) {
    uint seed = get_global_id(0);
    for (int round = 0; round < 20; round++) {
        for (int k = 0; k < 20; k++) out[((seed = seed * 1664525 + 1013904223) >> 8) % 4100]++;
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}
%buffer int in[4096]
%buffer int out[4096]
%buffer float a[64][64]
%buffer float b[64][64]
%buffer float c[64][64]"""
