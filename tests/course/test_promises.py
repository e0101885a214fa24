"""What follows the last release's docs keeps working, and what its users stored opens whole.

tests/released holds that release's files, the notebooks without their outputs. They are never
edited. The course crate's tests show that the sources still give those notebooks.
"""

import json
import re
import shutil
import subprocess
from dataclasses import asdict

import pytest

from client import BINARY
from course import RELEASED, execute, marked
from grading import ASSIGNMENT, Course

BLOCK = re.compile(r"^```(\w+)(.*)\n((?:.*\n)*?)```$", re.MULTILINE)
EXAMPLES = BLOCK.findall((RELEASED / "cells.md").read_text())
# Two cells make a mistake on purpose, to show that nothing reported it. They still run, and warn.
NOW_WARNED = {
    "sycl::stream out(64, 32, handler);": "printf-truncated",
    "Buffer::<RampRef>::create(": "host-pointer",
}


def claims(source):
    """For each cell of a lesson, its fence's attributes and the lines of its claims."""
    cells, last = [], {}
    for kind, attributes, body in BLOCK.findall(source.read_text()):
        if kind == "clbook":
            last = dict(attribute.split("=") for attribute in attributes.split())
            cells.append(last)
        elif kind == "solution":
            last = {}
        elif kind in ("prints", "shows"):
            last.setdefault(kind, []).extend(body.splitlines())
    return cells


@pytest.mark.parametrize("source", marked(sorted(RELEASED.glob("lessons/*.md"))))
def test_a_notebook_does_what_its_lesson_states(source, tmp_path):
    cells = execute(RELEASED / "notebooks" / f"{source.stem}.ipynb", tmp_path)
    for cell, stated in zip(cells, claims(source), strict=True):
        errors = [output.ename for output in cell.outputs if output.output_type == "error"]
        assert errors == ([stated["fails"]] if "fails" in stated else []), cell.source

        shown = "\n".join(output.data["text/plain"] for output in cell.outputs if "data" in output)
        warnings = set(re.findall(r"warning\[([\w-]+)\]", shown))
        expected = {stated["warns"]} if "warns" in stated else set()
        expected |= {code for text, code in NOW_WARNED.items() if text in cell.source}
        if not errors:
            assert warnings == expected, cell.source
        for line in stated.get("shows", []):
            assert line in shown, cell.source
        if "prints" in stated:
            printed = "".join(o.text for o in cell.outputs if o.get("name") == "stdout")
            assert sorted(map(str.rstrip, printed.splitlines())) == sorted(stated["prints"])


def gets_a_new_warning(source):
    return any(text in source.read_text() for text in NOW_WARNED)


@pytest.mark.parametrize(
    "source", marked(sorted(filter(gets_a_new_warning, RELEASED.glob("lessons/*.md"))))
)
def test_a_source_that_gets_a_new_warning_still_builds(source, tmp_path):
    command = [BINARY, "lessons", "build", source, tmp_path]
    done = subprocess.run(command, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr
    assert "warning: this cell warned of" in done.stderr
    assert (tmp_path / f"{source.stem}.ipynb").exists()


def test_the_examples_of_the_cell_language_run_in_order(new_kernel):
    kernel = new_kernel()
    cells = [kernel.ok(code) for kind, _, code in EXAMPLES if kind in ("c", "rust")]
    assert len(cells) == 9
    assert [d for cell in cells for d in cell.diagnostics if d.severity != "note"] == []


def test_a_diagnostic_has_the_documented_fields(new_kernel):
    (documented,) = (json.loads(code) for kind, _, code in EXAMPLES if kind == "json")
    found = new_kernel().run("%show z").diagnostics
    assert [asdict(diagnostic) for diagnostic in found] == documented["clbook"]["diagnostics"]


def test_the_example_assignment_gives_its_model_answers_full_marks(tmp_path):
    course = Course.copy_to(tmp_path)
    shutil.copy(RELEASED / "problems.ipynb", course.path("source"))
    course.nbgrader("generate_assignment", ASSIGNMENT)
    model, submission = course.read("source"), course.read("release")
    for theirs, cell in zip(model.cells, submission.cells, strict=True):
        if cell.metadata.nbgrader.solution:
            cell.source = theirs.source
    course.write(submission, "submitted", "learner")
    course.nbgrader("autograde", ASSIGNMENT)
    assert sum(course.marks("learner").values()) == 10
    graded = course.read("autograded", "learner")
    assert [cell.source for cell in graded.cells] == [cell.source for cell in model.cells]
