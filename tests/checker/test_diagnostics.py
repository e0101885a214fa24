"""Every mistake gets its diagnostic at its line, and correct kernels get none."""

import json
import os
import re
from pathlib import Path

import pytest

import cases

pytestmark = pytest.mark.device

MISTAKES = sorted((cases.FOLDER / "mistakes").iterdir())
SNAPSHOTS = Path(__file__).parent.parent / "snapshots"

# The codes that a case gets where a driver truly does otherwise, as docs/drivers.md explains.
ELSEWHERE = {
    **{
        (driver, case): []
        for driver in ("PoCL 5.0", "PoCL 6.0", "PoCL 7.1", "Intel(R)", "NVIDIA")
        for case in ("printf-buffer-overflow", "printf/too much from one group")
    },
    **{
        (driver, "numerics/division that select throws away"): [
            "device-mismatch",
            "expectation-failed",
        ]
        for driver in ("PoCL 6.0", "PoCL 7.1")
    },
    ("Intel(R)", "host/malloc with a prototype"): [],
    ("NVIDIA", "host/malloc with a prototype"): [],
    ("NVIDIA", "style/every right format"): ["printf-format"],
}


def complaints(cell):
    return [d for d in cell.diagnostics if d.severity != "note"]


def check_snapshot(kernel, name, cell):
    """Compares what the learner reads with its snapshot. UPDATE_SNAPSHOTS=1 rewrites that."""
    # Each compiler has its own words.
    if kernel.driver != "PoCL 3.1":
        assert "CLBOOK_TEST_SNAPSHOTS" not in os.environ, "the snapshots are of PoCL 3.1"
        return
    warnings = [d["text/plain"] for d in cell.displays if d["text/plain"].startswith("warning[")]
    text = "\n".join([*warnings, re.sub(r"\x1b\[[0-9;]*m", "", cell.traceback)]).strip() + "\n"
    text = re.sub(r"cell \[\d+\]", "cell", text)
    # Figures that differ from machine to machine.
    text = re.sub(r"(this device allows|[\d,]+ of [\d,]+ lines came) .*", "…", text)
    # How much of a large launch is sampled follows the budget.
    text = re.sub(r"(at least )?[\d,]+(?= of the [\d,]{7,} work-items)", "…", text)
    # What a divergent barrier does to a device is undefined.
    text = re.sub(r".*the device did hang.*\n", "", text)
    path = SNAPSHOTS / f"{re.sub(r'[^a-z0-9_/]+', '-', name.lower())}.txt"
    if os.environ.get("UPDATE_SNAPSHOTS"):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    assert text == path.read_text()


def differs_here(kernel, name, cell):
    """Whether the case is in ELSEWHERE for this driver, which it must then follow."""
    codes = ELSEWHERE.get((kernel.driver, name))
    assert codes in (None, [d.code for d in complaints(cell)]), cell
    return codes is not None


def run(kernel, case):
    for earlier in case.cells[:-1]:
        kernel.ok(earlier)
    return kernel.run(case.cells[-1])


@pytest.mark.parametrize(
    "folder", [f for f in MISTAKES if (f / "bad.cell").exists()], ids=lambda f: f.name
)
def test_a_reported_mistake_is_diagnosed(kernel, folder):
    case = json.loads((folder / "case.json").read_text())
    cell = kernel.run((folder / "bad.cell").read_text())
    if differs_here(kernel, folder.name, cell):
        return
    [found] = complaints(cell)
    assert found.code in case["codes"]
    assert found.line in case["lines"]
    assert found.severity == case.get("severity", found.severity)
    assert found.help
    assert re.search(case.get("mentions", ""), f"{found.message}\n{found.help}")
    assert cell.stderr == ""
    check_snapshot(kernel, f"mistakes/{folder.name}", cell)


@pytest.mark.parametrize(
    "folder", [f for f in MISTAKES if (f / "good.cell").exists()], ids=lambda f: f.name
)
def test_its_mended_form_is_quiet_and_right(kernel, folder):
    case = json.loads((folder / "case.json").read_text())
    cell = kernel.ok((folder / "good.cell").read_text())
    assert cell.diagnostics == []
    assert sorted(cell.stdout.splitlines()) == sorted(case.get("good_prints", []))


@pytest.mark.parametrize("case", cases.under("variants"), ids=str)
def test_a_variant_gets_one_diagnostic_for_its_one_cause(kernel, case):
    cell = run(kernel, case)
    if differs_here(kernel, case.name, cell):
        return
    assert [(d.severity, d.code, d.line) for d in complaints(cell)] == case.expected, cell.traceback
    assert all(d.help for d in cell.diagnostics)
    check_snapshot(kernel, case.name, cell)
    if case.cure:
        for quote in case.cure.quotes:
            assert any(quote in d.help for d in cell.diagnostics), cell.traceback or cell.text
        assert kernel.ok(case.cure.cell).diagnostics == []


def test_a_warning_comes_again_when_the_driver_has_seen_the_program(new_kernel):
    for _ in range(2):
        cell = new_kernel().ok("%%opencl\nkernel void again(global int *a) { a[0] == 1; }")
        assert cell.codes == ["compile-warning"]


@pytest.mark.parametrize("case", cases.under("correct"), ids=str)
def test_a_correct_kernel_is_checked_and_gets_no_alarm(kernel, case):
    cell = run(kernel, case)
    if differs_here(kernel, case.name, cell):
        return
    assert (cell.status, cell.diagnostics) == ("ok", []), cell.traceback or cell.text
