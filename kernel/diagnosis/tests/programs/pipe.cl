kernel void k(read_only pipe int numbers, global int *a) { //~ error unsupported
    read_pipe(numbers, a);
}
