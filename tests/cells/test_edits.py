"""A launch runs the text that the learner sees: after failed builds, edited headers and `#if`."""

import pytest

pytestmark = pytest.mark.device

GOOD = "%%opencl\nkernel void put(global int *a) { a[0] = 1; }\n%buffer int a[1]"
LAUNCH = "%launch put(a) global=1"


@pytest.mark.parametrize(
    "edit",
    [
        "%%opencl\nkernel void put(global int *a) { a[0] = two; }",
        "%%opencl\n__kernel void put(__global int *a) {\n    a[0] = 2;\n",
        "%%opencl\nkernl void put(global int *a) { a[0] = 2; }",
        '%%opencl\nkernel void put(global int *a) { printf("%d", 2.0f); }',
        "%%opencl\n#define K(name) kernel void name(global int *a)\nK(put) { a[0] = 2 }",
        "%%opncl\nkernel void put(global int *a) { a[0] = 2; }",
        "kernel void put(global int *a) { a[0] = 2; }",
    ],
)
def test_a_kernel_whose_edit_failed_is_stale_until_it_builds(kernel, edit):
    kernel.ok(GOOD)
    assert kernel.run(edit).status == "error"
    for directive in ("launch", "time", "trace"):
        assert kernel.fails(f"%{directive} put(a) global=1", "stale-kernel").line == 1
    assert "stale" in kernel.ok("%who\n%expect a == {0}").text
    kernel.ok(GOOD.replace("= 1", "= 2"))
    kernel.ok(LAUNCH + "\n%expect a == {2}")


def test_a_kernel_that_lost_its_keyword_is_stale(kernel):
    kernel.ok(GOOD)
    kernel.ok("%%opencl\nvoid put(global int *a) { a[0] = 2; }")
    assert "`kernel void put`" in kernel.fails(LAUNCH, "stale-kernel").help


@pytest.mark.parametrize(
    "other",
    [
        "kernel void other(global int *a) { a[0] = nothing; }",
        "// kernel void put(global int *a)\nkernel void other() { oops }",
        "#if 0\nkernel void put(global int *a) { }\n#endif\nkernel void other() { oops }",
        "void put(global int *a) { a[0] = 5; }\nkernel void other(global int *a) { put(a); }",
        "float put(float x) { return x; }",
    ],
)
def test_another_cell_leaves_a_kernel_alone(kernel, other):
    kernel.ok(GOOD)
    kernel.run(f"%%opencl\n{other}")
    kernel.ok(LAUNCH + "\n%expect a == {1}")


def test_a_kernel_that_never_built_says_so(kernel):
    kernel.run("%%opencl\nkernel void never() { oops }")
    assert "failed to build" in kernel.fails("%launch never() global=1", "unknown-name").message


@pytest.mark.parametrize(
    ("condition", "value"),
    [
        ("#if 0", 0),
        ("#if 1", 1),
        ("#ifdef NOT_DEFINED", 0),
        ("#if GIVEN > 2 && defined(CLK_LOCAL_MEM_FENCE)", 1),
        ("#if 1\n#else", 0),
        ("#ifndef __OPENCL_VERSION__", 0),
        ("#if INT_MAX == 2147483647", 1),
    ],
)
def test_a_directive_obeys_the_preprocessor(kernel, condition, value):
    cell = GOOD.replace("%%opencl", "%%opencl -D GIVEN=3")
    kernel.ok(f"{cell}\n{condition}\n{LAUNCH}\n#endif\n%expect a == {{{value}}}")


def test_a_type_follows_the_devices_own_macros(kernel):
    kernel.ok("""%%opencl
#ifdef __IMAGE_SUPPORT__
typedef struct { float x; int n; } Choice;
#else
typedef struct { int x; float n; } Choice;
#endif
kernel void sum(global Choice *c, global float *out) { *out = c->x + c->n; }
%buffer Choice c[1] = {{0.5, 2}}
%buffer float out[1]
%launch sum(c, out) global=1
%expect out == {2.5}""")


@pytest.mark.parametrize(
    "include",
    [
        '#define H "m.h"\n#include H',
        "#define TEXT(x) #x\n#define NAMED(x) TEXT(x.h)\n#include NAMED(m)",
        '#include "lib/outer.h"',
    ],
)
def test_running_a_cell_again_reads_its_headers_again(new_kernel, tmp_path, include):
    kernel = new_kernel(cwd=tmp_path)
    (tmp_path / "lib").mkdir()
    (tmp_path / "lib" / "outer.h").write_text('#include "../m.h"\n')
    cell = GOOD.replace("= 1", "= VALUE").replace("\n", f"\n{include}\n", 1) + f"\n{LAUNCH}"
    for value in (3, 4):
        (tmp_path / "m.h").write_text(f"#define VALUE {value}\n")
        assert kernel.ok(f"{cell}\n%expect a == {{{value}}}").codes == []
    (tmp_path / "m.h").write_text("#define VALUE 5\n")
    note = kernel.ok(f"{LAUNCH}\n%expect a == {{4}}").diagnostic("stale-kernel")
    assert (note.severity, "m.h" in note.message) == ("note", True)


@pytest.mark.parametrize("members", ["int y; float x;", "float x; int y; int z;"])
def test_an_old_kernel_and_a_new_buffer_name_the_kernels_cell(kernel, members):
    header = "%%opencl --header p.h\ntypedef struct {{ {} }} P;"
    program = '%%opencl\n#include "p.h"\nkernel void bump(global P *p) { p->y += 1; }'
    kernel.ok(header.format("float x; int y;"))
    kernel.ok(program + "\n%buffer P old[1]")
    kernel.ok(header.format(members))
    kernel.ok("%buffer P p[1] = {{.y = 4}}")
    assert "run the kernel's cell" in kernel.fails("%launch bump(p) global=1", "argument-type").help
    kernel.ok(program)
    kernel.ok("%launch bump(p) global=1\n%expect p == {{.y = 5}}")
    assert "make `old` again" in kernel.fails("%launch bump(old) global=1", "argument-type").help


@pytest.mark.parametrize("name", ["dot", "step", "normalize", "rotate", "mix", "length"])
def test_a_kernel_may_have_a_built_ins_name_or_is_told_of_it(kernel, name):
    cell = kernel.run(f"%%opencl\n\nkernel void {name}(global int *a) {{ a[0] = 7; }}")
    if cell.status == "ok":
        kernel.ok(f"%buffer int a[1]\n%launch {name}(a) global=1\n%expect a == {{7}}")
    else:
        error = cell.diagnostics[0]
        assert (error.line, "built-in" in error.message + error.help) == (3, True), cell
