kernel void k(global int *a) {
    a[0] = sizeof(a) / sizeof(a[0]); //~ warning compile-warning
}
