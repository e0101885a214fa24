"""How a profile is shown: its source, pictures and change, and a loop's table."""

import base64
import re
from xml.etree import ElementTree

import pytest

from client import ROOT

SVG = "{http://www.w3.org/2000/svg}"


def profile(kernel, body, sizes="global=64 local=32", name="k"):
    return kernel.ok(f"""%%opencl
kernel void {name}(global float *in, global float *out) {{
    int i = get_global_id(0), l = get_local_id(0);
    {body}
}}
%buffer float in[65536]
%buffer float out[65536]
%profile {name}(in, out) {sizes}""")


def drawings(cell):
    found = re.findall(r'svg\+xml;base64,([^"]+)', cell.displays[-1]["text/html"])
    return [ElementTree.fromstring(base64.b64decode(it)) for it in found]


def labels(drawing):
    return [it.text for it in drawing.iter(f"{SVG}text")]


def row(cell, text):
    return " ".join(next(it for it in cell.text.splitlines() if text in it).split())


def test_the_plain_form_is_complete(kernel):
    cell = profile(kernel, "out[i] = 2 * in[32 * i];", name="plain")
    assert cell.text.startswith("Profile of plain: global=64 local=32\n\nLine 4 reads `in`")
    assert row(cell, "out[i]") == "4 out[i] = 2 * in[32 * i]; read in 2 ▶ 32 (least 4) 100%"
    assert row(cell, "write out") == "4 write out 2 4 (least 4)"
    assert row(cell, "profile.global_read_sectors").endswith(" 64")
    for words in ("1,024 bytes, and uses 128", "0.0278 flops", "NVIDIA", "model", "memory bounds"):
        assert words in cell.text
    for words in ("passes each", "estimate", "≈", "previous"):
        assert words not in cell.text


@pytest.mark.parametrize(
    ("stride", "boxes", "breaks"), [(1, 4, 0), (2, 8, 0), (32, 125, 0), (1024, 63, 31)]
)
def test_sectors_are_to_scale_unless_the_span_is_huge(kernel, stride, boxes, breaks):
    [drawing] = drawings(profile(kernel, f"out[i] = in[{stride} * i];"))
    assert len(drawing.findall(f"{SVG}g")) == boxes
    assert labels(drawing).count("/127/") == breaks


@pytest.mark.parametrize(
    ("index", "passes", "words"),
    [
        ("32 * l", 32, "32 in bank 0."),
        ("l", 1, "1 in each of banks 0\u201331."),
        ("5", 1, "1 in bank 5."),
    ],
)
def test_banks_are_stacked_by_pass(kernel, index, passes, words):
    cell = profile(
        kernel,
        f"""local float t[1024];
    t[l] = t[32 + l] = 0;
    for (int k = 64; k < 1024; k += 32) t[k + l] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 40; k++) out[i] = t[{index}];""",
    )
    assert sum(it.startswith("pass") for it in labels(drawings(cell)[-1])) == passes
    assert f"Distinct words: {words}" in cell.text


def test_each_side_of_a_branch_has_its_lanes(kernel):
    sides = "\nout[i] = sin(in[i]) * cos(in[i]);\nelse\nout[i] = exp(in[i]) + sqrt(in[i]);"
    cell = profile(kernel, "if (l < 12)" + sides)
    assert "true: 0\u201311\nLanes, false: 12\u201331" in cell.text
    assert labels(drawings(cell)[0]).count("●") == 32
    assert "true: 12\u201331" in profile(kernel, "if (!(l < 12))" + sides).text


@pytest.mark.parametrize(
    ("body", "said"),
    [
        ("out[i] = in[i];", "does no flops, so memory bounds it"),
        (
            "float v = i; for (int k = 0; k < 99; k++) v = v * v + 1; out[i] = v;",
            "arithmetic bounds",
        ),
        ("", "no flops and moves no sectors"),
    ],
)
def test_the_bound_is_named(kernel, body, said):
    assert said in profile(kernel, body).text


def test_a_second_profile_shows_the_change(kernel):
    profile(kernel, "out[i] = in[32 * i];", name="again")
    cell = profile(kernel, "out[i] = in[i];", name="again")
    assert row(cell, "\u00d7") == "global_read_sectors 64 8 8\u00d7 lower"
    cell = kernel.ok("%profile again(in, out) global=64 local=64")
    assert row(cell, "no change").endswith("with global=64 local=32.")


def test_an_estimate_says_so_and_is_marked(kernel):
    cell = profile(kernel, "if (i < 256) out[i] = 0;", "global=268435456 local=256")
    assert re.search(r"estimate: [\d,]+ of 1,048,576 work-groups were sampled", cell.text)
    assert "≈" in row(cell, "profile.global_write_sectors")


def test_a_long_source_keeps_what_matters_and_stays_text(kernel):
    filler = "out[i] += 1;\n" * 150
    cell = profile(kernel, f"{filler}out[i] = in[32 * i]; // <b>`\n{filler}")
    assert row(cell, "<b>").startswith("154 ")
    assert cell.text.count("out[i] += 1") < 60
    assert "⋮" in cell.text
    assert "<b>" not in cell.displays[-1]["text/html"]


def test_a_loop_gives_one_table_beside_its_timings(kernel):
    profile(kernel, "out[i] = in[2 * i];", name="fixed")
    cell = kernel.ok("""%%opencl
kernel void by(global float *in, global float *out, int s) {
    out[get_global_id(0)] = in[s * get_global_id(0)];
}
%for s in 1..4
%profile by(in, out, s) global=64 local=32
%time fixed(in, out) global=64
%profile fixed(in, out) global=64 local=32
%expect profile.global_read_sectors == 16
%end""")
    [table] = [it["text/plain"] for it in cell.displays if "6 profiles" in it["text/plain"]]
    assert [it.split() for it in table.splitlines()[2:5]] == [
        ["1", "by", "4", "8", "8", "100%", "best"],
        ["1", "fixed", "4", "16", "8", "100%"],
        ["2", "by", "4", "16", "8", "100%"],
    ]
    assert "3 timings" in cell.text
    assert "Profile of" not in cell.text

    cell = kernel.ok("""%for s in 0..1000
%profile by(in, out, (s == 500 ? 1 : 2)) global=32 local=32
%end""")
    assert row(cell, "best").startswith("500 ")
    assert len(cell.text.splitlines()) < 60


def test_the_manuals_examples_run(kernel):
    manual = (ROOT / "docs" / "profile.md").read_text()
    cells = [kernel.ok(code) for code in re.findall(r"^```c\n(.*?)^```$", manual, re.S | re.M)]
    assert "stride of 32" in cells[0].text
    assert "8\u00d7 lower" in cells[1].text
