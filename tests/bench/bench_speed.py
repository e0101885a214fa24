"""Times clbook against PyOpenCL under ipykernel and against evcxr_jupyter.

One client drives all three on one driver. They take turns, and every source holds a new number, so
that no cache of programs answers. The first run of the Rust rows builds evcxr_jupyter,
in about 15 minutes.
Run it with the tests' Python on a quiet machine. docs/speed.md holds the figures.
"""

import argparse
import os
import re
import secrets
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

import peers
from client import Cell, Kernel, start_kernel

PYOPENCL = """import numpy as np, pyopencl as cl
%load_ext pyopencl.ipython_ext
ctx = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(ctx, properties=cl.command_queue_properties.PROFILING_ENABLE)
host = np.zeros(2, np.float32)
a = cl.Buffer(ctx, cl.mem_flags.READ_WRITE, host.nbytes)"""

PRINTS = 'kernel void k() { printf("NEW from %d\\n", (int)get_global_id(0)); }'
COMPUTES = "kernel void k(global float *a) { int i = get_global_id(0); a[i] = sqrt(i + NEW.0f); }"
MISTAKEN = "kernel void bad(global float *a) { a[get_global_id(0)] = total + NEW; }"
PRODUCT = """kernel void product(global const float *a, global const float *b, global float *c) {
    int row = get_global_id(1), column = get_global_id(0);
    float sum = NEW;
    for (int k = 0; k < 500; k++) sum += a[row * 500 + k] * b[k * 500 + column];
    c[row * 500 + column] = sum;
}"""
SAXPY = """kernel void saxpy(global const float *a, global const float *b, global float *c) {
    size_t i = get_global_id(0);
    c[i] = NEW * a[i] + b[i];
}"""

HEAT = """kernel void heat(global const float *now, global float *next, int n) {
    int x = get_global_id(0), y = get_global_id(1);
    float around = now[y * n + max(x - 1, 0)] + now[y * n + min(x + 1, n - 1)]
                 + now[max(y - 1, 0) * n + x] + now[min(y + 1, n - 1) * n + x];
    next[y * n + x] = now[y * n + x] + 0.1NEWf * (around - 4 * now[y * n + x]);
}"""

OPENCL3 = """{
    use opencl3::{command_queue::CommandQueue, context::Context, device, kernel, program::Program};
    let id = device::get_all_devices(device::CL_DEVICE_TYPE_ALL)?[0];
    let context = Context::from_device(&device::Device::new(id))?;
    let queue = CommandQueue::create_default(&context, 0)?;
    let source = r#"kernel void k() { printf("NEW\\n"); }"#;
    let program = Program::create_and_build_from_source(&context, source, "").unwrap();
    let k = kernel::Kernel::create(&program, "k")?;
    unsafe { kernel::ExecuteKernel::new(&k).set_global_work_size(1).enqueue_nd_range(&queue)? };
    queue.finish()?;
}"""

# The cells of each step, for each kernel.
Step = dict[str, list[str]]
WITH_PRINTF: Step = {
    "clbook": [f"%%opencl\n{PRINTS}\n%launch k() global=2"],
    "pyopencl": [f"%%cl_kernel\n{PRINTS}", "k(queue, (2,), None).wait()"],
}
FIRST: Step = {"clbook": WITH_PRINTF["clbook"], "pyopencl": [PYOPENCL, *WITH_PRINTF["pyopencl"]]}
AGAIN: Step = {
    "clbook": ["%launch k(a) global=2\n%show a"],
    "pyopencl": ["k(queue, (2,), None, a)\ncl.enqueue_copy(queue, host, a)\nhost"],
}
WITHOUT_PRINTF: Step = {
    "clbook": [f"%%opencl\n{COMPUTES}\n%buffer float a[2]\n{AGAIN['clbook'][0]}"],
    "pyopencl": [f"%%cl_kernel\n{COMPUTES}", *AGAIN["pyopencl"]],
}
ERROR: Step = {"clbook": [f"%%opencl\n{MISTAKEN}"], "pyopencl": [f"%%cl_kernel\n{MISTAKEN}"]}
GRIDS: Step = {
    "clbook": [
        f"%%opencl\n{HEAT}\n%buffer float now[1024][1024] = random(1)\n%buffer float next[][] = now"
    ],
    "pyopencl": [f"%%cl_kernel\n{HEAT}", "grid = np.random.rand(1024, 1024).astype(np.float32)"],
}
STEPS: Step = {
    "clbook": ["%for t in 0..200\n%launch heat(now, next, 1024) global=now\n%swap now next\n%end"],
    "pyopencl": [
        """now, after = (cl.Buffer(ctx, cl.mem_flags.COPY_HOST_PTR, hostbuf=grid) for _ in "ab")
for t in range(200):
    heat(queue, grid.shape, None, now, after, np.int32(1024))
    now, after = after, now
cl.enqueue_copy(queue, grid, now)"""
    ],
}
FIRST_RUST: Step = {"clbook": [OPENCL3], "evcxr": [':dep opencl3 = "0.12"', OPENCL3]}
SMALL_RUST: Step = {name: ["let n = NEW_u64;\nn * 2"] for name in FIRST_RUST}

