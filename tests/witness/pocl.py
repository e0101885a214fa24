"""Runs a launch on PoCL through OpenCL's C interface, with none of clbook's code in between."""

import ctypes as c
import os
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from functools import cache
from multiprocessing import get_context
from typing import Any

import numpy as np

from .launches import ADDRESSINGS, Array, Image, Launch, Local, Result, Sampler, Value

# From CL/cl.h.
PLATFORM_NAME, ALL_DEVICES, BUILD_LOG, COPY_HOST_PTR = 0x902, 0xFFFFFFFF, 0x1183, 1 << 5
ADDRESS_NONE, FILTER_NEAREST, IMAGE_2D, IMAGE_3D = 0x1130, 0x1140, 0x10F1, 0x10F2
ORDERS = {1: 0x10B0, 2: 0x10B2, 4: 0x10B5}
#: That of the smallest size. The larger ones follow it.
CHANNELS = {"Snorm": 0x10D0, "Unorm": 0x10D2, "Signed": 0x10D7, "Unsigned": 0x10DA, "Float": 0x10DC}


class Pocl:
    """In a process of its own, since a driver can crash and prints to its standard output."""

    def __init__(self) -> None:
        self.pool = ProcessPoolExecutor(1, get_context("spawn"))

    def run(self, launch: Launch) -> Result:
        try:
            return self.pool.submit(_run, launch).result()
        except BrokenProcessPool:
            self.pool = ProcessPoolExecutor(1, get_context("spawn"))
            raise


@cache
def _library() -> c.CDLL:
    # PoCL 3.1's default way of making work-groups miscompiles some kernels, and is slower to build.
    os.environ.update(POCL_WORK_GROUP_METHOD="loops", POCL_WORK_GROUP_SPECIALIZATION="0")
    os.environ["OCL_ICD_VENDORS"] = "pocl.icd"
    return c.CDLL("libOpenCL.so.1")


def _words(arguments: tuple[Any, ...]) -> list[Any]:
    return [c.c_size_t(it) if isinstance(it, int) else it for it in arguments]


def _call(name: str, *arguments: Any) -> None:
    status = _library()[name](*_words(arguments))
    assert status == 0, f"{name} gave {status}"


def _make(name: str, *arguments: Any) -> c.c_void_p:
    function, status = _library()[name], c.c_int()
    function.restype = c.c_void_p
    made = c.c_void_p(function(*_words(arguments), c.byref(status)))
    assert status.value == 0, f"{name} gave {status.value}"
    return made


def _sizes(*sides: int) -> Any:
    return (c.c_size_t * len(sides))(*sides)


@cache
def _device() -> tuple[c.c_void_p, c.c_void_p, c.c_void_p]:
    platform, device, name = c.c_void_p(), c.c_void_p(), c.create_string_buffer(256)
    _call("clGetPlatformIDs", 1, c.byref(platform), None)
    _call("clGetPlatformInfo", platform, PLATFORM_NAME, len(name), name, None)
    assert name.value == b"Portable Computing Language"
    _call("clGetDeviceIDs", platform, ALL_DEVICES, 1, c.byref(device), None)
    context = _make("clCreateContext", None, 1, c.byref(device), None, None)
    return device, context, _make("clCreateCommandQueue", context, device, 0)


@cache
def _program(text: str, options: str) -> c.c_void_p:
    (device, context, _), log = _device(), c.create_string_buffer(1 << 20)
    source = c.byref(c.c_char_p(text.encode()))
    program = _make("clCreateProgramWithSource", context, 1, source, None)
    status = _library().clBuildProgram(program, 0, None, f"-w {options}".encode(), None, None)
    _call("clGetProgramBuildInfo", program, device, BUILD_LOG, len(log), log, None)
    assert status == 0, log.value.decode()[:2000]
    return program


@contextmanager
def _captured() -> Iterator[Any]:
    with tempfile.TemporaryFile("w+") as file:
        os.dup2(file.fileno(), 1)
        yield file


def _run(launch: Launch) -> Result:
    _, context, queue = _device()
    kernel = _make("clCreateKernel", _program(launch.text, launch.options), launch.kernel.encode())
    memories: list[tuple[c.c_void_p, Array, Any]] = []
    for position, argument in enumerate(launch.arguments):
        match argument:
            case Value(data):
                _call("clSetKernelArg", kernel, position, len(data), data)
                continue
            case Local(size):
                _call("clSetKernelArg", kernel, position, size, None)
                continue
            case Sampler(normalized, addressing, linear):
                mode = ADDRESS_NONE + ADDRESSINGS.index(addressing)
                made = _make("clCreateSampler", context, normalized, mode, FILTER_NEAREST + linear)
            case Image(pixels, channel):
                depth, height, width, channels = (1, *pixels.shape)[-4:]
                form = (c.c_uint * 2)(ORDERS[channels], CHANNELS[channel] + pixels.itemsize // 2)
                kind = IMAGE_3D if pixels.ndim == 4 else IMAGE_2D
                shape, data = _sizes(kind, width, height, depth, 0, 0, 0, 0, 0), pixels.tobytes()
                made = _make("clCreateImage", context, COPY_HOST_PTR, form, shape, data)
                memories.append((made, pixels.copy(), _sizes(width, height, depth)))
            case _:
                array = np.array(argument, order="C")
                made = _make("clCreateBuffer", context, COPY_HOST_PTR, array.nbytes, array.ctypes)
                memories.append((made, array, None))
        _call("clSetKernelArg", kernel, position, c.sizeof(made), c.byref(made))
    sides = _sizes(*launch.offset), _sizes(*launch.size), _sizes(*launch.local)
    with _captured() as output:
        _call("clEnqueueNDRangeKernel", queue, kernel, len(launch.size), *sides, 0, None, None)
        _call("clFinish", queue)
        output.seek(0)
        printed = output.read()
    for made, array, region in memories:
        what = (0, array.nbytes) if region is None else (_sizes(0, 0, 0), region, 0, 0)
        read = "clEnqueueReadBuffer" if region is None else "clEnqueueReadImage"
        _call(read, queue, made, True, *what, array.ctypes, 0, None, None)
        _call("clReleaseMemObject", made)
    return Result([array for _, array, _ in memories], printed)
