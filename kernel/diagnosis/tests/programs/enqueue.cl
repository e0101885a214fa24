kernel void k(global int *a) {
    queue_t queue = get_default_queue(); //~ error unsupported
    enqueue_kernel(queue, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), ^{ a[0] = 1; });
}
