"""Runs a lesson for a whole class at once on JupyterHub, and measures memory for each learner.

One learner crashes the device again and again, and one loops endlessly, until the others have
finished. Those two then take the lesson too. Run it with the tests' Python on a quiet machine.
docs/classroom.md holds the figures.
"""

import argparse
import os
import statistics
import threading
import time
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress

import psutil

from hub import Hub, Learner, start_hub

# For clbook's own processes, on average. The Jupyter server is not ours.
TARGET_MB = 165

CRASH = """%%opencl
kernel void crash(global int *a) { a[1L << 44] = 1; }
%buffer int victim[1]
%launch crash(victim) global=1 check=off"""

LOOP = """%%opencl
kernel void loop(volatile global int *a) { while (a[0] == 0) {} }
%buffer int never[1]
%launch loop(never) global=64 local=1"""


def study(learner: Learner) -> float:
    """Take the lesson with every output checked, and return the seconds that it took."""
    start = time.perf_counter()
    learner.sign()
    learner.take_lesson(rust=False)
    learner.sign()
    return time.perf_counter() - start


def misbehave(learner: Learner, cell: str, endings: set[str], enough: threading.Event) -> int:
    """Run a cell that must end with one of `endings` until told to stop, and count the runs."""
    runs = 0
    while runs == 0 or not enough.is_set():
        ended = learner.run(cell)
        assert ended.ename in endings, ended
        runs += 1
        enough.wait(1)
    return runs


def megabytes(processes: list[psutil.Process]) -> float:
    total = 0
    for process in processes:
        with suppress(psutil.NoSuchProcess):
            total += process.memory_full_info().pss
    return total / 1e6


def run_class(learners: list[Learner], pool: ThreadPoolExecutor) -> None:
    crasher, looper, *others = learners
    enough = threading.Event()
    crashes = pool.submit(misbehave, crasher, CRASH, {"device-crash"}, enough)
    loops = pool.submit(misbehave, looper, LOOP, {"limit-exceeded", "interrupted"}, enough)
    try:
        times = list(pool.map(study, others))
    finally:
        enough.set()
        while wait([loops], timeout=1).not_done:
            looper.api("POST", f"{looper.kernel}/interrupt", {})
    print(f"meanwhile               {crashes.result()} crashes, {loops.result()} endless launches")
    print(
        f"the lesson              median {statistics.median(times):.1f} s, most {max(times):.1f} s"
    )
    list(pool.map(study, [crasher, looper]))
    print("output                  none lost or crossed")


def report_memory(hub: Hub, learners: list[Learner]) -> float:
    """Print the PSS of the class, and return the mean of clbook's processes for a learner."""
    trees = [hub.processes(learner) for learner in learners]
    servers = [megabytes(tree[:1]) for tree in trees]
    kernels = [megabytes(tree[1:]) for tree in trees]
    totals = [server + kernel for server, kernel in zip(servers, kernels, strict=True)]
    for name, sizes in {"clbook": kernels, "Jupyter server": servers, "both": totals}.items():
        print(f"PSS, {name:18} mean {statistics.mean(sizes):.0f} MB, most {max(sizes):.0f} MB")
    everything = megabytes([hub.process, *hub.process.children(recursive=True)])
    print(f"PSS, hub and proxy      {everything - sum(totals):.0f} MB")
    return statistics.mean(kernels)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--learners", type=int, default=30, help="the class's size (default: 30)")
    count = parser.parse_args().learners
    if count < 3:
        parser.error("--learners must be at least 3")
    print(f"{count} learners; {len(os.sched_getaffinity(0))} cores", flush=True)
    with start_hub() as hub, ThreadPoolExecutor(count) as pool:
        start = time.perf_counter()
        learners = list(pool.map(hub.admit, [f"learner{n}" for n in range(count)]))
        print(f"all servers started     {time.perf_counter() - start:.1f} s", flush=True)
        run_class(learners, pool)
        ours = report_memory(hub, learners)
    if ours > TARGET_MB:
        raise SystemExit(f"clbook takes {ours:.0f} MB a learner, over the target of {TARGET_MB} MB")


if __name__ == "__main__":
    main()
