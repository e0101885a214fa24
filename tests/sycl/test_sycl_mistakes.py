"""Mistakes in SYCL programs, and the cures that their help gives."""

import json
import re
from pathlib import Path

import pytest

import cases

pytestmark = pytest.mark.sycl

HERE = Path(__file__).parent
MISTAKES = sorted((HERE / "mistakes").iterdir())
VARIANTS = [it for path in sorted(HERE.glob("variants/*.cells")) for it in cases.read(path)]
RUNS = 20


@pytest.mark.parametrize("folder", MISTAKES, ids=lambda folder: folder.name)
def test_a_mistake_is_explained_at_every_run_and_its_mended_form_is_quiet(kernel, folder):
    case = json.loads((folder / "case.json").read_text())
    bad, good = ((folder / name).read_text() for name in ("bad.cell", "good.cell"))
    # What does not compile is not cached, and does not depend on a run.
    for _ in range(1 if "compile-error" in case["codes"] else RUNS):
        found = kernel.run(bad).diagnostics
        assert found
        assert all(it.code in case["codes"] and it.line in case["lines"] for it in found), found
        assert re.search(case.get("mentions", "."), found[0].help)
    for _ in range(2):
        cell = kernel.ok(good)
        assert (cell.stdout.splitlines(), cell.diagnostics) == (case["good_prints"], [])


@pytest.mark.parametrize("case", VARIANTS, ids=str)
def test_a_variant_is_found_and_its_help_cures_it(kernel, case):
    found = kernel.run(case.cells[0]).diagnostics
    assert [(it.severity, it.code, it.line) for it in found] == case.expected, found
    assert [it for it in case.cure.quotes if it not in found[0].help] == [], found
    cured = kernel.ok(case.cure.cell)
    expected = re.findall(r"^// prints (.*)", case.cure.cell, flags=re.MULTILINE)
    assert (cured.stdout.splitlines(), cured.diagnostics) == (expected, [])
