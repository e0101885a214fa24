"""Measures how time and memory grow with the job, and how soon an interrupt is answered.

Run it with the tests' Python on a quiet machine. docs/speed.md holds the figures.
"""

import random
import re
import statistics
import time
from collections.abc import Callable
from pathlib import Path

from cells import HAZARDS
from client import Kernel, start_kernel

TURNS = 3
SETUP = r"""%%opencl
kernel void twice(global int *a) { a[get_global_id(0)] *= 2; }
kernel void each() { printf("line %d\n", (int)get_global_id(0)); }
%buffer int a[1]
%launch twice(a) global=1
%launch each() global=1"""


def buffers(kernel: Kernel, count: int) -> None:
    kernel.ok(f"%buffer int a[{count}] = iota\n%launch twice(a) global={count}\n%show a")


def counting(kernel: Kernel, rows: int) -> None:
    kernel.ok(f"%buffer float m[{rows}][4000] = iota")


def formula(kernel: Kernel, rows: int) -> None:
    kernel.ok(f"%buffer float m[{rows}][4000] = exp(-(row * row + col * col) / 1e6)")


def output(kernel: Kernel, lines: int) -> None:
    assert kernel.ok(f"%launch each() global={lines} check=off").stdout.count("\n") == lines


def cells(kernel: Kernel, count: int) -> None:
    for n in range(count):
        kernel.ok(
            f"%%opencl\nkernel void k{n}(global int *a) {{ *a = {random.getrandbits(31)}; }}\n"
            f"%buffer int b{n}[1]\n%launch k{n}(b{n}) global=1"
        )


def peak_megabytes(kernel: Kernel) -> float:
    """The sum of each process's greatest resident size."""
    statuses = [Path(f"/proc/{process.pid}/status").read_text() for process in kernel.processes()]
    return sum(map(int, re.findall(r"VmHWM:\s*(\d+)", "".join(statuses)))) / 1e3


def cost(job: Callable[[Kernel, int], None], size: int) -> tuple[float, float]:
    with start_kernel() as kernel:
        kernel.ok(SETUP)
        # The next compiler starts a moment later, and is no part of the job.
        time.sleep(0.5)
        before, start = peak_megabytes(kernel), time.perf_counter()
        job(kernel, size)
        return time.perf_counter() - start, peak_megabytes(kernel) - before


def interrupt(kernel: Kernel, code: str) -> float:
    msg_id = kernel.submit(code, stop_on_error=False)
    time.sleep(random.uniform(0.2, 1))
    start = time.perf_counter()
    kernel.manager.interrupt_kernel()
    assert kernel.finish(msg_id).ename == "interrupted"
    return time.perf_counter() - start


def main() -> None:
    jobs = [(buffers, 5_000_000), (counting, 400), (formula, 400), (output, 20_000), (cells, 50)]
    for job, usual in jobs:
        for size in (usual, 10 * usual):
            costs = zip(*(cost(job, size) for _ in range(TURNS)), strict=True)
            seconds, megabytes = map(statistics.median, costs)
            print(f"{job.__name__:8}{size:12,}{seconds:8.3f} s{megabytes:8.1f} MB more", flush=True)
    statements = "*a = sin(*a) + 1;" * 40_000
    with start_kernel() as kernel:
        kernel.ok(HAZARDS)
        kernel.ok("1")
        for what, code in {
            "an endless launch": "%launch spin(data) global=1",
            "an endless %trace": "%trace spin(data) global=1",
            "a long build": f"%%opencl\nkernel void k(global float *a) {{ {statements} }}",
            "a large buffer": "%buffer float large[500000000] = random(1)",
            "an endless Rust cell": "while std::hint::black_box(true) {}",
        }.items():
            slowest = max(interrupt(kernel, code) for _ in range(10))
            print(f"interrupting {what:22}{slowest * 1e3:6.0f} ms at most", flush=True)


if __name__ == "__main__":
    main()
