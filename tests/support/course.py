"""Runs the course's notebooks, and tells the SYCL twins from those that need no SYCL compiler."""

import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path

import nbformat
import pytest

from client import ROOT, TIMEOUT

RELEASED = ROOT / "tests" / "released"


def is_twin(path: Path) -> bool:
    return path.stem.endswith("-sycl")


def marked(paths: Iterable[Path]) -> list[object]:
    """Lessons or notebooks as test parameters, with the `sycl` marker on the twins."""
    return [
        pytest.param(path, id=path.stem, marks=[pytest.mark.sycl] if is_twin(path) else [])
        for path in paths
    ]


def execute(source: Path, folder: Path) -> list[nbformat.NotebookNode]:
    """The code cells of a copy that Jupyter has run. Just those tagged to fail must have failed."""
    path = shutil.copy(source, folder)
    command = [sys.executable, "-m", "jupyter", "execute", "--inplace", f"--timeout={TIMEOUT}"]
    done = subprocess.run([*command, path], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr

    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for cell in cells:
        failed = any(output.output_type == "error" for output in cell.outputs)
        assert failed == ("raises-exception" in cell.metadata.get("tags", [])), cell.source
    return cells


def endings(notebook: nbformat.NotebookNode) -> tuple[list[str], list[str]]:
    """The values of a notebook's Rust cells, and the names of its errors."""
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    values = [o.data["text/plain"] for o in outputs if o.output_type == "execute_result"]
    return values, [o.ename for o in outputs if o.output_type == "error"]
