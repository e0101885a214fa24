kernel void k(global int *a) {
    a[0] = 1 //~ error compile-error
    a[1] = 2;
}
