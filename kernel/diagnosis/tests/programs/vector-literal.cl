kernel void k(global float4 *a) {
    float4 step = (0.0f, 1.0f, 2.0f, 3.0f); //~ warning compile-warning
    int2 at = (get_global_id(0), get_global_id(1)); //~ warning compile-warning
    a[at.x] = step;
}
