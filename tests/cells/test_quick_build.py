"""A build with a shortened header gives just what a plain build does."""

import re

import nbformat
import pytest

import cases
from cells import HELLO
from client import ROOT, start_kernel
from course import is_twin

PLAIN = {"CLBOOK_QUICK_BUILD": "off"}


def lesson(path):
    cells = nbformat.read(path, as_version=4).cells
    return [c.source for c in cells if c.cell_type == "code" and re.match("%(?!%sycl)", c.source)]


def programs():
    for case in [*cases.under("builds"), *cases.under("correct"), *cases.under("variants")]:
        yield pytest.param(case.cells, id=case.name)
    for path in sorted(cases.FOLDER.glob("mistakes/*/*.cell")):
        yield pytest.param([path.read_text()], id=f"{path.parent.name}/{path.stem}")
    for path in sorted((ROOT / "notebooks").glob("*.ipynb")):
        if not is_twin(path):
            yield pytest.param(lesson(path), id=path.stem)


def seen(cell, code):
    """What a learner sees, less what luck decides: the results of faulty kernels, and timings."""
    is_lucky = "%launch" in code and any(d.severity != "note" for d in cell.diagnostics)
    found = [d for d in cell.diagnostics if d.severity != "note"]
    if is_lucky:
        return [(d.code, d.line) for d in found if d.code != "expectation-failed"]
    shown = [line for line in cell.text.splitlines() if not line.startswith("note[not-checked]")]
    return found, cell.traceback, sorted(cell.stdout.splitlines()), "%time" in code or shown


@pytest.fixture(scope="module")
def plain(jupyter_path):
    with start_kernel(jupyter_path=jupyter_path, env=PLAIN) as running:
        yield running


@pytest.mark.parametrize("cells", [*programs()])
def test_both_builds_agree(kernel, plain, cells):
    for code in ["%reset", *cells]:
        sent = [(it, it.submit(code, stop_on_error=False)) for it in (kernel, plain)]
        quickly, plainly = [seen(it.finish(msg_id), code) for it, msg_id in sent]
        assert quickly == plainly, code


@pytest.mark.parametrize(("env", "is_quick"), [({}, True), (PLAIN, False)])
def test_pocl_is_given_the_short_header_unless_that_is_switched_off(
    new_kernel, tmp_path, env, is_quick
):
    keep = {"POCL_CACHE_DIR": str(tmp_path), "POCL_LEAVE_KERNEL_COMPILER_TEMP_FILES": "1"}
    kernel = new_kernel(env=env | keep | {"CLBOOK_DEVICE": "pocl"})
    kernel.ok(HELLO)
    is_quick &= kernel.driver in ("PoCL 3.1", "PoCL 7.1")
    texts = [path.read_text() for path in tmp_path.rglob("*.cl")]
    assert {"_OPENCL_H_" in text for text in texts if "hi from" in text} == {is_quick}
