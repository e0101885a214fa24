kernel void k(global int *a) {
    a[0] == 1; //~ warning compile-warning
}
