kernel void k(global float *a) {
    a[0] = sqrt(2); //~ error compile-error
}
