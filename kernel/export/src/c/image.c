// An image is memory that knows its sides and the format of a pixel. A 2-D one has a depth of 1.
static cl_mem upload_image(cl_context context, cl_mem_flags access, cl_image_format format,
                           size_t width, size_t height, size_t depth, void *pixels) {
    cl_image_desc shape = {
        .image_type = depth > 1 ? CL_MEM_OBJECT_IMAGE3D : CL_MEM_OBJECT_IMAGE2D,
        .image_width = width, .image_height = height, .image_depth = depth,
    };
    cl_int status;
    cl_mem image =
        clCreateImage(context, access | CL_MEM_COPY_HOST_PTR, &format, &shape, pixels, &status);
    check(status, "clCreateImage");
    return image;
}
