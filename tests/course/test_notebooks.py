"""The shipped notebooks run from top to bottom in Jupyter's own runner."""

import json

import pytest

from client import ROOT
from course import RELEASED, execute, marked


def what_runs(path):
    notebook = json.loads(path.read_text())
    cells = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
    return notebook["metadata"], [(cell["source"], cell["metadata"].get("tags")) for cell in cells]


# test_promises.py runs these, with the same assertions and more.
RUN_ELSEWHERE = [what_runs(path) for path in RELEASED.glob("notebooks/[0-9]*.ipynb")]
NOTEBOOKS = sorted((ROOT / "notebooks").glob("*.ipynb"))


@pytest.mark.parametrize(
    "source", marked(path for path in NOTEBOOKS if what_runs(path) not in RUN_ELSEWHERE)
)
def test_jupyter_execute(source, tmp_path):
    assert execute(source, tmp_path)
