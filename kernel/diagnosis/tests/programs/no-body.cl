int missing(int);
kernel void k(global int *a) {
    a[0] = missing(1); //~ error compile-error
}
