"""Exported programs build without a warning, run, and print what the notebook shows."""

import os
import re
import subprocess

import pytest
from bs4 import BeautifulSoup

from client import TARGET

# Each ends with a launch that writes `out` and nothing else.
LAUNCHES = {
    "scalars": r"""%%opencl -D SCALE=3
kernel void axpy(float a, global const float *x, global float *out, local float *tile) {
    int i = get_global_id(0);
    tile[i % 2] = x[i];
    out[i] += SCALE * a * tile[i % 2];
    if (i == 0) printf("\"hello\" */\n");
}
%buffer float x[4] = {0.5, -1, 2, 1000}
%buffer float out[4] = iota
%launch axpy(2, x, out, local(2)) global=4 local=2""",
    "structs-and-awkward-names": """%%opencl
typedef struct { char type; float3 at; short pair[2]; } Body;
kernel void move(global Body *out, float3 queue, Body match, constant long *main) {
    int i = get_global_id(0);
    out[i].at += queue * match.at;
    out[i].pair[1] = main[i];
}
%buffer Body out[2] = iota
%buffer long fn[2] = {-7, 9}
%launch move(out, {1, 2, 3}, {.at = {2, 2, 2}}, fn) global=2""",
    "data-in-a-file": """%%opencl
kernel void sums(global const uint *in, global uint *out) {
    int i = get_global_id(1) * 3 + get_global_id(0);
    for (int k = i; k < 6000; k += 6) out[i] += in[k];
}
%buffer uint in[6000] = random(1)
%buffer uint out[2][3]
%launch sums(in, out) global=3x2""",
    "images": """%%opencl
kernel void shift(read_only image2d_t in, write_only image2d_t out, sampler_t how) {
    int2 p = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, p, read_imagef(in, how, p + 1));
}
%buffer uchar4 in[2][2] = iota
%buffer uchar4 out[2][2]
%launch shift(in, out, CLK_ADDRESS_CLAMP_TO_EDGE) global=2x2""",
}

COMMANDS = {"c": ["make", "--silent", "run"], "rust": ["cargo", "run", "--quiet"]}


def numbers(text):
    return [float(n) for n in re.findall(r"(?<![\w.\[])-?\d+\.?\d*(?:e[-+]?\d+)?", text)]


@pytest.mark.parametrize("form", COMMANDS)
@pytest.mark.parametrize("name", LAUNCHES)
def test_the_program_agrees_with_the_notebook(kernel, tmp_path, name, form):
    folder = tmp_path / "my program"
    cell = kernel.ok(f'{LAUNCHES[name]}\n%export "{folder}" as {form}\n%show out')
    table = BeautifulSoup(cell.displays[-1]["text/html"], "html.parser")
    shown = numbers(" ".join(td.text for td in table.find_all("td")))
    env = os.environ | {"CARGO_TARGET_DIR": str(TARGET / "exported")}
    ran = subprocess.run(COMMANDS[form], cwd=folder, env=env, capture_output=True, text=True)
    assert (ran.returncode, ran.stderr) == (0, "")
    assert ran.stdout.startswith(cell.stdout)
    assert numbers(ran.stdout) == shown, ran.stdout


def test_nothing_is_overwritten_unasked(kernel, tmp_path):
    kernel.ok(LAUNCHES["scalars"])
    for name in ("main.c", "notes.txt"):
        (tmp_path / name).write_text("mine")
    assert "main.c" in kernel.fails(f"%export {tmp_path} as c", "export-refused").message
    assert {file.read_text() for file in tmp_path.iterdir()} == {"mine"}
    kernel.ok(f"%export {tmp_path} as c overwrite")
    assert "clEnqueueNDRangeKernel" in (tmp_path / "main.c").read_text()
    assert (tmp_path / "notes.txt").read_text() == "mine"


def test_there_must_be_a_launch(kernel):
    kernel.fails("%reset\n%export nothing", "export-refused")
    assert not (kernel.cwd / "nothing").exists()
