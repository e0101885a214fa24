#define TWICE(x) (2 * (x))
kernel void k(global int *a) {
    a[0] = TWICE(nothing); //~ error compile-error
}
