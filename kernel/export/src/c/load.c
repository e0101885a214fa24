// Fills an array from a file that holds its bytes.
static void load(const char *path, void *array, size_t size) {
    size_t length;
    char *bytes = read_file(path, &length);
    if (length != size) {
        fprintf(stderr, "%s has %zu bytes, and should have %zu\n", path, length, size);
        exit(1);
    }
    memcpy(array, bytes, size);
    free(bytes);
}
