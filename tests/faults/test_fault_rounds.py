"""Seeded rounds of good launches and faults, with the notebook's state read back after each.

CLBOOK_TEST_ROUNDS sets their number, and CLBOOK_TEST_SEED their order.
"""

import os
import random
import time
from contextlib import suppress
from functools import partial

import psutil
import pytest

from cells import FAR, HAZARDS
from client import has_ended, wait_until

ROUNDS = int(os.environ.get("CLBOOK_TEST_ROUNDS", "40"))
SEED = int(os.environ.get("CLBOOK_TEST_SEED", "1"))
ITEMS = 8
KERNELS = 5

pytestmark = [pytest.mark.device, pytest.mark.timeout(900 + 10 * ROUNDS)]


class Learner:
    """Does each kind of round, and knows what the notebook must hold afterwards."""

    def __init__(self, kernel, chance):
        self.kernel, self.chance, self.round = kernel, chance, 0
        self.values = list(range(ITEMS))
        self.steps = {}
        kernel.ok(f"{HAZARDS}%buffer int sums[{ITEMS}] = iota")
        for number in range(KERNELS):
            kernel.ok(self.definition(number, 1))
            self.steps[number] = 1

    def definition(self, number, step):
        return f"""%%opencl
kernel void add{number}(global int *a, int round) {{
    a[get_global_id(0)] += {step};
    printf("round %d item %d\\n", round, (int)get_global_id(0));
}}"""

    def launch(self, number):
        return f"%launch add{number}(sums, {self.round}) global={ITEMS}"

    def launched(self, number, cell):
        """A launch either has its whole effect or none, and prints only its own lines."""
        lines = [f"round {self.round} item {item}" for item in range(ITEMS)]
        if cell.status == "ok":
            assert sorted(cell.stdout.splitlines()) == lines
            self.values = [value + self.steps[number] for value in self.values]
        assert all(line in lines for line in cell.stdout.splitlines()), cell

    def during(self, code, longest, disturb):
        msg_id = self.kernel.submit(code, stop_on_error=False)
        self.kernel.wait_for(msg_id, lambda message: message["msg_type"] == "execute_input")
        # This picks the moment of the fault. Every moment must do.
        time.sleep(self.chance.uniform(0, longest))
        disturb()
        return self.kernel.finish(msg_id)

    def kill_workers(self):
        workers = self.kernel.workers()
        for worker in self.chance.sample(
            workers, self.chance.randint(min(1, len(workers)), len(workers))
        ):
            with suppress(psutil.NoSuchProcess):
                worker.kill()
            wait_until(partial(has_ended, worker), "a worker to die")

    def good_launch(self):
        number = self.chance.randrange(KERNELS)
        self.launched(number, self.kernel.ok(self.launch(number)))

    def wild_write(self):
        index = self.chance.choice([1000, 1001 + self.chance.randrange(2000), 1 << 40, FAR])
        check = " check=off" if index == FAR else ""
        self.kernel.ok("%buffer int victim[1000]")
        # A write near the end succeeds, and the launch has its effect, so it gets a spare buffer.
        cell = self.kernel.run(
            f"%launch wild({'victim' if index < FAR else 'data'}, {index}) global=1{check}"
        )
        assert cell.ename in ("out-of-bounds", "device-crash"), cell
        assert cell.stdout == ""

    def endless_loop(self):
        code = f"%launch spin(data) global=1 {self.chance.choice(['', 'check=on', 'check=off'])}"
        cell = self.during(code, 0.6, self.kernel.interrupt)
        assert (cell.ename, cell.stdout) == ("interrupted", ""), cell

    def kill_in_a_launch(self):
        number = self.chance.randrange(KERNELS)
        cell = self.during(self.launch(number), self.chance.choice([0.003, 0.2]), self.kill_workers)
        assert cell.ename in (None, "device-crash"), cell
        self.launched(number, cell)

    def fault_in_a_build(self):
        number, step = self.chance.randrange(KERNELS), self.chance.randrange(1, 1000)
        disturb = self.chance.choice([self.kill_workers, self.kernel.interrupt])
        cell = self.during(self.definition(number, step), 0.05, disturb)
        assert cell.ename in (None, "device-crash", "interrupted"), cell
        if cell.status != "ok":
            self.kernel.fails(self.launch(number), "stale-kernel")
            self.kernel.ok(self.definition(number, step))
        self.steps[number] = step

    def read_back(self):
        values = ", ".join(map(str, self.values))
        cell = self.kernel.ok(f"%expect sums == {{{values}}}\n%expect data == iota")
        assert cell.stdout == ""
        assert self.kernel.unread() == []

    def is_ready(self):
        with suppress(psutil.NoSuchProcess):
            waiting = [it for worker in self.kernel.workers() for it in worker.children()]
            names = [it.name()[:5] for it in waiting if it.status() == psutil.STATUS_SLEEPING]
            return {"clang", "llvm-"} <= set(names)
        return False

    def footprint(self, temp):
        """Taken with every kernel built and launched, so that the workers are at their fullest."""
        for number in range(KERNELS):
            self.launched(number, self.kernel.ok(self.launch(number)))
        self.read_back()
        wait_until(self.is_ready, "the next clang and llvm-spirv to start")
        processes = self.kernel.processes()
        counts = {
            "processes": len(processes),
            "descriptors": sum(process.num_fds() for process in processes),
            "threads": processes[0].num_threads(),
            "temporary files": len(list(temp.rglob("*"))),
        }
        return counts, [process.memory_info().rss / 1e6 for process in processes]


def test_no_mix_of_faults_costs_state_or_leaks(new_kernel, tmp_path):
    learner = Learner(new_kernel(env={"TMPDIR": str(tmp_path)}), random.Random(SEED))
    kinds = [
        learner.good_launch,
        learner.wild_write,
        learner.endless_loop,
        learner.kill_in_a_launch,
        learner.fault_in_a_build,
    ]

    def play(rounds):
        for kind in rounds:
            learner.round += 1
            kind()
            learner.read_back()
        return learner.footprint(tmp_path)

    counts_before, megabytes_before = play(kinds)
    counts, megabytes = play(learner.chance.choices(kinds, k=ROUNDS))
    print(f"before: {counts_before} {megabytes_before}\nafter: {counts} {megabytes}")
    assert counts == counts_before, list(tmp_path.rglob("*"))
    assert megabytes[0] < megabytes_before[0] + 4
    # A worker that has compiled is larger than one that found its programs in the driver's cache.
    assert sum(megabytes) < 1.25 * sum(megabytes_before)
