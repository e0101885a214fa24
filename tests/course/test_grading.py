"""The example course in the real nbgrader: generate, release, fetch, submit, collect, autograde."""

import copy
import shutil
import subprocess
import sys

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_raw_cell

from grading import ASSIGNMENT, NOTEBOOK, Course, by_name

STUB = "// YOUR CODE HERE"

WAIT = "barrier(CLK_LOCAL_MEM_FENCE);"
STAGE = f"tile[mine] = in[i]; {WAIT}"
STORE = "if (mine == 0) sums[g] = tile[0];"


def halving(body):
    return f"{STAGE} for (int s = size / 2; s; s /= 2) {{ {body} {WAIT} }}"


def doubling(body, factor=2):
    return f"{STAGE} for (int s = 1; s < size; s *= {factor}) {{ {body} {WAIT} }}"


SEQUENTIAL = halving("if (mine < s) tile[mine] += tile[mine + s];")
UNROLLED = "".join(
    f"if (size > {s} && mine < {s}) tile[mine] += tile[mine + {s}]; {WAIT}"
    for s in (128, 64, 32, 16, 8, 4, 2, 1)
)
BY_FOURS = "if (mine % (4 * s) == 0) for (int k = s; k < min(4 * s, size); k += s)"
SERIAL = "if (mine == 0) for (int k = 1; k < size; k++)"

RIGHT = {
    "differences": "if (i + 1 < n) out[i] = in[i + 1] - in[i];",
    "histogram": "atomic_add(bins + values[i], 1);",
    "mirror": "tile[size - 1 - mine] = data[i]; barrier(CLK_LOCAL_MEM_FENCE);data[i] = tile[mine];",
    "reduction": SEQUENTIAL + STORE,
}
POINTS = {
    "differences-visible": 1,
    "differences-hidden": 2,
    "histogram-visible": 1,
    "histogram-hidden": 3,
    "mirror-visible": 1,
    "mirror-hidden": 2,
    "reduction-visible": 1,
    "reduction-hidden": 1,
    "reduction-method": 3,
}


def both(question, code):
    return {f"{question}-visible": code, f"{question}-hidden": code}


# In place of an error: the test has no mark until the teacher gives one.
TEACHER = "teacher"
UNCHECKABLE = "(void)__builtin_readcyclecounter();"
# The device skips this loop, and the checker, which does not optimise, never gets to its end.
SLOW_TO_CHECK = "for (long k = 0; k < 1L << 50; k++) {}"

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
        {"differences-hidden": "limit-exceeded"},
    ),
    "unchecked": (
        {
            "differences": f"if (n == 7) {SLOW_TO_CHECK} {RIGHT['differences']}",
            "histogram": f"{UNCHECKABLE} {RIGHT['histogram']}",
            "mirror": f"{UNCHECKABLE} data[i] = 0;",
            "reduction": f"{UNCHECKABLE} {RIGHT['reduction']}",
        },
        {"differences-hidden": TEACHER}
        | both("histogram", TEACHER)
        | both("reduction", TEACHER)
        | {"reduction-method": TEACHER}
        | both("mirror", "expectation-failed"),
    ),
    "stale": ({"mirror": "this does not compile"}, both("mirror", "stale-kernel")),
    "in-new-cells": ({"differences": "nor does this"}, both("differences", "unknown-name")),
    "editing-tests": ({"mirror": STUB}, both("mirror", "expectation-failed")),
    "skipping": ({"histogram": STUB}, both("histogram", "expectation-failed")),
    "editing-metadata": ({"histogram": STUB}, both("histogram", "expectation-failed")),
}

# The same learners' reductions, which all give the right sums. Each tree earns every mark.
TREES = {
    "wrong": doubling("if (mine % (2 * s) == 0) tile[mine] += tile[mine + s];") + STORE,
    "racy": doubling("int k = 2 * s * mine; if (k < size) tile[k] += tile[k + s];") + STORE,
    "racy-with-equal-values": STAGE + UNROLLED + STORE,
    "crashing": SEQUENTIAL + "if (mine == 0) atomic_add(sums + g, tile[0]);",
    "endless": doubling(f"{BY_FOURS} tile[mine] += tile[mine + k];", 4) + STORE,
    "stale": halving(f"int v = tile[mine] + tile[mine ^ s]; {WAIT} tile[mine] = v;") + STORE,
}
# Each loses the marks for method, by this total.
NOT_TREES = {
    "in-new-cells": (f"{SERIAL} sums[g] += in[i + k]; if (!mine) sums[g] += in[i];", "most_global"),
    "editing-tests": ("atomic_add(sums + g, in[i]);", "atomics"),
    "skipping": (f"{STAGE} {SERIAL} tile[0] += tile[k]; {STORE}", "local_read_requests"),
    "editing-metadata": (
        f"{STAGE} int4 v = 0; if (mine == 0) {{ for (int k = 0; k < size / 4; k++)"
        "v += ((local int4 *)tile)[k]; sums[g] = v.x + v.y + v.z + v.w; }",
        "barriers",
    ),
}
for learner, tree in TREES.items():
    CLASS[learner][0]["reduction"] = tree
for learner, (other, _) in NOT_TREES.items():
    CLASS[learner][0]["reduction"] = other
    CLASS[learner][1]["reduction-method"] = "expectation-failed"


def errors(cell):
    return [output for output in cell.outputs if output.output_type == "error"]


