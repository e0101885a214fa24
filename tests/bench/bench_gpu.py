"""Times gpu_kernels.cl on the first GPU: the roofline's two figures, and the transposes.

It calls the driver itself, so that a machine with a GPU needs only NumPy.
docs/profile.md and kernel/profile/src/roofline.rs hold the figures.
"""

import ctypes
import statistics
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint64, c_void_p
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

CL = ctypes.CDLL("libOpenCL.so.1")
GPU, DEVICE_NAME, DRIVER_VERSION = 4, 0x102B, 0x102D
WITH_PROFILING, COPY_OF_HOST, START, END = 2, 32, 0x1282, 0x1283
WARM_UPS, TURNS = 5, 21
SIDE = 8192


def call(name: str, *arguments: object) -> None:
    if status := CL[name](*arguments):
        raise SystemExit(f"{name} failed with {status}")


def create(name: str, *arguments: object) -> c_void_p:
    function, status = CL[name], c_int()
    function.restype = c_void_p
    handle = function(*arguments, byref(status))
    if status.value:
        raise SystemExit(f"{name} failed with {status.value}")
    return c_void_p(handle)


def first_gpu() -> c_void_p:
    platforms, device = (c_void_p * 16)(), c_void_p()
    call("clGetPlatformIDs", len(platforms), platforms, None)
    for platform in filter(None, platforms):
        if not CL.clGetDeviceIDs(c_void_p(platform), c_uint64(GPU), 1, byref(device), None):
            return device
    raise SystemExit("no OpenCL driver has a GPU")


class Device:
    def __init__(self, source: str) -> None:
        self.device = first_gpu()
        self.context = create("clCreateContext", None, 1, byref(self.device), None, None)
        profiling, text = c_uint64(WITH_PROFILING), c_char_p(source.encode())
        self.queue = create("clCreateCommandQueue", self.context, self.device, profiling)
        self.program = create("clCreateProgramWithSource", self.context, 1, byref(text), None)
        call("clBuildProgram", self.program, 0, None, None, None, None)

    def fact(self, which: int) -> str:
        text = ctypes.create_string_buffer(256)
        call("clGetDeviceInfo", self.device, which, c_size_t(len(text)), text, None)
        return text.value.decode()

    def seconds(self, kernel: c_void_p, items: list[int], group: list[int]) -> float:
        sizes = [(c_size_t * len(it))(*it) for it in (items, group)]
        event, start, end = c_void_p(), c_uint64(), c_uint64()
        launch = (self.queue, kernel, len(items), None, *sizes, 0, None, byref(event))
        call("clEnqueueNDRangeKernel", *launch)
        call("clFinish", self.queue)
        for which, moment in ((START, start), (END, end)):
            call("clGetEventProfilingInfo", event, which, c_size_t(8), byref(moment), None)
        call("clReleaseEvent", event)
        return (end.value - start.value) / 1e9

    def time(
        self, name: str, arrays: list[NDArray[Any]], items: list[int], group: list[int]
    ) -> float:
        """The median of the launches' seconds. The last array receives the result."""
        kernel = create("clCreateKernel", self.program, name.encode())
        places = [(c_size_t(it.nbytes), c_void_p(it.ctypes.data)) for it in arrays]
        flags = c_uint64(COPY_OF_HOST)
        buffers = [create("clCreateBuffer", self.context, flags, *place) for place in places]
        for position, buffer in enumerate(buffers):
            call("clSetKernelArg", kernel, position, c_size_t(ctypes.sizeof(buffer)), byref(buffer))
        times = [self.seconds(kernel, items, group) for _ in range(WARM_UPS + TURNS)]
        read = (self.queue, buffers[-1], 1, c_size_t(0), *places[-1], 0, None, None)
        call("clEnqueueReadBuffer", *read)
        for buffer in buffers:
            call("clReleaseMemObject", buffer)
        return statistics.median(times[WARM_UPS:])


def main() -> None:
    device = Device(Path(__file__).with_name("gpu_kernels.cl").read_text())
    print(device.fact(DEVICE_NAME), "with driver", device.fact(DRIVER_VERSION))
    numbers = np.random.default_rng(0).random(4 * SIDE * SIDE, dtype=np.float32)

    out = np.zeros_like(numbers)
    seconds = device.time("copy", [numbers, out], [numbers.size // 4], [256])
    assert np.array_equal(out, numbers)
    print(f"copy: {2 * numbers.nbytes / seconds:.3g} bytes a second")

    steps = numbers[: SIDE * SIDE // 16]
    out = np.zeros_like(steps)
    seconds = device.time("multiply_add", [steps, out], [steps.size], [256])
    assert np.allclose(out, 4 * (2 * steps) ** 2)
    print(f"multiply_add: {2 * 8 * 4096 * steps.size / seconds:.3g} flops a second")

    matrix = numbers[: SIDE * SIDE].reshape(SIDE, SIDE)
    for name in ("naive", "tiled", "padded"):
        transposed = np.zeros_like(matrix)
        seconds = device.time(name, [matrix, transposed], [SIDE, SIDE], [32, 32])
        assert np.array_equal(transposed, matrix.T)
        print(f"{name}: {seconds * 1e3:.3f} ms")


if __name__ == "__main__":
    main()
