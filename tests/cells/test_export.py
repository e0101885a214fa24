"""Exported programs build without a warning, run, and print what the notebook shows."""

import os
import re
import subprocess
from pathlib import Path

import numpy as np
import pytest
from bs4 import BeautifulSoup

from client import TARGET

INSTALLER = Path(__file__).parents[2] / "install.sh"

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
    "named-like-a-built-in": """%%opencl
kernel void dot(global float *out) { out[get_global_id(0)] *= 0.1f; }
%buffer float out[3] = iota
%launch dot(out) global=3""",
    "named-like-a-built-in-beside-another": """%%opencl
kernel void other(global int *out) { out[0] = -1; }
kernel void rotate(global int *out) { out[get_global_id(0)] += 5; }
%buffer int out[3] = iota
%launch rotate(out) global=3""",
    "null-pointers": """%%opencl
kernel void either(global const int *a, constant int *b, global const int *c, global int *out) {
    int i = get_global_id(0);
    out[i] = (a ? a[i] : 100) + (b ? b[i] : 20) + (c ? c[i] : -1);
}
%buffer int c[3] = iota
%buffer int out[3]
%launch either(NULL, NULL, c, out) global=3""",
    "volumes": """%%opencl
kernel void lower(read_only image3d_t in, write_only image3d_t out, sampler_t how) {
    int4 p = (int4)(get_global_id(0), get_global_id(1), get_global_id(2), 0);
    write_imagef(out, p, read_imagef(in, how, p + (int4)(0, 0, 1, 0)));
}
%buffer float in[3][2][4] = iota
%buffer float out[3][2][4]
%launch lower(in, out, CLK_ADDRESS_CLAMP_TO_EDGE) global=4x2x3""",
    "a-variant": """%%opencl -D BIAS=1
#define SCALE 2
#ifndef EXTRA
#define EXTRA 0
#endif
kernel void scale(global int *out) { out[get_global_id(0)] *= SCALE * BIAS + EXTRA; }
%buffer int out[3] = iota
%launch scale(out) global=3 -D SCALE=2+3 -D BIAS=7 -D EXTRA=-4""",
    "the-last-round-of-a-loop": """%%opencl
kernel void spread(global const float *in, global float *out, int n, int t) {
    int i = get_global_id(0);
    out[i] = in[(i + 1) % n] + in[i] / 2 + t;
}
%let N = 2 * 3
%buffer float now[N] = i * i
%buffer float out[N] = now
%for t in 0..9
%swap now out
%launch spread(now, out, N, t) global=(N)
%end""",
}

COMMANDS = {"c": ["make", "--silent", "run"], "rust": ["cargo", "run", "--quiet"]}


def numbers(text):
    return [float(n) for n in re.findall(r"(?<![\w.\[])-?\d+\.?\d*(?:e[-+]?\d+)?", text)]


def output(command, folder=None):
    env = os.environ | {"CARGO_TARGET_DIR": str(TARGET / "exported")}
    ran = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    assert (ran.returncode, ran.stderr) == (0, "")
    return ran.stdout


def entries(display):
    table = BeautifulSoup(display["text/html"], "html.parser")
    return [td.text for td in table.find_all("td") if td.text]


@pytest.mark.parametrize("form", COMMANDS)
@pytest.mark.parametrize("name", LAUNCHES)
def test_the_program_agrees_with_the_notebook(kernel, tmp_path, name, form):
    folder = tmp_path / "my program"
    cell = kernel.ok(f'{LAUNCHES[name]}\n%export "{folder}" as {form}\n%show out')
    printed = output(COMMANDS[form], folder)
    assert printed.startswith(cell.stdout)
    assert numbers(printed) == numbers(" ".join(entries(cell.displays[-1]))), printed


@pytest.mark.parametrize("form", COMMANDS)
def test_a_3d_buffer_is_printed_with_three_indices(kernel, tmp_path, form):
    kernel.ok(f"""%%opencl
kernel void twice(global int *v) {{ v[get_global_id(0)] *= 2; }}
%buffer int v[3][20][4] = iota
%launch twice(v) global=240
%export {tmp_path} as {form}""")
    assert output(COMMANDS[form], tmp_path).splitlines() == [
        f"v[{z}][{y}][{x}] = {2 * i}" for i, (z, y, x) in enumerate(np.ndindex(3, 20, 4))
    ]


