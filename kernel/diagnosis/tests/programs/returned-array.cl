int *pair(int x) {
    int both[2] = {x, x};
    return both; //~ warning compile-warning
}
kernel void k(global int *a) { a[0] = pair(a[0])[1]; }
