# Needs the OpenCL headers and loader. On Debian and Ubuntu: opencl-c-headers and ocl-icd-libopencl1.
CFLAGS = -O2 -Wall -Wextra

# Plain -lOpenCL would need a development package too. A GPU's loader may be in a folder of its own.
LOADERS = $(shell PATH=$$PATH:/sbin ldconfig -p | grep -o '/.*/libOpenCL\.so\.1$$')
LDLIBS = $(addprefix -L,$(dir $(LOADERS))) -l:libOpenCL.so.1

host: main.c
	$(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) main.c -o host $(LDLIBS)

run: host
	./host

clean:
	rm -f host

.PHONY: run clean