# Seconds for clbook, and for its peer.
Pair = tuple[float, float]


@dataclass
class Row:
    title: str
    peer: str
    #: The least that the peer's time over clbook's may be, and the most.
    target: tuple[float, float]
    pairs: list[Pair]

    def report(self) -> bool:
        ours, theirs = (statistics.median(times) for times in zip(*self.pairs, strict=True))
        is_met: bool = self.target[0] <= theirs / ours <= self.target[1]
        figures = f"{ours * 1e3:9.1f} ms  {self.peer:9}{theirs * 1e3:9.1f} ms {theirs / ours:6.2f}x"
        print(f"{self.title:46}{figures}  {'met' if is_met else 'MISSED'}", flush=True)
        return is_met


def at_least(ratio: float) -> tuple[float, float]:
    return ratio, float("inf")


def run(kernel: Kernel, cells: list[str], status: str = "ok") -> tuple[float, Cell]:
    """Send the cells together, as Run All does. Return the seconds until idle, and the last."""
    new = str(secrets.randbelow(10**7))
    start = time.perf_counter()
    sent = [kernel.submit(cell.replace("NEW", new)) for cell in cells]
    ended = [kernel.finish(msg_id) for msg_id in sent]
    seconds = time.perf_counter() - start
    assert all(cell.status == status for cell in ended), ended
    # What is timed on the device is larger than the checker's budget.
    assert cells[0].startswith(("%time", "%for")) or "not-checked" not in ended[-1].codes, ended
    return seconds, ended[-1]


def in_turns(count: int, peer: str, measure: Callable[[str], float]) -> list[Pair]:
    pairs = []
    for turn in range(count):
        times = {name: measure(name) for name in ["clbook", peer][:: 1 if turn % 2 else -1]}
        pairs.append((times["clbook"], times[peer]))
    return pairs


