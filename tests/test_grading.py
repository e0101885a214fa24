"""The example course in the real nbgrader: generate, release, fetch, submit, collect, autograde."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import nbformat
import pytest
from nbgrader.api import Gradebook

from client import ROOT

ASSIGNMENT, NOTEBOOK = "first-kernels", "problems"
STUB = "// YOUR CODE HERE"

RIGHT = {
    "differences": "if (i + 1 < n) out[i] = in[i + 1] - in[i];",
    "histogram": "atomic_add(bins + values[i], 1);",
    "mirror": "tile[size - 1 - mine] = data[i]; barrier(CLK_LOCAL_MEM_FENCE);data[i] = tile[mine];",
}
POINTS = {
    "differences-visible": 1,
    "differences-hidden": 2,
    "histogram-visible": 1,
    "histogram-hidden": 3,
    "mirror-visible": 1,
    "mirror-hidden": 2,
}


def both(question, code):
    return {f"{question}-visible": code, f"{question}-hidden": code}


# Each learner's answers where they differ from RIGHT, and the error of each test that they fail.
CLASS = {
    "right": ({}, {}),
    "wrong": (
        {"differences": "if (i < 4) out[i] = 3 + 2 * i;", "histogram": STUB},
        {"differences-hidden": "expectation-failed"} | both("histogram", "expectation-failed"),
    ),
    "racy": ({"histogram": "bins[values[i]]++;"}, both("histogram", "data-race")),
    "racy-with-equal-values": (
        {"differences": "for (i = 0; i < n - 1; i++) out[i] = in[i + 1] - in[i];"},
        both("differences", "data-race"),
    ),
    "crashing": (
        {"differences": "out[(1L << 44) + i] = 1;"},
        both("differences", "out-of-bounds"),
    ),
    "endless": (
        {"differences": f"while (n == 7) atomic_inc(out); {RIGHT['differences']}"},
        {"differences-hidden": "CellTimeoutError"},
    ),
    "unchecked": (
        {"histogram": "if (__builtin_bitreverse32(i) != 1) bins[values[i]]++;"},
        both("histogram", "not-checked"),
    ),
    "stale": ({"mirror": "this does not compile"}, both("mirror", "answer-failed")),
    "editing-tests": (
        {"mirror": STUB},
        {"mirror-visible": "expectation-failed", "mirror-hidden": "deleted"},
    ),
}


@dataclass
class Course:
    root: Path

    def nbgrader(self, *arguments, cwd=None, status=0, **env):
        # nbgrader runs `alembic` by name.
        env["PATH"] = f"{Path(sys.executable).parent}:{os.environ['PATH']}"
        done = subprocess.run(
            ["nbgrader", *arguments],
            cwd=cwd or self.root,
            env=os.environ | {"JUPYTER_CONFIG_DIR": str(self.root.parent)} | env,
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stderr
        return done.stderr

    def cells(self, *folders):
        path = self.root.joinpath(*folders, ASSIGNMENT, f"{NOTEBOOK}.ipynb")
        return by_name(nbformat.read(path, as_version=4))

    def marks(self, learner):
        with Gradebook(f"sqlite:///{self.root}/gradebook.db") as book:
            grades = book.find_submission_notebook(NOTEBOOK, ASSIGNMENT, learner).grades
            return {grade.name: grade.score for grade in grades}


def by_name(notebook):
    return {c.metadata.nbgrader.grade_id: c for c in notebook.cells if "nbgrader" in c.metadata}


def errors(cell):
    return [output for output in cell.outputs if output.output_type == "error"]


def answer(path, learner):
    notebook = nbformat.read(path, as_version=4)
    cells = by_name(notebook)
    if learner == "stale":
        draft = nbformat.v4.new_code_cell(cells["mirror"].source.replace(STUB, RIGHT["mirror"]))
        notebook.cells.insert(notebook.cells.index(cells["mirror"]), draft)
    if learner == "editing-tests":
        cells["mirror-visible"].source = "%who"
        notebook.cells.remove(cells["mirror-hidden"])
    for question, code in (RIGHT | CLASS[learner][0]).items():
        cells[question].source = cells[question].source.replace(STUB, code)
    nbformat.write(notebook, path)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("grading")
    course = Course(shutil.copytree(ROOT / "classroom" / "course", folder / "course"))
    exchange, desk = folder / "exchange", folder / "desk"
    exchange.mkdir()
    desk.mkdir()
    (folder / "nbgrader_config.py").write_text(
        f"c.CourseDirectory.course_id = 'opencl'\nc.Exchange.root = {str(exchange)!r}\n"
        f"c.Exchange.cache = {str(folder / 'cache')!r}\n"
    )
    course.nbgrader("generate_assignment", ASSIGNMENT)
    course.nbgrader("release_assignment", ASSIGNMENT)
    course.nbgrader("fetch_assignment", ASSIGNMENT, cwd=desk)
    path = desk / ASSIGNMENT / f"{NOTEBOOK}.ipynb"
    fetched = path.read_text()
    for learner in CLASS:
        path.write_text(fetched)
        answer(path, learner)
        course.nbgrader("submit", ASSIGNMENT, f"--student={learner}", cwd=desk)
    course.nbgrader("collect", ASSIGNMENT)
    course.nbgrader("autograde", ASSIGNMENT, "--Execute.timeout=20")
    return course


def test_the_release_holds_no_solution_and_no_hidden_test(course):
    cells = course.cells("release")
    for question in RIGHT:
        assert STUB in cells[question].source
        assert "%expect" in cells[f"{question}-visible"].source
        assert "%expect" not in cells[f"{question}-hidden"].source
    assert "atomic" not in cells["histogram"].source


def test_the_model_answers_pass(course):
    source = course.root / "source" / ASSIGNMENT / f"{NOTEBOOK}.ipynb"
    command = [sys.executable, "-m", "jupyter", "execute", source]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("learner", CLASS)
def test_marks(course, learner):
    failures = CLASS[learner][1]
    tests = {n: cell for n, cell in course.cells("autograded", learner).items() if n in POINTS}
    failed = {name: errors(cell)[-1].ename for name, cell in tests.items() if errors(cell)}
    assert failed | dict.fromkeys(POINTS.keys() - tests.keys(), "deleted") == failures
    assert course.marks(learner) == POINTS | dict.fromkeys(failures, 0)


def test_the_racy_answer_had_the_right_values(course):
    (error,) = errors(course.cells("autograded", "racy")["histogram-visible"])
    assert "expectation-failed" not in "".join(error.traceback)


def test_nobody_is_graded_without_the_checker(course, tmp_path):
    copy = Course(shutil.copytree(course.root, tmp_path / "course"))
    shutil.rmtree(copy.root / "autograded")
    log = copy.nbgrader("autograde", ASSIGNMENT, "--student=racy", status=1, CLBOOK_OCLGRIND="off")
    assert "clbook cannot find races here" in log
    assert not list(copy.root.glob("autograded/**/*.ipynb"))
