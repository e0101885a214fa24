"""nbgrader for a course of clbook notebooks. docs/grading.md is the reference."""

import atexit
import os
import re
import shutil
import tempfile
from typing import Any

from nbformat import NotebookNode, from_dict, v4
from nbgrader import utils
from nbgrader.api import Gradebook
from nbgrader.converters import Autograde
from nbgrader.preprocessors import DeduplicateIds, Execute, NbGraderPreprocessor, SaveAutoGrades

RACE = """%%opencl
kernel void race(global int *a) { a[0] = get_global_id(0); }
%buffer int a[1]
%launch race(a) global=2 check=on"""

LAUNCH = re.compile(r"%launch\b|\bcl::launch\b")
LIMITED = re.compile(rf"{LAUNCH.pattern}|%profile\b")


class RestoreCells(NbGraderPreprocessor):  # type: ignore[misc]
    """Lets the gradebook, and no tag or metadata of the submission, say which cells are tests."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> Any:
        submitted = {}
        for cell in nb.cells:
            claim = cell.metadata.pop("nbgrader", None)
            # A pasted copy has its original's name. As in nbgrader, the last one counts.
            if isinstance(claim, dict):
                submitted[str(claim.get("grade_id"))] = cell
        place = len(nb.cells)
        for role, original in reversed(assigned_cells(resources["nbgrader"])):
            cell = submitted.get(role["grade_id"])
            if cell is not None:
                place = next(at for at, other in enumerate(nb.cells) if other is cell)
            elif role["locked"]:
                # As late as it can be, so that it follows the answer wherever that was written.
                cell = original
                nb.cells.insert(place, cell)
            else:
                continue
            cell.metadata = from_dict({"nbgrader": role})
        return nb, resources


def assigned_cells(job: Any) -> list[tuple[dict[str, Any], NotebookNode]]:
    """The nbgrader metadata and the original of each cell that has some, in order."""
    with Gradebook(job["db_url"]) as book:
        notebook = book.find_notebook(job["notebook"], job["assignment"])
        kinds = {
            "grade": {cell.name for cell in notebook.grade_cells},
            "solution": {cell.name for cell in notebook.solution_cells},
            "task": {cell.name for cell in notebook.task_cells},
        }
        points = {cell.name: cell.max_score for cell in notebook.grade_cells + notebook.task_cells}
        assigned = []
        for cell in notebook.source_cells:
            role = {"schema_version": 3, "grade_id": cell.name, "locked": cell.locked}
            role |= {kind: cell.name in names for kind, names in kinds.items()}
            if cell.name in points:
                role["points"] = points[cell.name]
            new: Any = v4.new_code_cell if cell.cell_type == "code" else v4.new_markdown_cell
            assigned.append((role, new(cell.source)))
        return assigned


class CheckedExecute(Execute):  # type: ignore[misc]
    """Runs a submission, and finds the test cells that passed without proving anything."""

    checker_works = False

    def preprocess(self, nb: NotebookNode, resources: Any = None, km: Any = None) -> Any:
        # Why each test that is left for the teacher was, by its name.
        self.unproved: dict[str, str] = {}
        resources["unproved"] = self.unproved
        # What went wrong in the learner's cells of this question.
        self.doubt: str | None = None
        self.follows_a_test = False
        if self.timeout and self.timeout > 0:
            # Unlike nbgrader's timeout, this tells a slow checker from an answer that never ends.
            os.environ.setdefault("CLBOOK_LAUNCH_SECONDS", str(self.timeout))
            self.timeout_func = lambda cell: self.timeout * (1 + len(LIMITED.findall(cell.source)))
        if not self.checker_works:
            self.require_checker(nb.metadata.kernelspec, resources)
        return super().preprocess(nb, resources, km)

    def require_checker(self, kernelspec: NotebookNode, resources: Any) -> None:
        """Without a checker every race would pass, and without a device every answer fail."""
        cell = v4.new_code_cell(RACE)
        trial = v4.new_notebook(cells=[cell], metadata={"kernelspec": kernelspec})
        super().preprocess(trial, resources)
        if not any(output.get("ename") == "data-race" for output in trial.cells[0].outputs):
            raise RuntimeError("not graded: clbook cannot find races here; run `clbook doctor`")
        self.checker_works, self.doubt = True, None

    def on_cell_start(self, cell: NotebookNode, **rest: Any) -> None:
        # A question's answer may span several cells, which end at its first test.
        if utils.is_solution(cell) and self.follows_a_test:
            self.doubt, self.follows_a_test = None, False

    def on_cell_executed(self, cell: NotebookNode, execute_reply: Any, **rest: Any) -> None:
        super().on_cell_executed(cell=cell, execute_reply=execute_reply, **rest)
        error = execute_reply["content"].get("ename")
        reported = execute_reply.get("metadata", {}).get("clbook", {}).get("diagnostics", [])
        found = {entry["code"]: entry["message"] for entry in reported}
        if not utils.is_locked(cell):
            fault = "it failed" if error else found.get("data-race") or found.get("not-checked")
            if fault:
                self.doubt = f"this test relies on cell [{cell.execution_count}] ({fault})"
        elif utils.is_grade(cell):
            self.follows_a_test = True
            self.judge(cell, error, found)

    def judge(self, test: NotebookNode, error: str | None, found: dict[str, str]) -> None:
        # A test that launches nothing sees only what the learner's cells left behind.
        doubt = found.get("not-checked") or (not LAUNCH.search(test.source) and self.doubt)
        if error == "no-trace" and "data-race" not in found:
            # A kernel that the checker cannot run has no profile, whatever its method.
            self.leave(test, found["no-trace"])
        elif error:
            # nbgrader takes a value for the mark, and never sees an error that follows it.
            test.outputs[:] = [o for o in test.outputs if o.output_type != "execute_result"]
        elif race := found.get("data-race"):
            lines = [f"No marks: {race}"]
            refusal = v4.new_output("error", ename="data-race", evalue=race, traceback=lines)
            test.outputs.insert(0, refusal)
        elif doubt and not utils.has_failed(test):
            self.leave(test, doubt)

    def leave(self, test: NotebookNode, reason: str) -> None:
        self.unproved[test.metadata.nbgrader.grade_id] = reason
        notice = {"text/plain": f"Left for the teacher to mark: {reason}"}
        test.outputs.insert(0, v4.new_output("display_data", notice))


class SaveProvedGrades(SaveAutoGrades):  # type: ignore[misc]
    """Gives an unproved test no automatic mark, which is how nbgrader asks for the teacher's."""

    def preprocess(self, nb: NotebookNode, resources: Any) -> Any:
        nb, resources = super().preprocess(nb, resources)
        with Gradebook(self.db_url) as book:
            for name, reason in resources["unproved"].items():
                grade = book.find_grade(name, self.notebook_id, self.assignment_id, self.student_id)
                grade.auto_score, grade.needs_manual_grade = None, True
                self.log.warning("Mark %s of %s by hand: %s", name, self.student_id, reason)
            book.db.commit()
        return nb, resources


c = get_config()  # type: ignore[name-defined]  # noqa: F821

c.CourseDirectory.course_id = "opencl"

# The kernelspec's language is Rust, whose comments are also OpenCL C's.
c.ClearSolutions.code_stub = {"rust": "// YOUR CODE HERE"}

OURS = {DeduplicateIds: RestoreCells, Execute: CheckedExecute, SaveAutoGrades: SaveProvedGrades}
for stage in ("sanitize_preprocessors", "autograde_preprocessors"):
    c.Autograde[stage] = [OURS.get(step, step) for step in getattr(Autograde, stage).default()]
# Seconds for each cell, and for each launch. The first Rust cell of a notebook needs several.
c.Execute.timeout = 60

# Over TCP, any user of the machine could subscribe to the kernel and read the hidden tests.
# A socket's path holds 107 bytes, and one under TMPDIR may be longer.
sockets = tempfile.mkdtemp(prefix="clbook-grading-", dir="/tmp")
atexit.register(shutil.rmtree, sockets, ignore_errors=True)
c.KernelManager.transport = "ipc"
c.KernelManager.ip = f"{sockets}/kernel"
