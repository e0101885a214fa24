"""Saves a driver's own build logs, as fixtures for kernel/diagnosis/tests/logs.rs.

It uses the first device of the first platform, which OCL_ICD_VENDORS can choose.
"""

import argparse
import ctypes
import json
import re
from ctypes import byref, c_char_p, c_size_t, c_uint64, c_void_p
from pathlib import Path

FIXTURES = Path(__file__).resolve().parents[2] / "kernel/diagnosis/tests"
ANY_DEVICE, BUILD_LOG = c_uint64(0xFFFFFFFF), 0x1183


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("driver", help="a name for the file, such as nvidia-580")
    path = FIXTURES / "logs" / f"{parser.parse_args().driver}.json"
    cl, platform, device = ctypes.CDLL("libOpenCL.so.1"), c_void_p(), c_void_p()
    cl.clCreateContext.restype = cl.clCreateProgramWithSource.restype = c_void_p
    if cl.clGetPlatformIDs(1, byref(platform), None) or cl.clGetDeviceIDs(
        platform, ANY_DEVICE, 1, byref(device), None
    ):
        raise SystemExit("there is no OpenCL device")
    context = c_void_p(cl.clCreateContext(None, 1, byref(device), None, None, None))
    builds = {}
    for source in sorted((FIXTURES / "programs").glob("*.cl")):
        text, log = c_char_p(source.read_bytes()), ctypes.create_string_buffer(1 << 20)
        program = c_void_p(cl.clCreateProgramWithSource(context, 1, byref(text), None, None))
        status = cl.clBuildProgram(program, 0, None, b"-cl-std=CL1.2", None, None)
        cl.clGetProgramBuildInfo(program, device, BUILD_LOG, c_size_t(len(log)), log, None)
        # A log names the folders in which this machine keeps the driver and its cache.
        portable = re.sub(r"(?:/[\w.-]+)+(/[\w-]+\.(?:cl|h)\b)", r"/driver\1", log.value.decode())
        builds[source.stem] = {"status": status, "log": portable}
    path.write_text(json.dumps(builds, indent=1) + "\n")


if __name__ == "__main__":
    main()