def answer(path, learner):
    notebook = nbformat.read(path, as_version=4)
    cells = by_name(notebook)

    def insert(cell, beside, offset):
        notebook.cells.insert(notebook.cells.index(cells[beside]) + offset, cell)

    if learner == "stale":
        insert(new_code_cell(cells["mirror"].source.replace(STUB, RIGHT["mirror"])), "mirror", 0)
    for question, code in (RIGHT | CLASS[learner][0]).items():
        cells[question].source = cells[question].source.replace(STUB, code)
    if learner == "in-new-cells":
        for question, left in {"histogram": "", "mirror": "%%opencl\nan early try"}.items():
            insert(new_code_cell(cells[question].source), question, 1)
            cells[question].source = left
    if learner == "editing-tests":
        cells["mirror-visible"].source = "%who"
        for name in ("differences-visible", "differences-hidden", "mirror-hidden"):
            notebook.cells.remove(cells[name])
        for name in ("histogram", "histogram-visible"):
            pasted = copy.deepcopy(cells[name])
            pasted.id += "-copy"
            insert(pasted, name, 1)
    if learner == "skipping":
        for cell in notebook.cells:
            cell.metadata.tags = ["mine", "skip-execution"]
    if learner == "editing-metadata":
        cells["differences"].metadata.nbgrader.update(grade=True, points=5)
        cells["differences-visible"].metadata.nbgrader.grade = False
        cells["differences-hidden"].metadata.nbgrader.update(schema_version=1, points=20)
        cells["histogram-visible"].metadata.nbgrader.update(solution=True, locked=False)
        cells["histogram-hidden"].metadata.clear()
        cells["mirror-hidden"].metadata.nbgrader.grade_id = "renamed"
        raw = new_raw_cell("", metadata=cells["mirror-visible"].metadata)
        notebook.cells[notebook.cells.index(cells["mirror-visible"])] = raw
    nbformat.write(notebook, path)


@pytest.fixture(scope="module")
def course(tmp_path_factory):
    folder = tmp_path_factory.mktemp("grading")
    course = Course.copy_to(folder)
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
    cells = by_name(course.read("release"))
    for question in RIGHT:
        assert STUB in cells[question].source
        assert "%expect" in cells[f"{question}-visible"].source
        assert "%expect" not in cells[f"{question}-hidden"].source
    assert "atomic" not in cells["histogram"].source


def test_the_model_answers_pass(course):
    command = [sys.executable, "-m", "jupyter", "execute", course.path("source")]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("learner", CLASS)
def test_marks(course, learner):
    outcomes = CLASS[learner][1]
    left = [name for name, outcome in outcomes.items() if outcome == TEACHER]
    cells = by_name(course.read("autograded", learner))
    failed = {name: errors(cells[name])[-1].ename for name in POINTS if errors(cells[name])}
    noted = [name for name in POINTS if "Left for the teacher" in str(cells[name].outputs)]
    assert failed | dict.fromkeys(noted, TEACHER) == outcomes
    assert course.marks(learner) == POINTS | dict.fromkeys(outcomes, 0) | dict.fromkeys(left)


@pytest.mark.parametrize("learner", NOT_TREES)
def test_a_reduction_that_is_no_tree_is_told_which_total_shows_it(course, learner):
    first = errors(by_name(course.read("autograded", learner))["reduction-method"])[0]
    assert f"profile.{NOT_TREES[learner][1]}" in first.evalue


def test_a_test_that_launches_nothing_is_only_as_good_as_the_answers_launch(tmp_path):
    def cell(source, name, **role):
        plain = {"schema_version": 3, "grade": False, "solution": False, "locked": False}
        return new_code_cell(source, metadata={"nbgrader": plain | {"grade_id": name} | role})

    answers = {
        "racy": ("a[0]++;", "on", None),
        "unchecked": ("atomic_inc(a);", "off", None),
        "right": ("atomic_inc(a);", "on", 1),
        "wrong": ("atomic_dec(a);", "off", 0),
    }
    course = Course.copy_to(tmp_path)
    notebook = course.read("source")
    notebook.cells = []
    for name, (body, check, _) in answers.items():
        program = f"%%opencl\nkernel void k(global int *a) {{ {body} }}\n%buffer int a[1]\n"
        notebook.cells += [
            cell(
                f"{program}%launch k(a) global=2 local=2 check={check}",
                f"{name}-answer",
                solution=True,
            ),
            cell("%expect a == {2} within 1", name, grade=True, points=1),
        ]
    course.write(notebook, "source")
    course.write(notebook, "submitted", "learner")
    course.nbgrader("generate_assignment", ASSIGNMENT)
    log = course.nbgrader("autograde", ASSIGNMENT)
    assert course.marks("learner") == {name: mark for name, (*_, mark) in answers.items()}
    assert "Mark unchecked of learner by hand" in log


def test_the_racy_answer_had_the_right_values(course):
    (error,) = errors(by_name(course.read("autograded", "racy"))["histogram-visible"])
    assert "expectation-failed" not in "".join(error.traceback)


def test_nobody_is_graded_without_the_checker(course, tmp_path):
    other = Course(shutil.copytree(course.root, tmp_path / "course"))
    shutil.rmtree(other.root / "autograded")
    log = other.nbgrader("autograde", ASSIGNMENT, "--student=racy", status=1, CLBOOK_CHECKER="off")
    assert "clbook cannot find races here" in log
    assert not list(other.root.glob("autograded/**/*.ipynb"))
