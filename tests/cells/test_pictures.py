"""What `%show`, `%layout` and `%time` draw, read back from their HTML and plain forms."""

import base64
import io
import json
import re

import numpy as np
import pytest
from bs4 import BeautifulSoup
from PIL import Image, ImageSequence

from client import ROOT

BODY = "%%opencl\ntypedef struct { char kind; float2 at; } Body;\nkernel void none() {}\n"


BLUE = (0x2F, 0x80, 0xD8, 255)


def page(cell, nth=-1):
    return BeautifulSoup(cell.displays[nth]["text/html"], "html.parser")


def data(image):
    return base64.b64decode(image["src"].split(",")[1])


def frames(cell, nth=-1):
    film = Image.open(io.BytesIO(data(page(cell, nth).img)))
    return np.array([np.array(frame.convert("RGBA")) for frame in ImageSequence.Iterator(film)])


def elements(film, rows, columns):
    """One pixel of each element of an animation's frames, which have a bar below them."""
    zoom = (film.shape[1] - 18) // rows
    return film[:, : rows * zoom : zoom, : columns * zoom : zoom].astype(int)


def dots(cell):
    circles = re.findall(rb'<circle cx="(\d+)" cy="(\d+)"', data(page(cell).img))
    return np.array(circles).astype(int)


def advice(text):
    return re.search(r"`(%show [^`]+)`", text)[1]


def values(cell, marked=False):
    cells = [td for td in page(cell).find_all("td") if td.text]
    return [td.text for td in cells if not marked or "underline" in td["style"]]