@dataclass
class Bench:
    jupyter_path: Path
    starts: int
    edits: int

    def start(self, name: str, **env: str) -> AbstractContextManager[Kernel]:
        return start_kernel(name=name, jupyter_path=self.jupyter_path, env=env)

    def repeat(self, kernels: dict[str, Kernel], step: Step, status: str = "ok") -> list[Pair]:
        def measure(name: str) -> float:
            # Whatever the other kernel does after it has answered must not be charged to this one.
            time.sleep(0.05)
            return run(kernels[name], step[name], status)[0]

        return in_turns(self.edits, list(step)[1], measure)

    def starting(self) -> Iterator[Row]:
        def ready(name: str) -> float:
            start = time.perf_counter()
            with self.start(name):
                return time.perf_counter() - start

        def first(name: str) -> float:
            with self.start(name) as kernel:
                time.sleep(3)
                return run(kernel, FIRST[name])[0]

        yield Row(
            "kernel start", "ipykernel", at_least(2), in_turns(self.starts, "pyopencl", ready)
        )
        pairs = in_turns(self.starts, "pyopencl", first)
        yield Row("first kernel, three seconds after start", "PyOpenCL", at_least(3), pairs)

    def editing(self) -> Iterator[Row]:
        with self.start("clbook") as clbook, self.start("pyopencl") as python:
            kernels = {"clbook": clbook, "pyopencl": python}
            for name, kernel in kernels.items():
                run(kernel, FIRST[name])
            for title, step, status, ratio in [
                ("edit and run, with printf", WITH_PRINTF, "ok", 1.5),
                ("edit and run, no printf", WITHOUT_PRINTF, "ok", 2),
                ("compile error", ERROR, "error", 5),
                ("launch again, two work-items", AGAIN, "ok", 1),
            ]:
                yield Row(title, "PyOpenCL", at_least(ratio), self.repeat(kernels, step, status))
            run(clbook, ["%device simulator"])
            pairs = self.repeat(kernels, WITHOUT_PRINTF)
            yield Row("edit and run on the simulator", "PyOpenCL", at_least(5), pairs)

    def timing(self) -> Iterator[Row]:
        with self.start("clbook") as clbook, self.start("pyopencl") as python:
            run(python, [PYOPENCL])
            for name, source, count, size in [
                ("product", PRODUCT, 250_000, (500, 500)),
                ("saxpy", SAXPY, 1 << 24, (1 << 24,)),
            ]:
                pairs = self.timings(clbook, python, name, source, count, size)
                yield Row(f"%time of {name}", "PyOpenCL", (1 / 1.05, 1 / 0.95), pairs)

    def timings(
        self,
        clbook: Kernel,
        python: Kernel,
        name: str,
        source: str,
        count: int,
        size: tuple[int, ...],
    ) -> list[Pair]:
        buffers = "".join(f"\n%buffer float {buffer}[{count}] = fill(1)" for buffer in "abc")
        run(clbook, [f"%%opencl\n{source}{buffers}"])
        buffer = f"cl.Buffer(ctx, cl.mem_flags.COPY_HOST_PTR, hostbuf=np.ones({count}, np.float32))"
        run(python, [f"%%cl_kernel\n{source}", f"buffers = [{buffer} for _ in 'abc']"])
        events = f"""events = [{name}(queue, {size}, None, *buffers) for _ in range(16)]
queue.finish()
float(np.median([event.profile.end - event.profile.start for event in events[1:]]) / 1e9)"""

        def measure(kernel: str) -> float:
            if kernel != "clbook":
                return float(run(python, [events])[1].result or "nan")
            cell = run(clbook, [f"%time {name}(a, b, c) global={'x'.join(map(str, size))}"])[1]
            median = re.search(r"median (\S+) (\S+),", cell.text)
            assert median, cell
            return float(median[1]) * {"s": 1, "ms": 1e-3, "µs": 1e-6}[median[2]]

        return in_turns(self.starts, "pyopencl", measure)

    def looping(self) -> Iterator[Row]:
        with self.start("clbook") as clbook, self.start("pyopencl") as python:
            kernels = {"clbook": clbook, "pyopencl": python}
            run(python, [PYOPENCL])

            def measure(name: str) -> float:
                run(kernels[name], GRIDS[name])
                return run(kernels[name], STEPS[name])[0]

            pairs = in_turns(self.starts, "pyopencl", measure)
            # One and a half times the peer's, and the checker's half second.
            theirs = statistics.median(pair[1] for pair in pairs)
            target = at_least(theirs / (1.5 * theirs + 0.5))
            yield Row("200 steps of a 1024x1024 stencil", "PyOpenCL", target, pairs)

    def rust(self) -> Iterator[Row]:
        def first(name: str, cache: str) -> float:
            start = time.perf_counter()
            with self.start(name, XDG_CACHE_HOME=cache) as kernel:
                run(kernel, FIRST_RUST[name])
                return time.perf_counter() - start

        def first_ever(name: str) -> float:
            with tempfile.TemporaryDirectory() as empty:
                return first(name, empty)

        title = "start to first opencl3 launch"
        with tempfile.TemporaryDirectory() as cache:
            first("clbook", cache)
            pairs = in_turns(self.starts, "evcxr", lambda name: first(name, cache))
        yield Row(title, "evcxr", at_least(2), pairs)
        pairs = in_turns(self.starts, "evcxr", first_ever)
        yield Row(f"{title}, empty cache", "evcxr", at_least(2), pairs)
        with self.start("clbook") as clbook, self.start("evcxr") as evcxr:
            kernels = {"clbook": clbook, "evcxr": evcxr}
            for name, kernel in kernels.items():
                run(kernel, SMALL_RUST[name])
            yield Row("a small Rust cell", "evcxr", at_least(1), self.repeat(kernels, SMALL_RUST))


def main() -> None:
    parts = ["starting", "editing", "timing", "looping", "rust"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=parts, action="append", help="run just these parts")
    parser.add_argument("--starts", type=int, default=7, help="turns of a slow row (default: 7)")
    parser.add_argument("--edits", type=int, default=31, help="turns of a quick row (default: 31)")
    options = parser.parse_args()
    bench = Bench(
        peers.install(with_evcxr="rust" in (options.only or parts)), options.starts, options.edits
    )
    # The table comes last, after the peers' own chatter.
    rows = [row for part in options.only or parts for row in getattr(bench, part)()]
    print(f"Medians on {len(os.sched_getaffinity(0))} cores: clbook, its peer, and their ratio")
    met = [row.report() for row in rows]
    raise SystemExit(not all(met))


if __name__ == "__main__":
    main()
