// Every OpenCL call gives a status. CL/cl.h has the name of each number.
static void check(cl_int status, const char *call) {
    if (status != CL_SUCCESS) {
        fprintf(stderr, "%s failed with status %d\n", call, status);
        exit(1);
    }
}

// Each driver is a platform, with devices of its own. Gives NULL if none has one of this type.
static cl_device_id first_of_type(cl_device_type type) {
    cl_platform_id platforms[16];
    cl_uint count;
    check(clGetPlatformIDs(16, platforms, &count), "clGetPlatformIDs");
    for (cl_uint i = 0; i < count && i < 16; i++) {
        cl_device_id device;
        if (clGetDeviceIDs(platforms[i], type, 1, &device, NULL) == CL_SUCCESS) return device;
    }
    return NULL;
}

// Gives a file's bytes with a zero after them, for the caller to free.
static char *read_file(const char *path, size_t *size) {
    FILE *file = fopen(path, "rb");
    long length = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    char *bytes = length < 0 ? NULL : calloc(length + 1, 1);
    if (!bytes || fseek(file, 0, SEEK_SET) != 0 || (*size = fread(bytes, 1, length, file)) == 0) {
        fprintf(stderr, "cannot read %s; run this program in its own folder\n", path);
        exit(1);
    }
    fclose(file);
    return bytes;
}
