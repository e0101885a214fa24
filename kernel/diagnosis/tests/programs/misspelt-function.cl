kernel void k(global int *a) {
    a[get_globl_id(0)] = 1; //~ error compile-error
}
