void set(int *p) { *p = 1; }
kernel void k(global int *a) {
    set(a); //~ error address-space
}
