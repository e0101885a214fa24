"""A table of steps in JupyterLab: columns line up, folds work, and trust changes nothing."""

import nbformat
from playwright.sync_api import expect

from lab import Notebook, open_browser, serve
from steps import SCAN

CELLS = [
    SCAN.replace("l >= d", "l > d")
    + """
%buffer int in[8] = {3, 1, 4, 1, 5, 9, 2, 6}
%buffer int out[8]
%step scan(in, out, local(8)) global=8 local=8""",
    """%%opencl
typedef struct { float2 at; int hits; } Body;
float twice(float x) {
    return 2 * x;
}
kernel void move(global Body *bodies) {
    int i = get_global_id(0), unset;
    Body b = bodies[i];
    b.at.y = twice(i + 0.5f);
    bodies[i + 1].hits = i;
}
%buffer Body bodies[128]
%step move(bodies) global=128 local=64""",
]

# Where each work-item's cell starts, in the rows that have one for each.
EDGES = """table => [...table.querySelectorAll("tr")].filter(row => row.cells.length === 9)
    .map(row => [...row.cells].map(cell => Math.round(cell.getBoundingClientRect().left)).join())"""


def look(notebook, name):
    notebook.page.mouse.move(0, 0)
    for theme in ("Dark", "Light"):
        notebook.set_theme(theme)
        notebook.screenshot(f"{name}-{theme.lower()}")
    table = notebook.panel.locator(".jp-RenderedHTML", has_text="steps of scan")
    edges = table.evaluate(EDGES)
    assert len(edges) > 12
    assert len(set(edges)) == 1
    value = table.get_by_role("cell", name="t[1] = 1", exact=True).last
    expect(value).to_be_visible()
    table.get_by_text("loop from line 6, 3 rounds").click()
    expect(table.get_by_text("round 2")).to_be_hidden()
    return edges[0]


def test_a_table_reads_the_same_in_an_untrusted_notebook(tmp_path):
    source = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell(code) for code in CELLS],
        metadata={"kernelspec": {"name": "clbook", "display_name": "clbook"}},
    )
    nbformat.write(source, tmp_path / "steps.ipynb")
    with serve(cwd=tmp_path) as server, open_browser() as page:
        notebook = Notebook(page, server, "steps.ipynb")
        notebook.run_all()
        trusted = look(notebook, "steps")
        notebook.close()

        # A changed notebook no longer matches its signature.
        saved = nbformat.read(tmp_path / "steps.ipynb", as_version=4)
        saved.metadata["title"] = "from a stranger"
        nbformat.write(saved, tmp_path / "untrusted.ipynb")
        notebook = Notebook(page, server, "untrusted.ipynb")
        assert not page.evaluate("jupyterapp.shell.currentWidget.model.cells.get(0).trusted")
        assert look(notebook, "steps-untrusted") == trusted
        notebook.close()
