"""nbgrader for a course of clbook notebooks. docs/grading.md is the reference."""

import atexit
import shutil
import tempfile
from typing import Any

from nbformat import NotebookNode, v4
from nbgrader import utils
from nbgrader.converters import Autograde
from nbgrader.preprocessors import Execute

# A test cell with one of these diagnostics earns nothing, even as a warning or a note.
FORFEITS = {"data-race", "not-checked"}

RACE = """%%opencl
kernel void race(global int *a) { a[0] = get_global_id(0); }
%buffer int a[1]
%launch race(a) global=2 check=on"""


class CheckedExecute(Execute):  # type: ignore[misc]
    """Runs a submission, and fails the test cells that passed without proving anything."""

    checker_works = False
    answer_failed = False
    follows_a_test = False

    def preprocess(self, nb: NotebookNode, resources: Any = None, km: Any = None) -> Any:
        if not self.checker_works:
            self.require_checker(nb.metadata.kernelspec, resources)
        self.answer_failed = False
        return super().preprocess(nb, resources, km)

    def require_checker(self, kernelspec: NotebookNode, resources: Any) -> None:
        """Without a checker every race would pass, and without a device every answer fail."""
        cell = v4.new_code_cell(RACE)
        trial = v4.new_notebook(cells=[cell], metadata={"kernelspec": kernelspec})
        super().preprocess(trial, resources)
        if not any(output.get("ename") == "data-race" for output in trial.cells[0].outputs):
            raise RuntimeError("not graded: clbook cannot find races here; run `clbook doctor`")
        self.checker_works = True

    def on_cell_executed(self, cell: NotebookNode, execute_reply: Any, **rest: Any) -> None:
        super().on_cell_executed(cell=cell, execute_reply=execute_reply, **rest)
        failed = execute_reply["content"]["status"] != "ok"
        if utils.is_solution(cell):
            # A task's answer may span several cells, which end at its first test.
            self.answer_failed = failed or (self.answer_failed and not self.follows_a_test)
            self.follows_a_test = False
            return
        self.follows_a_test |= utils.is_grade(cell)
        if utils.is_grade(cell) and failed:
            # nbgrader takes a value for the mark, and never sees an error that follows it.
            cell.outputs[:] = [o for o in cell.outputs if o.output_type != "execute_result"]
        elif utils.is_grade(cell):
            found = execute_reply["metadata"].get("clbook", {}).get("diagnostics", [])
            forfeit = next((entry for entry in found if entry["code"] in FORFEITS), None)
            if self.answer_failed:
                # A failed build replaces nothing, so the test may have launched an older kernel.
                fail(cell, "answer-failed", "the answer's own cell ended with an error")
            elif forfeit:
                fail(cell, forfeit["code"], forfeit["message"])


def fail(cell: NotebookNode, code: str, reason: str) -> None:
    error = v4.new_output("error", ename=code, evalue=reason, traceback=[f"No marks: {reason}"])
    cell.outputs.insert(0, error)


c = get_config()  # type: ignore[name-defined]  # noqa: F821

c.CourseDirectory.course_id = "opencl"

# The kernelspec's language is Rust, whose comments are also OpenCL C's.
c.ClearSolutions.code_stub = {"rust": "// YOUR CODE HERE"}

c.Autograde.autograde_preprocessors = [
    CheckedExecute if step is Execute else step
    for step in Autograde.autograde_preprocessors.default()
]
# Seconds for each cell. The first Rust cell of a notebook needs several.
c.Execute.timeout = 60

# Over TCP, any user of the machine could subscribe to the kernel and read the hidden tests.
sockets = tempfile.mkdtemp(prefix="clbook-grading-")
atexit.register(shutil.rmtree, sockets, ignore_errors=True)
c.KernelManager.transport = "ipc"
c.KernelManager.ip = f"{sockets}/kernel"
