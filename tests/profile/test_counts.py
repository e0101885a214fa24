"""`%profile` against what a GPU counted. count_on_gpu.py fills gpu-counts.json."""

import json
from pathlib import Path

import pytest

CASES = json.loads(Path(__file__).with_name("gpu-counts.json").read_text())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_counts(kernel, case):
    """Where the model parts from the GPU, the case holds the model's counts too, and the reason."""
    model = case.get("model", {})
    assert bool(model) == ("reason" in case)
    assert all(count != case["counts"][name] for name, count in model.items())
    counts = case["counts"] | model
    expectations = [f"%expect profile.{name} == {count}" for name, count in counts.items()]
    assert kernel.ok(case["cell"] + "\n".join(expectations)).text.count("✓") == 8