def pixels(cell, rows, nth=-1):
    [picture] = frames(cell, nth)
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
        ("v[1][2]", "20 21 22 23"),
        ("v[:][1][2:]", "6 7 18 19"),
        ("v[:, :, 3]", "3 7 11 15 19 23"),
        ("v[:, 2, 1]", "9 21"),
        ("v[:][1:][:2]", "4 5 8 9 16 17 20 21"),
        ("b.at.y", "2 5"),
        ("b[1].at", "4 5"),
    ],
)
def test_slices_and_members(kernel, view, wanted):
    kernel.ok(
        BODY + "%buffer int a[40] = iota\n%buffer int m[3][4] = iota\n%buffer Body b[2] = iota"
        "\n%buffer int v[2][3][4] = iota"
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
        ("a min=0", "bad-value"),
        ("a as plot min=1 max=1", "bad-value"),
        ("a as heatmap min=2 max=-2", "bad-value"),
        ("a as heatmap max=NAN", "bad-value"),
        ("a as scatter", "bad-value"),
        ("a a[:4] as scatter", "bad-value"),
        ("a as animation", "bad-value"),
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


@pytest.mark.parametrize("form", ["plot", "heatmap", "image", "scatter", "plot max=0.5"])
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
    if form == "plot":
        kernel.ok(f"%buffer double2 p[2] = {{{numbers}}}")
        cell = kernel.ok("%for t in 0..2\n%show d d[0] p as animation\n%end")
        assert [len(frames(cell, nth)) for nth in (-3, -2, -1)] == [2, 2, 2]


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


@pytest.fixture
def shades(kernel):
    """The colours of a still heatmap, for shares of its scale."""
    ramp = kernel.ok("%buffer int ramp[32][32] = iota\n%show ramp as heatmap")
    colours = np.reshape(pixels(ramp, 32), (-1, 4))
    return lambda shares: colours[np.rint(np.clip(shares, 0, 1) * 1023).astype(int)]


def test_heatmaps_share_a_scale_unless_it_is_given(kernel, shades):
    a = np.arange(1024).reshape(32, 32)
    kernel.ok("%buffer int a[32][32] = iota\n%buffer float b[32][32] = a[row][col] * 3")
    cell = kernel.ok("%show a b as heatmap")
    assert np.abs(pixels(cell, 32, -2) - shades(a / 3069)).max() <= 1
    assert "`a` and `b` share one scale" in cell.text
    cell = kernel.ok("%show a as heatmap min=-100.5 max=2*250")
    assert np.abs(pixels(cell, 32) - shades((a + 100.5) / 600.5)).max() <= 1
    assert "values above `max=`" in cell.text


def test_grey_images_and_plots_share_a_scale(kernel):
    kernel.ok("%buffer float a[1][2] = {0, 1}\n%buffer float b[1][2] = {0, 5}")
    assert pixels(kernel.ok("%show a b as image"), 1, -2)[0][1] == [51, 51, 51, 255]
    assert pixels(kernel.ok("%show b as image min=-1 max=4"), 1) == [[[51] * 3 + [255], [255] * 4]]
    assert re.findall("[▁-█]+", kernel.ok("%show a b as plot").text) == ["▁▂", "▁█"]
    assert "▁▅" in kernel.ok("%show b as plot max=9").text


@pytest.mark.parametrize(
    ("buffer", "view"),
    [
        ("uchar4 p[600][900]", "p as image"),
        ("uchar4 p[600][900]", "p[100:][-700:].y as image"),
        ("uchar p[3][300][300]", "p as image"),
        ("float p[400000]", "p as heatmap"),
    ],
)
def test_a_shrunk_picture_says_how_to_see_a_part(kernel, buffer, view):
    cell = kernel.ok(f"%buffer {buffer} = random(1, 0, 255)\n%show {view}")
    line = page(cell).find("code", string=re.compile("^%show")).text
    assert "mean of" not in page(kernel.ok(line)).text


def test_a_shrunk_picture_has_the_means_of_blocks(kernel):
    cell = kernel.ok("%buffer uchar p[1030][1100] = (row + 2 * col) / 13\n%show p as image")
    whole = np.full((1032, 1101), np.nan)
    whole[:1030, :1100] = np.add.outer(np.arange(1030), 2 * np.arange(1100)) // 13
    means = np.nanmean(whole.reshape(344, 3, 367, 3), axis=(1, 3))
    assert np.abs(frames(cell)[0, :, :, 0] - means).max() <= 0.51


@pytest.mark.parametrize("form", ["table", "plot", "heatmap", "image"])
def test_a_thick_buffer_is_shown_by_some_of_its_layers(kernel, form):
    cell = kernel.ok(f"%buffer float v[100][100][100] = random(1)\n%show v as {form}")
    assert all(f"v[{layer}]" in page(cell).text for layer in (0, 50, 99))
    assert "of 100 layers" in cell.text
    assert len(json.dumps(cell.displays)) < 800_000


def test_layers_and_cuts_have_their_own_pixels(kernel):
    v = np.arange(24).reshape(2, 3, 4)
    cell = kernel.ok("%buffer uchar v[2][3][4] = iota\n%show v as image")
    layers = np.array([Image.open(io.BytesIO(data(it))) for it in page(cell).find_all("img")])
    assert (layers[:, ::48, ::48, 0] == v).all()
    assert (np.array(pixels(kernel.ok("%show v[:, :, 1] as image"), 2))[..., 0] == v[..., 1]).all()


@pytest.mark.parametrize(
    ("buffers", "view"),
    [
        ("float2 p[3] = {0, 0, 2, 0, 2, 1}", "p"),
        ("int4 p[3] = {0, 0, 9, 9, 2, 0, 9, 9, 2, 1, 9, 9}", "p"),
        ("float p[3][2] = {0, 0, 2, 0, 2, 1}", "p"),
        ("Body p[3] = {7, 0, 0, 7, 2, 0, 7, 2, 1}", "p.at"),
        ("int x[3] = {0, 2, 2}\n%buffer float y[4] = {0, 0, 1, 9}", "x y[:3]"),
    ],
)
def test_points_are_drawn_to_one_scale(kernel, buffers, view):
    a, b, c = dots(kernel.ok(f"{BODY}%buffer {buffers}\n%show {view} as scatter"))
    assert (a[1], b[0]) == (b[1], c[0])
    assert b[0] - a[0] == pytest.approx(2 * (b[1] - c[1]), abs=3)
    assert b[0] - a[0] > 200


def test_a_million_points_stay_small(kernel):
    cell = kernel.ok("%buffer float2 p[1000000] = random(1)\n%show p as scatter max=0.5")
    assert len(json.dumps(cell.displays)) < 200_000
    missing = re.search(r"([\d,]+) left out", cell.text)[1]
    assert int(missing.replace(",", "")) == pytest.approx(750_000, rel=0.01)


@pytest.mark.parametrize("form", ["scatter", "animation"])
def test_a_struct_is_refused_with_a_member_that_works(kernel, form):
    kernel.ok(BODY + "%buffer Body b[4] = iota")
    loop = "%for t in 0..1\n{}\n%end".format
    cell = kernel.run(loop(f"%show b as {form}"))
    assert cell.ename == "bad-value"
    assert advice(cell.traceback) == f"%show b.at as {form}"
    assert page(kernel.ok(loop(advice(cell.traceback)))).img


def animate(kernel, rounds, buffer, view="a", options=""):
    return kernel.ok(
        f"%for t in 0..{rounds}\n%buffer {buffer}\n%show {view} as animation {options}\n%end"
    )


@pytest.mark.parametrize(("options", "least", "most"), [("", 0, 138), ("min=20 max=50", 20, 50)])
def test_an_animation_has_each_round_on_one_scale(kernel, shades, options, least, most):
    cell = animate(kernel, 6, "float a[20][24] = row + t * col + 4 * (t == 5)", options=options)
    t, row, col = np.ogrid[:6, :20, :24]
    wanted = shades((row + t * col + 4 * (t == 5) - least) / (most - least))
    film = frames(cell)
    assert np.abs(elements(film, 20, 24) - wanted).max() <= 2
    assert sum("text/html" in display for display in cell.displays) == 1
    assert "6 frames for t from 0 to 5" in cell.text
    progress = (film[:, -8] == BLUE).all(axis=-1).sum(axis=-1)
    assert progress / progress[-1] == pytest.approx(np.arange(1, 7) / 6, abs=0.01)


def test_pixels_play_as_an_image(kernel):
    kernel.ok("%buffer uchar4 v[3][4][5] = iota")
    wanted = np.arange(240).reshape(3, 4, 5, 4)
    for code in ("%show v as animation", "%for z in 0..3\n%show v[z] as animation\n%end"):
        assert (elements(frames(kernel.ok(code)), 4, 5) == wanted).all()


def test_a_line_plays_as_bars(kernel):
    film = frames(animate(kernel, 4, "int a[4] = (i + t) % 4"))
    heights = (film[:, :160, 100::128] == BLUE).all(axis=-1).sum(axis=1)
    assert (np.rint(heights / 53) == np.add.outer(range(4), range(4)) % 4).all()


def test_pairs_play_as_points(kernel):
    film = frames(animate(kernel, 3, "float2 a[1] = {t, t * t}"))
    a, b, c = (np.argwhere((frame[:320] == BLUE).all(axis=-1)).mean(axis=0) for frame in film)
    assert b - a == pytest.approx([-73, 73], abs=2)
    assert c - a == pytest.approx([-291, 145], abs=2)


def test_a_long_animation_keeps_every_nth_round_and_the_last(kernel, shades):
    cell = animate(kernel, 1000, "int a[2][2] = fill(t)")
    rounds = np.array([*range(0, 1000, 4), 999])
    assert np.abs(frames(cell)[:, 0, 0] - shades(rounds / 999)).max() <= 2
    assert "251 frames for t from 0 to 999: one in 4 of the 1,000, and the last" in cell.text


@pytest.mark.parametrize("buffer", ["float a[300][300]", "uchar4 a[256][256]", "float2 a[30000]"])
def test_an_animation_of_noise_stays_small(kernel, buffer):
    cell = animate(kernel, 100, f"{buffer} = random(t, 0, 255)")
    assert len(json.dumps(cell.displays)) < 1_500_000
    assert f"{len(frames(cell))} frames for t from 0 to 99" in cell.text
    assert len(frames(cell)) >= 16


def test_a_change_of_shape_ends_an_animation_with_what_it_has(kernel):
    cell = kernel.run("%for n in {4, 4, 8}\n%buffer int a[n][2]\n%show a as animation\n%end")
    assert cell.diagnostic("bad-value").line == 3
    assert "is now `int[8][2]`, but its animation began with `int[4][2]`" in cell.traceback
    assert len(frames(cell)) == 2


def test_a_fading_animation_says_how_to_see_its_end(kernel):
    fading = "float a[2][2] = i * (t ? 0.5 : 1000)"
    options = re.search(r"add `([^`]+)`", animate(kernel, 2, fading).text)[1]
    last = elements(frames(animate(kernel, 2, fading, options=options)), 2, 2)[-1]
    assert last[1, 1, 1] - last[0, 0, 1] > 200


def test_nested_loops_play_the_middle_layer_of_a_3d_buffer(kernel):
    cell = kernel.ok("""%buffer uchar4 v[3][4][5] = iota
%for k in {2, 4}
%for j in 0..3
%show v as animation
%end
%end""")
    assert (elements(frames(cell), 4, 5) == np.arange(80, 160).reshape(4, 5, 4)).all()
    assert "6 frames for (k, j) from (2, 0) to (4, 2)" in cell.text
    assert "the middle layer, `v[1]`" in cell.text


def test_the_manuals_examples_draw_something(kernel):
    manual = (ROOT / "docs" / "pictures.md").read_text()
    cells = [kernel.ok(code) for code in re.findall(r"^```c\n(.*?)^```$", manual, re.S | re.M)]
    assert len(cells) > 2
    assert all(page(cell).find(["img", "td"]) for cell in cells)
