kernel void k(global int *a) {
    int weights[3] = {1, 2, 3, 4}; //~ warning compile-warning
    a[0] = weights[a[0]];
}
