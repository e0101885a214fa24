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
