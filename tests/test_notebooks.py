"""The shipped notebooks run from top to bottom in Jupyter's own runner."""

import shutil
import subprocess
import sys

import nbformat
import pytest

from client import ROOT, TIMEOUT
from course import marked

NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))


@pytest.mark.parametrize("source", marked(NOTEBOOKS))
def test_jupyter_execute(source, tmp_path):
    path = shutil.copy(source, tmp_path)
    command = [sys.executable, "-m", "jupyter", "execute", "--inplace", f"--timeout={TIMEOUT}"]
    done = subprocess.run([*command, path], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr

    notebook = nbformat.read(path, as_version=4)
    nbformat.validate(notebook)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert cells
    for cell in cells:
        failed = any(output.output_type == "error" for output in cell.outputs)
        assert failed == ("raises-exception" in cell.metadata.get("tags", [])), cell.source
