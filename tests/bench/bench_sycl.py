"""Times a SYCL cell from edit to output, against the plain compiler command.

Run it with the tests' Python on a quiet machine. docs/sycl.md holds the figures.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import psutil

from client import SYCL_CXX, Kernel, start_kernel, wait_until

# The number is in the kernel, so that an edit changes the device's code as well as the host's.
PROGRAM = """\
#include <sycl/sycl.hpp>
#include <iostream>
#include <vector>

int main() {
    std::vector<int> values{0, 1, 2, 3};
    sycl::queue q;
    {
        sycl::buffer buffer(values);
        q.submit([&](sycl::handler &h) {
            sycl::accessor a(buffer, h, sycl::read_write);
            sycl::stream out(1024, 256, h);
            h.parallel_for(4, [=](sycl::id<1> i) {
                a[i] += NUMBER;
                if (i[0] == 0) out << "device " << a[i] << sycl::endl;
            });
        });
        q.wait();
    }
    std::cout << "host " << values[0] << std::endl;
}
"""

# Builds and runs a program, and returns what it printed.
Runner = Callable[[str], str]


def run_plain(compiler: Path, folder: Path, source: str) -> str:
    (folder / "x.cpp").write_text(source)
    libraries = compiler.parent.parent / "lib"
    subprocess.run([compiler, "-fsycl", f"-Wl,-rpath,{libraries}", "x.cpp"], cwd=folder, check=True)
    return subprocess.check_output([folder / "a.out"], text=True)


def run_cell(kernel: Kernel, source: str) -> str:
    return kernel.ok(f"%%sycl\n{source}").stdout


def seconds(run: Runner, number: int) -> float:
    """The wall time of the program's version `number`, which must print the right text."""
    start = time.perf_counter()
    output = run(PROGRAM.replace("NUMBER", str(number)))
    elapsed = time.perf_counter() - start
    if sorted(output.splitlines()) != [f"device {number}", f"host {number}"]:
        raise SystemExit(f"version {number} printed {output!r}")
    return elapsed


def is_quiet(kernel: Kernel) -> bool:
    """Whether the kernel has no work in the background, which would slow the next run."""
    processes = kernel.processes()
    try:
        for process in processes:
            process.cpu_percent()
        time.sleep(0.3)
        return bool(sum(process.cpu_percent() for process in processes) < 10)
    except psutil.NoSuchProcess:
        return False


def measure(plain: Runner, kernel: Kernel, rounds: int) -> None:
    cell: Runner = partial(run_cell, kernel)
    print(f"first cell, empty cache  {seconds(cell, 0):6.2f} s", flush=True)
    seconds(plain, 0)

    times: dict[str, list[float]] = {"plain command": [], "edited cell": [], "unchanged cell": []}
    for number in range(1, rounds + 1):
        turns = [("plain command", plain), ("edited cell", cell)]
        if number % 2 == 0:
            turns.reverse()
        for name, run in [*turns, ("unchanged cell", cell)]:
            wait_until(partial(is_quiet, kernel), "the kernel to rest")
            times[name].append(seconds(run, number))

    baseline = statistics.median(times["plain command"])
    for name, values in times.items():
        median = statistics.median(values)
        spread = f"{min(values):.2f} to {max(values):.2f}"
        print(f"{name:24} {median:6.2f} s  ({spread})  ratio {baseline / median:.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=7, help="edits to time (default: 7)")
    rounds = parser.parse_args().rounds
    if rounds < 1:
        parser.error("--rounds must be at least 1")
    found = shutil.which(SYCL_CXX)
    if found is None:
        parser.error(f"{SYCL_CXX} is missing: run tests/run, or set CLBOOK_SYCL_CXX")
    compiler = Path(found).absolute()

    version = subprocess.check_output([compiler, "--version"], text=True).splitlines()[0]
    print(f"{version}; {len(os.sched_getaffinity(0))} cores; medians of {rounds}", flush=True)
    with tempfile.TemporaryDirectory(prefix="clbook-bench-") as folder:
        env = {"CLBOOK_SYCL_CXX": str(compiler), "XDG_CACHE_HOME": folder}
        with start_kernel(env=env) as kernel:
            measure(partial(run_plain, compiler, Path(folder)), kernel, rounds)


if __name__ == "__main__":
    main()
