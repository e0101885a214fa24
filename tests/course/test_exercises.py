"""`%hint` and `%solution`, for the course's exercises and a teacher's own."""

import json
import re

import nbformat
import pytest

from client import ROOT
from test_lessons import SMALL_LESSON, succeeds

EXERCISES = {
    cell.metadata.clbook.exercise: cell
    for path in (ROOT / "notebooks").glob("*.ipynb")
    for cell in nbformat.read(path, as_version=4).cells
    if "clbook" in cell.metadata
}


def test_there_are_thirty_each_with_two_checks():
    assert len(EXERCISES) >= 30
    for name, cell in EXERCISES.items():
        checks = re.findall(r"^\s*(?:%expect|assert).*", cell.source, re.MULTILINE)
        assert len(set(checks)) >= 2, name


def test_each_hint_adds_one_step_and_the_solution_passes(kernel):
    cell = EXERCISES["any-size"]
    hints = cell.metadata.clbook.hints
    kernel.fails(cell.source, "expectation-failed")
    kernel.ok("%who")
    for given in (1, 2, 3, 3):
        text = kernel.ok("%hint").text
        assert [hint in text for hint in hints] == [n < given for n in range(3)]
        assert ("%solution" in text) == (given == 3)
    kernel.ok(kernel.ok("%solution").text.removeprefix("```c\n").removesuffix("```"))


@pytest.mark.parametrize("line", ["// exercise: gaps", "\t//Exercise:gaps  \r"])
def test_an_exercise_that_does_not_compile_is_still_the_current_one(kernel, line):
    kernel.run("// exercise: mirror\n%who")
    kernel.fails(f"%%opencl\n{line}\nnonsense", "compile-error")
    assert "kernel void measure" in kernel.ok("%solution").text
    assert "kernel void mirror" in kernel.ok("%solution mirror").text


def test_with_no_exercise_the_error_says_what_to_do(new_kernel):
    kernel = new_kernel()
    assert "run the exercise's cell" in kernel.fails("%hint", "unknown-name").help
    assert "`gaps`" in kernel.fails("%hint gap", "unknown-name").help


def test_a_teachers_exercise_comes_before_the_courses(new_kernel, tmp_path):
    succeeds("write", tmp_path)
    (tmp_path / "broken.ipynb").write_text(json.dumps({"cells": 3}))
    (tmp_path / "mine.md").write_text(SMALL_LESSON.replace("copy", "gaps"))
    succeeds("build", tmp_path, tmp_path)
    kernel = new_kernel(cwd=tmp_path, env={"JPY_SESSION_NAME": str(tmp_path / "mine.ipynb")})
    assert "Use `n`." in kernel.ok("%hint gaps").text
    assert "kernel void mirror" in kernel.ok("%solution mirror").text


def test_html_in_a_hint_stays_text(new_kernel, tmp_path):
    hint = {"exercise": "trap", "hints": ["<img src=x onerror=go()> and `a<b>`"], "solution": ""}
    (tmp_path / "trap.ipynb").write_text(json.dumps({"cells": [{"metadata": {"clbook": hint}}]}))
    (shown,) = new_kernel(cwd=tmp_path).ok("%hint trap").displays
    assert "&lt;img src=x onerror=go()> and `a<b>`" in shown["text/markdown"]


def test_hints_name_their_exercise_and_can_be_counted(new_kernel):
    kernel = new_kernel()
    kernel.fails(EXERCISES["any-size"].source, "expectation-failed")
    kernel.ok(EXERCISES["mirror"].metadata.clbook.solution)
    hints = EXERCISES["any-size"].metadata.clbook.hints
    for line in ("%hint 2", "%hint 2", "%hint any-size 2"):
        text = kernel.ok(line).text
        assert "any-size" in text.splitlines()[0]
        assert [hint in text for hint in hints[:3]] == [True, True, False]
    assert "last hint" in kernel.ok("%hint 99").text
    assert "`%hint 2`" in kernel.fails("%hint 0", "directive-syntax").help


def test_help_is_for_the_exercise_above_the_asking_cell(new_kernel, tmp_path):
    asking = nbformat.v4.new_code_cell("%solution")
    cells = [EXERCISES["gaps"], asking, EXERCISES["mirror"]]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "mine.ipynb")
    kernel = new_kernel(cwd=tmp_path, env={"JPY_SESSION_NAME": str(tmp_path / "mine.ipynb")})
    kernel.run(EXERCISES["mirror"].source)
    for cell_id, heading in (
        (asking.id, "**gaps**, the one above"),
        ("new", "**mirror**, the last"),
    ):
        request = kernel.client.session.msg(
            "execute_request", {"code": asking.source}, metadata={"cellId": cell_id}
        )
        kernel.client.shell_channel.send(request)
        (shown,) = kernel.finish(request["header"]["msg_id"]).displays
        assert heading in shown["text/markdown"]


def test_a_notebook_without_solutions_says_so(new_kernel, tmp_path):
    bare = {"exercise": "bare", "hints": ["Think."], "task": "// exercise: bare\n%expect 1 == 2"}
    (tmp_path / "a.ipynb").write_text(json.dumps({"cells": [{"metadata": {"clbook": bare}}]}))
    kernel = new_kernel(cwd=tmp_path)
    assert "without solutions" in kernel.ok("%solution bare").text
    assert "%solution" not in kernel.ok("%hint bare").text
    assert "solved" not in kernel.ok("// exercise: bare\n%expect 2 == 2").text


def test_an_interrupt_stops_the_queue_behind_a_cell_that_may_fail(kernel):
    endless = "%%opencl\nkernel void spin(volatile global int *a) { while (!a[0]); }"
    kernel.ok(f"{endless}\n%buffer int never[1] = {{0}}")
    first = kernel.submit("%launch spin(never) global=1 check=off", stop_on_error=False)
    second = kernel.submit("%who")
    kernel.wait_for_spin()
    kernel.interrupt()
    assert (kernel.finish(first).ename, kernel.finish(second).status) == ("interrupted", "aborted")


@pytest.mark.parametrize(
    ("maker", "user", "code"),
    [
        ("%%opencl\nkernel void k() {}", "%launch k() global=1", "unknown-name"),
        ("%buffer int in[2] = iota", "%show in", "unknown-name"),
        ("%let width = 4", "%buffer int a[width]", "unknown-name"),
        ("%%opencl\ntypedef struct { int x; } Dot;", "%buffer Dot d[1]", "unknown-name"),
        ("%%opencl --header a.h\n#define A 1", '%%opencl\n#include "a.h"', "compile-error"),
    ],
)
def test_an_unknown_name_leads_to_the_cell_that_makes_it(new_kernel, tmp_path, maker, user, code):
    cells = [nbformat.v4.new_markdown_cell("## Setting up")]
    cells += [nbformat.v4.new_code_cell(text) for text in (maker, user, "%buffer int late[1]")]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "mine.ipynb")
    kernel = new_kernel(cwd=tmp_path, env={"JPY_SESSION_NAME": str(tmp_path / "mine.ipynb")})
    advice = kernel.fails(user, code).help
    assert '"Setting up"' in advice
    assert advice.split("`")[-2] in maker
    assert "make it first" in kernel.fails("%show nowhere", "unknown-name").help
    kernel.ok(maker)
    kernel.ok(user)


def test_a_comment_tells_what_to_run_first(new_kernel):
    cell = "// run first: the cell that defines blur\n%show picture"
    assert "cell that defines `blur`" in new_kernel().fails(cell, "unknown-name").help
