"""The course does what it says, on a real device, and reaches a learner's folder safely."""

import json
import re
import shlex
import shutil
import subprocess

import nbformat
import pytest

from client import BINARY, ROOT
from course import RELEASED, is_twin, marked

LESSONS = sorted((ROOT / "lessons").glob("*.md"))
NOTEBOOKS = ROOT / "notebooks"

SMALL_LESSON = """\
# A small lesson

```clbook fails=host-io
%%opencl
#include <stdio.h>
kernel void hello() { printf("hello\\n"); }
```

```clbook
%%opencl
kernel void hello() { printf("hello %d\\n", (int)get_global_id(0)); }
%launch hello() global=2
```

```prints
hello 1
hello 0
```

```clbook exercise=copy fails=expectation-failed
%%opencl
// exercise: copy
kernel void copy(global int *out, int n) { out[0] = 0; }
%buffer int out[1]
%launch copy(out, 7) global=1
%expect out == {7}
```

```hint
Use `n`.
```

```solution
%%opencl
// exercise: copy
kernel void copy(global int *out, int n) { out[0] = n; }
%buffer int out[1]
%launch copy(out, 7) global=1
%expect out == {7}
```

```wrong
%%opencl
// exercise: copy
kernel void copy(global int *out, int n) { out[0] = 1; }
```
"""


def lessons(*arguments):
    command = [BINARY, "lessons", *arguments]
    return subprocess.run(command, capture_output=True, text=True, timeout=900)


def succeeds(*arguments):
    result = lessons(*arguments)
    assert result.returncode == 0, result.stdout + result.stderr


def learners_copy(name):
    notebook = json.loads((NOTEBOOKS / name).read_text())
    for cell in notebook["cells"]:
        if cell["cell_type"] == "code":
            cell.update(outputs=[], execution_count=None)
    return json.dumps(notebook, indent=1, ensure_ascii=False) + "\n"


def complaint(*arguments):
    result = lessons(*arguments)
    assert result.returncode == 1, result.stdout + result.stderr
    return result.stderr


@pytest.mark.parametrize("lesson", marked(LESSONS))
def test_lesson_is_proved_and_matches_its_notebook(lesson):
    succeeds("check", lesson, "--strict", "--notebooks", NOTEBOOKS)


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)
def test_only_twins_need_sycl(lesson):
    assert ("\n%%sycl" in lesson.read_text()) == is_twin(lesson)


@pytest.mark.parametrize(
    ("lesson", "twin"),
    [(it, twin) for it in LESSONS if (twin := it.with_stem(f"{it.stem}-sycl")).exists()],
    ids=lambda path: path.stem,
)
def test_twin_and_its_lesson_link_to_each_other(lesson, twin):
    assert f"]({lesson.name})" in twin.read_text()
    assert f"]({twin.name})" in lesson.read_text()


def test_there_is_one_notebook_for_each_lesson():
    assert LESSONS
    assert {path.stem for path in NOTEBOOKS.glob("*.ipynb")} == {path.stem for path in LESSONS}


@pytest.mark.parametrize("lesson", LESSONS, ids=lambda path: path.stem)
def test_notebook_is_valid_and_its_links_lead_somewhere(lesson):
    notebook = nbformat.read(NOTEBOOKS / f"{lesson.stem}.ipynb", as_version=nbformat.NO_CONVERT)
    nbformat.validate(notebook)
    prose = "\n".join(cell.source for cell in notebook.cells if cell.cell_type == "markdown")
    for target in re.findall(r"\]\(([^):#]+)[)#]", prose):
        assert (NOTEBOOKS / target).exists()


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("#include <stdio.h>\n", "", ":3: this cell should fail with `host-io`, but ended cleanly"),
        ("fails=host-io", "fails=data-race", "`data-race`, but failed with `host-io`"),
        ("hello 1\n", "hello 2\n", ":9: this cell should print `hello 2`"),
        ("out[0] = 0", "out[0] = n", "should fail with `expectation-failed`, but ended cleanly"),
        ("out[0] = n", "out[0] = -n", ":33: with the exercises solved, this cell should end"),
        ("```hint\nUse `n`.\n```\n", "", ":20: exercise `copy` needs a `hint`"),
        ("out[0] = 1", "out[0] = 7", ":42: this wrong answer passes"),
        ("out[0] = 1", "out[0] = m", ":42: this wrong answer failed with `compile-error`"),
    ],
    ids=[
        "before-passes",
        "other-code",
        "other-value",
        "already-solved",
        "bad-solution",
        "no-hint",
        "lazy-answer",
        "broken-answer",
    ],
)
def test_proof_catches_a_wrong_lesson(tmp_path, right, wrong, message):
    (tmp_path / "small.md").write_text(SMALL_LESSON.replace(right, wrong))
    assert message in complaint("check", tmp_path)


def test_check_notices_notebooks_that_are_out_of_step(tmp_path):
    source, built = tmp_path / "small.md", tmp_path / "built"
    source.write_text(SMALL_LESSON)
    succeeds("build", tmp_path, built)
    succeeds("check", tmp_path, "--notebooks", built)

    source.write_text(SMALL_LESSON.replace("A small lesson", "A new title"))
    (built / "stray.ipynb").write_text(json.dumps({}))
    message = complaint("check", tmp_path, "--notebooks", built)
    assert "small.ipynb: cell 1" in message
    assert "stray.ipynb: no lesson" in message