def awkward_floats(dtype):
    """512 values: the edges of the type and of each spelling, powers of two, and random bits."""
    facts, random = np.finfo(dtype), np.random.default_rng(1)
    edges = [0, -0.0, np.nan, -np.nan, np.inf, -np.inf, 0.1, 1 / 3, 100, -2.5, 1e-4, 9.9e-5, 1e-7]
    edges += [1e15, 1e16, 1e23, 2097152.25, facts.max, facts.tiny, facts.smallest_subnormal]
    powers = 2.0 ** np.linspace(facts.minexp, facts.maxexp - 1, 250).round()
    with np.errstate(over="ignore"):
        chosen = np.array([*edges, *powers], dtype)
    return np.append(chosen, np.frombuffer(random.bytes(242 * facts.bits // 8), dtype))


@pytest.mark.parametrize("form", COMMANDS)
def test_floats_are_spelt_as_in_the_notebook(kernel, tmp_path, form):
    for name, dtype in {"h": "f2", "f": "f4", "d": "f8"}.items():
        np.save(kernel.cwd / f"{name}.npy", awkward_floats(dtype))
    cell = kernel.ok(f"""%%opencl
typedef struct __attribute__((packed)) {{ char c; double d; float2 v; float a[40]; }} Mixed;
kernel void keep(global half *h, global float *f, global double *d, global Mixed *m) {{}}
%buffer half h[] = load("h.npy")
%buffer float f[] = load("f.npy")
%buffer double d[] = load("d.npy")
%buffer Mixed m[1][2] = {{{{{{1, 1e300, {{0.1, NAN}}, {{1e-40, -INFINITY}}}}}}}}
%launch keep(h, f, d, m) global=1
%export {tmp_path} as {form}
%show h f d m""")
    printed = [line.split(" = ")[1] for line in output(COMMANDS[form], tmp_path).splitlines()]
    assert printed == [entry for table in cell.displays[-4:] for entry in entries(table)]
    assert printed[-2].startswith("{1, 1e300, {0.1, NaN}, {1e-40, -inf, 0, ")


@pytest.mark.parametrize("form", COMMANDS)
def test_large_buffers_are_abridged(kernel, tmp_path, form):
    kernel.ok(f"""%%opencl
kernel void count(global int *a, global float2 *m) {{ a[get_global_id(0)] = get_global_id(0); }}
%buffer int a[1000000]
%buffer float2 m[2][50] = iota
%launch count(a, m) global=1000000
%export {tmp_path} as {form}""")
    assert output(COMMANDS[form], tmp_path).splitlines() == [
        *(f"a[{i}] = {i}" for i in range(24)),
        "… 1,000,000 elements in all; the middle is left out",
        *(f"a[{i}] = {i}" for i in range(999992, 1000000)),
        *(f"m[0][{i}] = {{{2 * i}, {2 * i + 1}}}" for i in range(24)),
        "… 100 elements in all; the middle is left out",
        *(f"m[1][{i}] = {{{2 * i + 100}, {2 * i + 101}}}" for i in range(42, 50)),
    ]


@pytest.mark.parametrize("form", COMMANDS)
def test_the_driver_gets_the_settings_of_the_notebook(kernel, tmp_path, monkeypatch, form):
    """A library loaded into the program tells what its environment held at the end."""
    kernel.ok(f"{LAUNCHES['scalars']}\n%export {tmp_path} as {form}")
    (tmp_path / "spy.c").write_text("""#include <stdio.h>
extern char **environ;
__attribute__((destructor)) static void tell(void) {
    for (char **entry = environ; *entry; entry++) dprintf(1, "%s\\n", *entry);
}""")
    output(["cc", "-shared", "-fPIC", "spy.c", "-o", "spy.so"], tmp_path)
    output(COMMANDS[form], tmp_path)
    program = {"c": tmp_path / "host", "rust": TARGET / "exported/debug/axpy-host"}[form]
    monkeypatch.delenv("CL_CONFIG_USE_VECTORIZER", raising=False)
    monkeypatch.setenv("POCL_WORK_GROUP_SPECIALIZATION", "1")
    told = output(["env", "LD_PRELOAD=./spy.so", program], tmp_path).splitlines()
    assert {"CL_CONFIG_USE_VECTORIZER=false", "POCL_WORK_GROUP_SPECIALIZATION=1"} <= set(told)


def files_of_a_fresh_install():
    """The files of the packages that install.sh asks for on a bare system, and of their needs."""
    script = 'source "$1"; dpkg-query() { false; }; needed_packages'
    wanted = output(["bash", "-c", script, "bash", INSTALLER]).split()
    listing = output(["dpkg-query", "-W", "-f", "${binary:Package} ${Depends},${Pre-Depends}\n"])
    installed = {
        re.match(r"[^: ]+", line)[0]: (line.split()[0], re.findall(r"[ ,]([a-z][^ ,:]+)", line))
        for line in listing.splitlines()
    }
    packages = set()
    while wanted:
        name, needs = installed.pop(wanted.pop(), (None, []))
        packages.add(name)
        wanted += needs
    paths = output(["dpkg-query", "--listfiles", *packages - {None}]).splitlines()
    return {in_real_folder(path) for path in paths if path.startswith("/")}


def in_real_folder(path):
    """The last link is not followed: a development package adds only that."""
    return Path(path).parent.resolve() / Path(path).name


def test_c_needs_only_what_the_installer_installs(kernel, tmp_path):
    kernel.ok(f"{LAUNCHES['scalars']}\n%export {tmp_path} as c")
    # The compiler and the linker list each file that they open, whatever else this machine has.
    listing = output(["make", "--silent", "CPPFLAGS=-MD -MF headers", "LDFLAGS=-Wl,-t"], tmp_path)
    opened = (listing + (tmp_path / "headers").read_text()).split()
    used = {in_real_folder(path) for path in opened if Path(tmp_path, path).is_file()}
    used = {path for path in used if path.suffix != ".c"}
    # The loader is the machine's own, if it has one.
    loaders = {path for path in used if path.name == "libOpenCL.so.1"}
    assert loaders
    assert "cl.h" in {path.name for path in used}
    assert (used - loaders | {Path("/usr/bin/make")}) - files_of_a_fresh_install() == set()


def test_rust_links_no_opencl_library(kernel, tmp_path):
    kernel.ok(f"{LAUNCHES['scalars']}\n%export {tmp_path} as rust")
    command = output(["cargo", "rustc", "--quiet", "--", "--print", "link-args"], tmp_path)
    assert '"-lc"' in command
    assert "-lOpenCL" not in command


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
