int positive(int x) {
    if (x > 0) return 1;
} //~ warning compile-warning
int twice(int x) {
    x *= 2;
} //~ warning compile-warning
kernel void k(global int *a) { a[0] = positive(a[0]) + twice(a[1]); }
