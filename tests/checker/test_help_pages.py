"""Every diagnostic code has a page, `%help` shows it, and its examples are true."""

import re
from collections.abc import Callable
from pathlib import Path

import pytest

from client import ROOT, Cell, Kernel

FOLDER = ROOT / "docs" / "diagnostics"
PAGES = {path.stem: path.read_text() for path in FOLDER.glob("*.md") if path.stem != "README"}
CODES = sorted(PAGES)

# No cell can cause these.
WITHOUT_EXAMPLES = {"driver-error", "internal-error"}
# Their Wrong cells need a circumstance, and have tests of their own.
ARRANGED = {
    "interrupted",
    "no-device",
    "no-rust",
    "no-sycl",
    "no-trace",
    "stale-kernel",
    "variables-lost",
}


def cells(code: str, heading: str) -> list[str]:
    section = PAGES[code].split(f"\n## {heading}\n")[1].split("\n## ")[0]
    found = re.findall(r"^```\w*\n(.*?)^```$", section, re.DOTALL | re.MULTILINE)
    assert found, (code, heading)
    return found


def example(code: str, heading: str) -> str:
    """The one cell under a page's heading."""
    (cell,) = cells(code, heading)
    return cell


def examples(heading: str, without: set[str]) -> list[object]:
    """Each cell under this heading with its page's code, marked where it is SYCL."""
    return [
        pytest.param(code, cell, id=code, marks=[pytest.mark.sycl] * cell.startswith("%%sycl"))
        for code in CODES
        if code not in without
        for cell in cells(code, heading)
    ]


def assert_clean(cell: Cell, code: str) -> None:
    assert cell.status == "ok", cell
    assert code not in cell.codes, cell
    assert all(diagnostic.severity == "note" for diagnostic in cell.diagnostics), cell


def test_help_lists_the_codes_that_have_pages(kernel: Kernel) -> None:
    index = kernel.ok("%help").text.split("| code | meaning |")[1]
    assert re.findall(r"^\| `([a-z-]+)` \| \S", index, re.MULTILINE) == CODES


@pytest.mark.parametrize("code", CODES)
def test_a_page_stands_alone_in_a_notebook(code: str) -> None:
    page = PAGES[code]
    assert page.startswith(f"# {code}\n")
    assert not re.search(r"\]\((?!https://)", re.sub(r"(?s)```.*?```", "", page))
    for lesson in re.findall(r"`([\w-]+)\.ipynb`", page):
        assert (ROOT / "lessons" / f"{lesson}.md").is_file()


@pytest.mark.parametrize("code", CODES)
def test_help_shows_the_page(kernel: Kernel, code: str) -> None:
    assert kernel.ok(f"%help {code}").text.strip() == PAGES[code].strip()


@pytest.mark.parametrize(("code", "text"), examples("Wrong", without=WITHOUT_EXAMPLES | ARRANGED))
def test_the_wrong_cell_gives_its_code(kernel: Kernel, code: str, text: str) -> None:
    cell = kernel.run(text)
    keeps_all = code == "printf-truncated" and kernel.driver != "PoCL 3.1"
    assert ("output-limit" if keeps_all else code) in cell.codes, cell


@pytest.mark.parametrize(("code", "text"), examples("Right", without=WITHOUT_EXAMPLES))
def test_the_right_cell_is_clean(kernel: Kernel, code: str, text: str) -> None:
    assert_clean(kernel.run(text), code)


def test_the_endless_cell_ends_as_interrupted(kernel: Kernel) -> None:
    request = kernel.submit(example("interrupted", "Wrong"), stop_on_error=False)
    kernel.wait_for_spin()
    kernel.manager.interrupt_kernel()
    assert kernel.finish(request).ename == "interrupted"


def test_after_the_right_cell_the_wrong_one_is_stale(kernel: Kernel) -> None:
    kernel.ok(example("stale-kernel", "Right"))
    kernel.fails(example("stale-kernel", "Wrong"), "stale-kernel")


def test_after_the_right_cell_the_wrong_one_loses_its_variable(kernel: Kernel) -> None:
    kernel.ok(example("variables-lost", "Right"))
    assert "variables-lost" in kernel.run(example("variables-lost", "Wrong")).codes


def test_without_a_driver(new_kernel: Callable[..., Kernel], tmp_path: Path) -> None:
    cell, no_driver = example("no-device", "Wrong"), {"OCL_ICD_VENDORS": str(tmp_path)}
    assert "no-device" in new_kernel(env=no_driver).ok(cell).codes
    new_kernel(env=no_driver | {"CLBOOK_CHECKER": "off"}).fails(cell, "no-device")


def test_without_rust(new_kernel: Callable[..., Kernel], tmp_path: Path) -> None:
    kernel = new_kernel(env={"PATH": str(tmp_path), "CARGO_HOME": str(tmp_path)})
    kernel.fails(example("no-rust", "Wrong"), "no-rust")
    assert_clean(kernel.run(example("no-rust", "Right")), "no-rust")


def test_without_the_checker(new_kernel: Callable[..., Kernel]) -> None:
    new_kernel(env={"CLBOOK_CHECKER": "off"}).fails(example("no-trace", "Wrong"), "no-trace")


def test_without_sycl(new_kernel: Callable[..., Kernel], tmp_path: Path) -> None:
    kernel = new_kernel(env={"PATH": str(tmp_path), "CLBOOK_SYCL_CXX": ""})
    kernel.fails(example("no-sycl", "Wrong"), "no-sycl")
    assert_clean(kernel.run("%buffer int a[1] = {1}\n%expect a == {1}"), "no-sycl")


@pytest.mark.sycl
def test_the_sycl_page_opens_with_a_clean_cell(kernel: Kernel) -> None:
    cell = (ROOT / "docs" / "sycl.md").read_text().split("```cpp\n")[1].split("```")[0]
    assert kernel.ok(cell).diagnostics == []


@pytest.mark.sycl
def test_with_sycl_the_same_cell_runs(kernel: Kernel) -> None:
    assert_clean(kernel.run(example("no-sycl", "Wrong")), "no-sycl")
