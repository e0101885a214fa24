"""Times checked launches against Oclgrind's race and uninitialised checks of the same launches.

clbook's time runs from the request to idle, so it holds the device's run and the copies too. It
must check all of the launch within its default budget. Oclgrind runs the launch's exported program,
without optimisation, which is how it finds most. Run this on a quiet machine that has Oclgrind.
docs/speed.md holds the figures.
"""

import argparse
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

from client import Kernel, register, start_kernel

SETUP = """%%opencl
kernel void product(global const float *a, global const float *b, global float *c, int n) {
    int row = get_global_id(1), column = get_global_id(0);
    float sum = 0;
    for (int k = 0; k < n; k++) sum += a[row * n + k] * b[k * n + column];
    c[row * n + column] = sum;
}
kernel void map(global const float *in, global float *out) {
    size_t i = get_global_id(0);
    out[i] = 2 * in[i] + 1;
}
kernel void heat(global const float *now, global float *next, int n) {
    int x = get_global_id(0), y = get_global_id(1), i = y * n + x;
    bool inside = x > 0 && y > 0 && x < n - 1 && y < n - 1;
    next[i] = inside ? (now[i - 1] + now[i + 1] + now[i - n] + now[i + n]) / 4 : now[i];
}
%buffer float a[128][128] = random(1)
%buffer float b[128][128] = random(2)
%buffer float c[128][128]
%buffer float in[1048576] = random(3)
%buffer float out[1048576]"""

# A title, a launch, and how many times as fast as Oclgrind it must be.
LAUNCHES = [
    ("a 128x128 matrix product", "%launch product(a, b, c, 128) global=128x128 local=16x16", 100),
    ("a map over 1,048,576 floats", "%launch map(in, out) global=1048576 local=256", 50),
]
LARGE = ("a 256x256 matrix product", "%launch product(d, e, f, 256) global=256x256 local=16x16")
OCLGRIND = ["oclgrind", "--data-races", "--uninitialized", "--build-options", "-cl-opt-disable"]
STEPS = 200


def seconds(kernel: Kernel, cell: str, *, is_whole: bool) -> float:
    start = time.perf_counter()
    ended = kernel.ok(cell)
    assert not (is_whole and ended.codes), ended
    return time.perf_counter() - start


def on_oclgrind(kernel: Kernel, folder: Path) -> float:
    """The seconds that Oclgrind takes over the last launch."""
    kernel.ok(f'%export "{folder}" as c overwrite')
    subprocess.run(["make", "--silent"], cwd=folder, check=True)
    start = time.perf_counter()
    ran = subprocess.run([*OCLGRIND, "make", "run"], cwd=folder, check=True, capture_output=True)
    assert not ran.stderr, ran.stderr
    return time.perf_counter() - start


def compare(kernel: Kernel, folder: Path, turns: int) -> bool:
    is_met = True
    for title, launch, target in LAUNCHES:
        ours = statistics.median(seconds(kernel, launch, is_whole=True) for _ in range(turns))
        theirs = on_oclgrind(kernel, folder)
        verdict = "met" if theirs / ours >= target else "MISSED"
        figures = f"{ours * 1e3:7.1f} ms  Oclgrind {theirs:5.1f} s {theirs / ours:5.0f}x"
        print(f"{title:32}{figures}  {verdict}")
        is_met &= verdict == "met"
    return is_met


def profiles(kernel: Kernel, turns: int) -> bool:
    """Whether each profile takes at most twice the time of its checked launch."""
    kernel.ok("\n".join(f"%buffer float {name}[256][256] = random(4)" for name in "def"))
    is_met = True
    for title, launch in [*((title, launch) for title, launch, _ in LAUNCHES), LARGE]:
        checked, profiled = (
            statistics.median(seconds(kernel, cell, is_whole=False) for _ in range(turns))
            for cell in (launch, launch.replace("%launch", "%profile"))
        )
        print(f"{title:32}{checked * 1e3:7.1f} ms  its profile {profiled / checked:.1f}x")
        is_met &= profiled <= 2 * checked
    return is_met


def stencil(kernel: Kernel, side: int, turns: int) -> float:
    """The seconds that checking adds to a cell of many launches."""
    kernel.ok(f"%buffer float p[{side}][{side}] = random(1)\n%buffer float q[{side}][{side}]")

    def loop(option: str) -> float:
        pair = [
            f"%launch heat({it}, {side}) global={side}x{side} {option}" for it in ("p, q", "q, p")
        ]
        cell, is_whole = "\n".join(pair * (STEPS // 2)), side <= 64 and not option
        return statistics.median(seconds(kernel, cell, is_whole=is_whole) for _ in range(turns))

    checked, unchecked = loop(""), loop("check=off")
    print(f"{STEPS} steps of a {side}x{side} stencil: {checked:.2f} s, unchecked {unchecked:.2f} s")
    return checked - unchecked


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--turns", type=int, default=11, help="of clbook's launches (default: 11)")
    turns = parser.parse_args().turns
    with (
        tempfile.TemporaryDirectory() as folder,
        start_kernel(jupyter_path=register(Path(folder))) as kernel,
    ):
        kernel.ok(SETUP)
        is_met = compare(kernel, Path(folder) / "exported", turns)
        is_met &= profiles(kernel, turns)
        is_met &= stencil(kernel, 64, 3) <= 1
        stencil(kernel, 1024, 3)
    raise SystemExit(not is_met)


if __name__ == "__main__":
    main()
