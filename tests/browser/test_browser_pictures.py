"""Each picture in JupyterLab: in both themes, and again after the sanitiser."""

import nbformat
import pytest

from cells import PRODUCTS, REDUCTION
from client import wait_until
from lab import Notebook, open_browser, serve

PICTURES = {
    "traces": [
        REDUCTION,
        REDUCTION.replace("barrier(CLK_LOCAL_MEM_FENCE);", "").replace("in[16]", "in[15]"),
        PRODUCTS + "\n%trace naive(a, b, c) global=4x4 local=2x2 group=0",
        "%trace tiled(a, b, c) global=4x4 local=2x2 group=0",
    ],
    # The picture in docs/pictures.md.
    "missing-barrier": [
        """%%opencl
kernel void flip(global const int *in, global int *out) {
    local int tile[8];
    int i = get_local_id(0);
    tile[i] = in[i];
    out[i] = tile[7 - i];
}
%buffer int in[8] = iota
%buffer int out[8]
%trace flip(in, out) global=8 local=8"""
    ],
    # The picture in docs/profile.md.
    "profile": [
        """%%opencl
kernel void pick(global const float *in, global float *out, int stride) {
    int i = get_global_id(0);
    out[i] = 2 * in[stride * i];
}
%buffer float in[32768]
%buffer float out[1024]
%profile pick(in, out, 32) global=1024 local=128"""
    ],
    "profiles": [
        """%%opencl
kernel void mixed(global const float *in, global float *out, int stride) {
    local float tile[32][32];
    int i = get_global_id(0), l = get_local_id(0);
    tile[l][0] = in[stride * i];
    barrier(CLK_LOCAL_MEM_FENCE);
    if (i % 2)
        out[i] = sin(tile[31 - l][0]) * cos(i * 0.5f) + sqrt(i + 1.0f);
    else
        out[i] = exp(i * 0.01f) * cos(i * 0.25f) + log(i + 1.0f);
}
%buffer float in[65536]
%buffer float out[64]
%profile mixed(in, out, 1024) global=64 local=32""",
        "%profile mixed(in, out, 1) global=64 local=32",
        "%for s in 1..4\n%profile mixed(in, out, s) global=64 local=32\n%end",
    ],
    "buffers": [
        """%%opencl
typedef struct { char kind; float2 at; short tag; } Body;
kernel void waves(global float *w, global uchar4 *c) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x > 1) w[y * 48 + x] = sin(x / 5.0f) * cos(y / 7.0f);
    c[y * 48 + x] = (uchar4)(5 * x, 8 * y, 128, 255);
}
%buffer float w[32][48]
%buffer uchar4 c[32][48]
%launch waves(w, c) global=48x32
%show w[:2][:5]""",
        "%show w[0] as plot",
        "%show w w[:3][:8] as heatmap",
        "%show w c as image",
        "%layout Body",
        "%time waves(w, c) global=48x32\n%time waves(w, c) global=48x2",
        "%buffer int n[3] = iota\n%expect n == {0, 5, 2}",
    ],
    "scales": [
        """%buffer float a[40][60] = sin(row / 6.0) * cos(col / 9.0)
%buffer float b[40][60] = a[row][col] / 3
%show a b as heatmap
%show a[9] as plot min=-0.5 max=2""",
        "%buffer uchar photo[600][1100] = (row ^ col) & 255\n%show photo as image",
        """%buffer float x[60] = i * cos(i / 3.0)
%buffer float y[60] = i * sin(i / 3.0)
%show x y as scatter""",
        "%buffer float2 crowd[20000] = random(1)\n%show crowd as scatter",
    ],
    "layers": [
        "%buffer int small[3][2][4] = iota\n%show small\n%show small small[:][1] as heatmap",
        "%buffer float v[20][24][24] = (i / 576) * sin(row / 4.0) * col\n%show v as heatmap",
        "%show v[:3] as plot\n%show v[-3:] as image\n%show v as animation",
    ],
    "animations": [
        f"%for t in 0..40\n%buffer {buffer}\n%show a as animation\n%end"
        for buffer in (
            "float a[48][64] = exp(-hypot(row - 24, col - 32) / (t + 1)) / (t + 1)",
            "uchar4 a[8][16] = random(t, 0, 255)",
            "int a[32] = (i * 7 + t) % 32 - 8",
            "float a[2000] = sin(i / 100.0 - t / 6.4)",
            "float2 a[50] = random(t)",
        )
    ],
}

# For each output: what a reader gets from it, and how it is laid out and coloured.
LOOKS = """outputs => outputs.map(output => [output.innerText, ...[...output.querySelectorAll('*')]
    .map(e => [e.tagName, e.offsetWidth, e.naturalWidth, getComputedStyle(e).backgroundColor])])"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serve(cwd=tmp_path_factory.mktemp("pictures")) as running:
        yield running


def look(notebook, name):
    # A table's row changes colour under the pointer.
    notebook.page.mouse.move(0, 0)
    outputs = notebook.panel.locator(".jp-OutputArea .jp-RenderedHTML")
    for theme in ("Dark", "Light"):
        notebook.set_theme(theme)
        notebook.screenshot(f"{name}-{theme.lower()}")
    widths = outputs.locator("img").evaluate_all("all => all.map(image => image.naturalWidth)")
    assert widths
    assert all(widths)
    return outputs.evaluate_all(LOOKS)


@pytest.mark.parametrize("name", PICTURES)
def test_pictures_look_the_same_in_an_untrusted_notebook(server, name):
    source = nbformat.v4.new_notebook(
        cells=[nbformat.v4.new_code_cell(code) for code in PICTURES[name]],
        metadata={"kernelspec": {"name": "clbook", "display_name": "clbook"}},
    )
    nbformat.write(source, server.root / f"{name}.ipynb")
    with open_browser() as page:
        notebook = Notebook(page, server, f"{name}.ipynb")
        notebook.run_all()
        trusted = look(notebook, name)
        assert len(trusted) >= len(source.cells)
        notebook.close()

        # A changed notebook no longer matches its signature.
        saved = nbformat.read(server.root / f"{name}.ipynb", as_version=4)
        saved.metadata["title"] = "from a stranger"
        nbformat.write(saved, server.root / f"{name}-untrusted.ipynb")
        notebook = Notebook(page, server, f"{name}-untrusted.ipynb")
        assert not page.evaluate("jupyterapp.shell.currentWidget.model.cells.get(0).trusted")
        assert look(notebook, f"{name}-untrusted") == trusted
        if name == "animations":
            picture = notebook.panel.locator(".jp-OutputArea img").first
            first = picture.screenshot()
            wait_until(lambda: picture.screenshot() != first, "the animation to play")
        notebook.close()
