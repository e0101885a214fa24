"""The pitfall lessons, run in JupyterLab in a real browser."""

import nbformat
import pytest
from bs4 import BeautifulSoup

from client import ROOT
from lab import Notebook, copy_without_outputs, open_browser, serve

PITFALLS = {
    "01-printing": ["host-io", "printf-format"],
    "02-struct-member": ["host-pointer"],
    "03-zero-initialising": ["uninitialized-read", "local-initializer", "suspicious-initializer"],
}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serve(cwd=tmp_path_factory.mktemp("lessons")) as running:
        yield running


@pytest.fixture
def page():
    with open_browser() as opened:
        yield opened


def certain_outputs(path):
    """The stored outputs of OpenCL cells, but for timings and faulty kernels, which vary."""
    return [
        output
        for cell in nbformat.read(path, as_version=4).cells
        if cell.source.startswith("%") and "%time" not in cell.source
        if "raises-exception" not in cell.metadata.get("tags", [])
        for output in cell.get("outputs", [])
    ]


def shown_values(output):
    """The text of each cell of an output's table."""
    html = output.get("data", {}).get("text/html", "")
    return [td.get_text() for td in BeautifulSoup(html, "html.parser").find_all("td")]


@pytest.mark.parametrize(("lesson", "codes"), PITFALLS.items(), ids=PITFALLS)
def test_run_all_shows_device_output_and_diagnostics(server, page, lesson, codes):
    source = ROOT / "notebooks" / f"{lesson}.ipynb"
    copy_without_outputs(source, server.root)
    notebook = Notebook(page, server, source.name)
    assert notebook.outputs() == []

    notebook.run_all()
    notebook.screenshot(lesson)

    stored = certain_outputs(source)
    lines = {line for o in stored if o.output_type == "stream" for line in o.text.splitlines()}
    tables = [values for o in stored if (values := shown_values(o))]
    assert lines or tables
    assert lines <= set("\n".join(notebook.outputs("stdout")).splitlines())
    on_page = [t.locator("td").all_text_contents() for t in notebook.panel.locator("table").all()]
    for values in tables:
        assert values in on_page
    shown = "\n".join(notebook.outputs())
    for code in codes:
        assert f"[{code}]" in shown
    assert "help:" in "\n".join(notebook.outputs("error"))
    notebook.close()


FIRST_KERNEL = [
    r"""%%opencl
kernel void hello() { printf("hi from %d\n", (int)get_global_id(0)); }
%launch hello() global=4""",
    """%%opencl
kernel void squares(global int *out) {
    int i = get_global_id(0);
    out[i + 1] = i * i;
}
%buffer int out[8]
%launch squares(out) global=8
%show out""",
]


def test_a_first_kernel_and_a_first_mistake_in_both_themes(server, page):
    """Its light screenshot is the README's, docs/images/first-kernel.png."""
    source = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell(code) for code in FIRST_KERNEL],
        metadata={"kernelspec": {"name": "clbook", "display_name": "clbook"}},
    )
    nbformat.write(source, server.root / "first-kernel.ipynb")
    notebook = Notebook(page, server, "first-kernel.ipynb")
    notebook.run_all()

    for theme in ("Dark", "Light"):
        notebook.set_theme(theme)
        notebook.screenshot(f"first-kernel-{theme.lower()}")
        assert notebook.panel.get_by_text("hi from 3").is_visible()
        assert notebook.panel.locator(".jp-OutputArea table").is_visible()
        [error] = notebook.outputs("error")
        assert "error[out-of-bounds]" in error
    notebook.close()
