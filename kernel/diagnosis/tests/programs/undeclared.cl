kernel void k(global int *a) {
    int total = 1;
    a[0] = totl; //~ error compile-error
}