def test_build_replaces_a_build_and_sets_an_edited_notebook_aside(tmp_path):
    (tmp_path / "small.md").write_text(SMALL_LESSON)
    succeeds("build", tmp_path, tmp_path)
    succeeds("build", tmp_path, tmp_path)
    (built,) = tmp_path.glob("*.ipynb*")
    edited = built.read_text().replace("A small lesson", "My notes")
    built.write_text(edited)
    succeeds("build", tmp_path, tmp_path)
    assert (tmp_path / "small-mine.ipynb").read_text() == edited


def test_check_refuses_a_folder_without_lessons(tmp_path):
    assert "no lessons" in complaint("check", tmp_path)


def test_write_gives_the_current_notebooks_without_outputs(tmp_path):
    folder = tmp_path / "my lessons" / "new"
    succeeds("write", folder)
    written = {path.name: path.read_text() for path in folder.iterdir()}
    assert written == {path.name: learners_copy(path.name) for path in NOTEBOOKS.glob("*.ipynb")}


def test_write_keeps_edits_and_replaces_what_is_missing(tmp_path):
    succeeds("write", tmp_path)
    edited, deleted, *_ = sorted(tmp_path.iterdir())
    edited.write_text("my work")
    deleted.unlink()

    succeeds("write", tmp_path)
    assert edited.read_text() == "my work"
    assert deleted.read_text() == learners_copy(deleted.name)


def test_write_says_how_to_renew_a_release_and_that_keeps_the_learners_work(tmp_path):
    folder = shutil.copytree(RELEASED / "notebooks", tmp_path / "Ann's lessons")
    edited, untouched = folder / "07-local-memory.ipynb", folder / "10-matrix-product.ipynb"
    work = edited.read_text().replace("// exercise:", "// mine\\n// exercise:")
    edited.write_text(work)
    said = lessons("write", folder).stdout
    assert f"{edited} (of an earlier release)" in said
    assert edited.read_text() == work

    succeeds(*shlex.split(said.splitlines()[-1])[2:])
    assert [path.read_text() for path in folder.glob("*-mine*")] == [work]
    for path in (edited, untouched):
        assert path.read_text() == learners_copy(path.name)
    assert "earlier release" not in lessons("write", folder).stdout


def test_the_list_has_each_notebook_with_its_title():
    lines = lessons().stdout.splitlines()
    assert lessons("list").stdout.splitlines() == lines
    assert {line.split()[0] for line in lines} == {path.stem for path in LESSONS}
    assert lines[1].split(maxsplit=1) == ["00-first-kernel", "Your first kernel (1 exercise)"]


def test_the_index_links_to_every_lesson():
    linked = re.findall(r"\]\((\S+\.md)\)", (ROOT / "lessons/index.md").read_text())
    assert {*linked, "index.md"} == {path.name for path in LESSONS}


@pytest.mark.parametrize("name", ["1", "01", "printing", "01-printing", "01-printing.ipynb", None])
def test_restore_keeps_each_of_the_learners_copies(tmp_path, name):
    path = tmp_path / "01-printing.ipynb"
    for work in ("first try", "second try", None):
        if work:
            path.write_text(work)
        succeeds("restore", *([name, tmp_path] if name else [path]))
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {
        path.name: learners_copy(path.name),
        "01-printing-mine.ipynb": "first try",
        "01-printing-mine-2.ipynb": "second try",
    }


def test_restore_names_what_is_wrong(tmp_path):
    assert "did you mean `01-printing`" in complaint("restore", "01-printng", tmp_path)
    assert "no folder" in complaint("restore", "1", tmp_path / "absent")
    assert not list(tmp_path.iterdir())


def test_a_lesson_finds_the_files_beside_it(tmp_path):
    (tmp_path / "data.csv").write_text("1\n2\n")
    cell = '%buffer int a[] = load("data.csv")\n%expect a == {1, 2}'
    (tmp_path / "own.md").write_text(f"```clbook\n{cell}\n```\n")
    succeeds("check", tmp_path)


def test_an_empty_lesson_is_refused(tmp_path):
    (tmp_path / "own.md").touch()
    assert "own.md is empty" in complaint("check", tmp_path)


def test_a_failing_notebook_is_refused_and_stays_as_it_is(tmp_path):
    path = tmp_path / "x.ipynb"
    nbformat.write(nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell("%show z")]), path)
    before = path.read_bytes()
    assert "x.ipynb: cell 1: this cell should end cleanly" in complaint("check", path)
    assert "x.ipynb is in the way" in complaint("build", path, tmp_path)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == {path: before}


def test_a_cell_that_needs_another_is_a_warning_whose_cure_works(tmp_path):
    def write(comment):
        cells = ["%buffer int a[] = {1, 2}", f'{comment}%save a "a.csv"']
        source.write_text("".join(f"```clbook\n{cell}\n```\n" for cell in cells))

    source = tmp_path / "own.md"
    write("")
    result = lessons("check", source)
    assert result.returncode == 0
    assert "own.md:4: warning: run alone" in result.stderr
    (cure,) = re.findall("`(// run first.*)NAME`", complaint("check", source, "--strict"))
    write(f"{cure}a\n")
    succeeds("check", source, "--strict")
    assert list(tmp_path.iterdir()) == [source]
