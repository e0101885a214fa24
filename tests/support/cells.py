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
