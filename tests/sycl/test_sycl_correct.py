"""Correct SYCL programs. Each `.out` is what its program printed, built and run plainly."""

from pathlib import Path

import pytest

pytestmark = pytest.mark.sycl

PROGRAMS = sorted((Path(__file__).parent / "correct").glob("*.cpp"))


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.stem)
def test_it_is_checked_whole_and_prints_what_it_prints_alone(kernel, path):
    cell = kernel.ok(f"%%sycl\n{path.read_text()}")
    assert (cell.diagnostics, cell.stderr) == ([], "")
    assert cell.stdout == path.with_suffix(".out").read_text()
