"""Traces of real work-groups fit about one screen of JupyterLab."""

import nbformat

from cells import REAL_SIZES
from lab import Notebook, open_browser, serve

LAUNCHES = [
    "stride(in, out, 32) global=64 local=64",
    "slips(in, out) global=1024 local=1024",
    "tree(in, out, local(1024)) global=1024 local=1024",
    "tiled(a, b, c) global=64x64 local=16x16 -D T=16",
    "tiled(a, b, c) global=64x64 local=32x32 -D T=32",
    "tiled(a, b, c) global=8x8 local=4x4",
    "tree(in, out, local(32)) global=64 local=32",
    "stride(in, out, 5) global=64 local=8",
    "noise(out) global=64 local=8",
    "noise(out) global=256 local=256",
]


def test_no_trace_is_much_taller_than_a_screen(tmp_path):
    cells = [REAL_SIZES, *(f"%trace {launch}" for launch in LAUNCHES)]
    source = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell(code) for code in cells],
        metadata={"kernelspec": {"name": "clbook", "display_name": "clbook"}},
    )
    nbformat.write(source, tmp_path / "traces.ipynb")
    with serve(cwd=tmp_path) as server, open_browser() as page:
        notebook = Notebook(page, server, "traces.ipynb")
        notebook.run_all()
        for theme in ("Dark", "Light"):
            notebook.set_theme(theme)
            notebook.screenshot(f"large-traces-{theme.lower()}")
        traces = notebook.panel.locator(".jp-OutputArea .jp-RenderedHTML", has_text="trace of")
        heights = traces.evaluate_all("all => all.map(trace => trace.offsetHeight)")
        notebook.close()
    assert len(heights) == len(LAUNCHES)
    assert max(heights) <= 1250, heights
