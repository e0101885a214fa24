kernel void k(global int *a) {
    a[0] = work_group_reduce_add(1); //~ error unsupported
}
