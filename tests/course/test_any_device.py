"""What tests/on-device adds to the other files' tests: the right device, and the course on it."""

import os
import re
import subprocess

import pytest

from client import BINARY, ROOT, TIMEOUT
from course import is_twin

pytestmark = pytest.mark.device

LESSONS = [
    path
    for path in sorted((ROOT / "lessons").glob("*.md"))
    if not is_twin(path) and re.search("```clbook.*\n%", path.read_text())
]
BLOCK = r"(?:(?!```).*\n)*```\n"
ITS_OWN = "(?:prints|shows|hint|solution|wrong)"
RUST_CELL = rf"```clbook.*\n(?!(?://.*\n)*%){BLOCK}(?:\n```{ITS_OWN}.*\n{BLOCK})*"


def test_the_chosen_device_is_there_and_so_is_the_checker(kernel):
    cell = kernel.ok("%%opencl\nkernel void k() {}\n%launch k() global=1\n%devices")
    print(cell.text)
    assert cell.diagnostics == []


@pytest.mark.parametrize("env", [{}, {"CLBOOK_DEVICE": "simulator"}], ids=["driver", "simulator"])
@pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)
def test_a_lessons_opencl_cells_are_proved(lesson, env, tmp_path):
    (tmp_path / lesson.name).write_text(re.sub(RUST_CELL, "", lesson.read_text()))
    command = [BINARY, "lessons", "check", "--strict", tmp_path]
    done = subprocess.run(
        command, env=os.environ | env, capture_output=True, text=True, timeout=TIMEOUT
    )
    assert done.returncode == 0, done.stderr
