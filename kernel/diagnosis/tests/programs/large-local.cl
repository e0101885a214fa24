kernel void k(global float *a) {
    local float tile[100000];
    tile[get_local_id(0)] = a[0];
    barrier(CLK_LOCAL_MEM_FENCE);
    a[1] = tile[(int)a[2]];
}
