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

# The ways in which the source names a code, apart from the table in driver_error.rs.
CODE = r'"([a-z]+(?:-[a-z]+)*)"'
CODE_LITERALS = [
    rf"Diagnostic::(?:error|warning|note)\(\s*{CODE}",
    rf"Diagnostic::new\(\s*[\w:.]+,\s*{CODE}",
    rf"(?:\bCODE: &str|\.code) = {CODE}",
    rf"let code = if [^;]*?{CODE}",
    rf"let code = if [^;]*else {{\s*{CODE}",
]
CODE_TABLES = {"advice.rs": rf"Some\({CODE}\)", "driver_error.rs": rf'\(\s*{CODE},\s*"'}


def example(code: str, heading: str) -> str:
    """The one cell under a page's heading."""
    section = PAGES[code].split(f"\n## {heading}\n")[1].split("\n## ")[0]
    (cell,) = re.findall(r"^```\w*\n(.*?)^```$", section, re.DOTALL | re.MULTILINE)
    return str(cell)


def examples(heading: str, without: set[str]) -> list[object]:
    """The codes as parameters, marked where the cell under this heading is SYCL."""
    return [
        pytest.param(code, marks=pytest.mark.sycl)
        if example(code, heading).startswith("%%sycl")
        else code
        for code in CODES
        if code not in without
    ]


def codes_in_source() -> set[str]:
    codes: set[str] = set()
    for path in ROOT.glob("kernel/*/src/**/*.rs"):
        if "tests" in path.relative_to(ROOT).with_suffix("").parts:
            continue
        text = re.split(r"#\[cfg\(test\)\]\s*mod \w+ \{", path.read_text())[0]
        tables = [pattern for name, pattern in CODE_TABLES.items() if name == path.name]
        for pattern in CODE_LITERALS + tables:
            codes.update(re.findall(pattern, text))
    return codes


def assert_clean(cell: Cell, code: str) -> None:
    assert cell.status == "ok", cell
    assert code not in cell.codes, cell
    assert all(diagnostic.severity == "note" for diagnostic in cell.diagnostics), cell


def test_pages_and_source_have_the_same_codes() -> None:
    assert codes_in_source() == set(CODES)


def test_the_index_lists_every_page() -> None:
    index = (FOLDER / "README.md").read_text()
    assert re.findall(r"^\| \[`([a-z-]+)`\]\(\1\.md\)", index, re.MULTILINE) == CODES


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


@pytest.mark.parametrize("code", examples("Wrong", without=WITHOUT_EXAMPLES | ARRANGED))
def test_the_wrong_cell_gives_its_code(kernel: Kernel, code: str) -> None:
    cell = kernel.run(example(code, "Wrong"))
    assert code in cell.codes, cell


@pytest.mark.parametrize("code", examples("Right", without=WITHOUT_EXAMPLES))
def test_the_right_cell_is_clean(kernel: Kernel, code: str) -> None:
    assert_clean(kernel.run(example(code, "Right")), code)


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
    kernel = new_kernel(env={"OCL_ICD_VENDORS": str(tmp_path)})
    kernel.fails(example("no-device", "Wrong"), "no-device")


def test_without_rust(new_kernel: Callable[..., Kernel], tmp_path: Path) -> None:
    kernel = new_kernel(env={"PATH": str(tmp_path), "CARGO_HOME": str(tmp_path)})
    kernel.fails(example("no-rust", "Wrong"), "no-rust")
    assert_clean(kernel.run(example("no-rust", "Right")), "no-rust")


def test_without_oclgrind(new_kernel: Callable[..., Kernel]) -> None:
    new_kernel(env={"CLBOOK_OCLGRIND": "off"}).fails(example("no-trace", "Wrong"), "no-trace")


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
