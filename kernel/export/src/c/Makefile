# Needs the OpenCL headers and loader. On Debian and Ubuntu: apt-get install ocl-icd-opencl-dev
CFLAGS = -O2 -Wall -Wextra
LDLIBS = -lOpenCL

host: main.c
	$(CC) $(CPPFLAGS) $(CFLAGS) $(LDFLAGS) main.c -o host $(LDLIBS)

run: host
	./host

clean:
	rm -f host

.PHONY: run clean
