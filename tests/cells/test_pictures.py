"""What `%show`, `%layout` and `%time` draw, read back from their HTML and plain forms."""

import base64
import io
import json

import numpy as np
import pytest
from bs4 import BeautifulSoup
from PIL import Image

BODY = "%%opencl\ntypedef struct { char kind; float2 at; } Body;\nkernel void none() {}\n"


def page(cell):
    return BeautifulSoup(cell.displays[-1]["text/html"], "html.parser")


def values(cell, marked=False):
    cells = [td for td in page(cell).find_all("td") if td.text]
    return [td.text for td in cells if not marked or "underline" in td["style"]]


def pixels(cell, rows):
    data = base64.b64decode(page(cell).img["src"].split(",")[1])
    picture = np.array(Image.open(io.BytesIO(data)))
    zoom = len(picture) // rows
    return picture[::zoom, ::zoom].tolist()


@pytest.mark.parametrize(
    ("view", "wanted"),
    [
        ("a[2:5]", "2 3 4"),
        ("a[-2:]", "38 39"),
        ("a[ :2 ]", "0 1"),
        ("a[38:99]", "38 39"),
        ("m[1]", "4 5 6 7"),
        ("m[1:][2:4]", "6 7 10 11"),
        ("m[:, 3]", "3 7 11"),
        ("b.at.y", "2 5"),
        ("b[1].at", "4 5"),
    ],
)
def test_slices_and_members(kernel, view, wanted):
    kernel.ok(
        BODY + "%buffer int a[40] = iota\n%buffer int m[3][4] = iota\n%buffer Body b[2] = iota"
    )
    assert [float(v) for v in values(kernel.ok(f"%show {view}"))] == list(
        map(float, wanted.split())
    )


@pytest.mark.parametrize(
    ("rest", "code"),
    [
        ("a[4:2]", "bad-value"),
        ("a[9]", "bad-value"),
        ("a.x", "unknown-name"),
        ("a as image", "bad-value"),
        ("a as pie", "unknown-name"),
        ("a plot", "unknown-name"),
    ],
)
def test_what_cannot_be_shown_is_refused(kernel, rest, code):
    assert kernel.fails(f"%buffer int a[8]\n%show {rest}", code).line == 2


def test_a_table_marks_what_the_last_launch_changed(kernel):
    cell = kernel.ok("""%%opencl
kernel void k(global int *a, int from) { a[from + get_global_id(0)] += 10; }
%buffer int a[6] = iota
%launch k(a, 0) global=1
%launch k(a, 2) global=3
%show a""")
    assert values(cell, marked=True) == ["12", "13", "14"]
    assert cell.text.endswith("the last launch changed a[2] to a[4]")
    assert values(kernel.ok("%buffer int a[6] = fill(1)\n%show a"), marked=True) == []


def test_images_have_the_buffers_pixels(kernel):
    grey = kernel.ok("%buffer float g[1][3] = {0, 0.2, 1}\n%show g as image")
    assert pixels(grey, 1) == [[[n, n, n, 255] for n in (0, 51, 255)]]
    colour = kernel.ok(
        "%buffer uchar4 c[2][1] = {{{9, 8, 7, 6}}, {{255, 0, 0, 255}}}\n%show c as image"
    )
    assert pixels(colour, 2) == [[[9, 8, 7, 6]], [[255, 0, 0, 255]]]


def test_a_heatmap_grows_lighter_with_the_value(kernel):
    rows = pixels(kernel.ok("%buffer int m[32][32] = iota\n%show m as heatmap"), 32)
    lightness = [0.3 * r + 0.59 * g + 0.11 * b for (r, g, b, _), *_ in rows]
    assert lightness == sorted(set(lightness))


def test_a_plot_has_a_panel_for_each_member(kernel):
    cell = kernel.ok(BODY + "%buffer Body b[8] = iota\n%show b as plot")
    assert len(page(cell).find_all("img")) == 3
    assert "b.at.y: from 2" in cell.text
    assert "▁▂▃▄▅▆▇█" in cell.text


@pytest.mark.parametrize("form", ["plot", "heatmap", "image"])
@pytest.mark.parametrize(
    "numbers",
    [
        "nan, inf, -inf, 1",
        "nan, nan, nan, nan",
        "1e308, -1e308",
        "0",
        "5e-324",
        "1e300, 1e301, 1e302, 1e303",
        "1, 1, 1, 1.0000000000000002",
        "-1e18, -1e18, -1e18, -1e18",
    ],
)
def test_awkward_numbers_are_drawn(kernel, form, numbers):
    cell = kernel.ok(f"%buffer double d[2][2] = {{{numbers}}}\n%show d as {form}")
    assert page(cell).find(["img", "td"])


@pytest.mark.parametrize("form", ["table", "plot", "heatmap", "image"])
def test_a_million_elements_stay_small(kernel, form):
    cell = kernel.ok(f"%buffer float big[1000][1000] = random(1)\n%show big as {form}")
    assert len(json.dumps(cell.displays)) < 300_000


def test_a_layout_draws_members_and_padding_to_scale(kernel):
    boxes = page(kernel.ok(BODY + "%layout Body")).select("div[title]")
    widths = [int(box.parent["style"].split("width:")[1].split("px")[0]) for box in boxes]
    assert [width // widths[0] for width in widths] == [1, 7, 8]
    assert ["dashed" in box["style"] for box in boxes] == [False, True, False]


def test_a_timing_is_compared_with_the_previous_one(kernel):
    assert "previous" not in kernel.ok(BODY + "%time none() global=8").text
    text = kernel.ok("%time none() global=16").text
    assert "its previous timing" in text
    assert text.endswith("with global=8")
