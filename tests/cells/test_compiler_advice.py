"""Compilers' warnings, and what a device lacks: one diagnostic each, and a cure that works."""

import pytest

from client import start_kernel

pytestmark = pytest.mark.device


@pytest.fixture(scope="module")
def simulator(jupyter_path):
    with start_kernel(jupyter_path=jupyter_path, env={"CLBOOK_DEVICE": "simulator"}) as running:
        yield running


@pytest.fixture(params=["kernel", "simulator"])
def either(request):
    return request.getfixturevalue(request.param)


def cell(body, above="", options=""):
    """`above` is line 2, and `body` line 4."""
    return f"""%%opencl {options}
{above}
kernel void k(global int *a) {{
    {body}
}}
%buffer int a[4] = iota
%launch k(a) global=1
"""


# Above the kernel, its body, part of the help, the edits that follow it, and then a[0].
DOUBTS = {
    "declared vector": (
        "",
        "float4 v = (5.0f, 1.0f, 2.0f, 3.0f); a[0] = v.x;",
        "`(float4)(5.0f, 1.0f, 2.0f, 3.0f)`",
        {"= (5": "= (float4)(5"},
        5,
    ),
    "assigned vector": (
        "",
        "int2 at[1]; at[0] = (get_global_size(0), get_global_id(0)); a[0] = at[0].x;",
        "`(int2)(get_global_size(0), get_global_id(0))`",
        {"= (get": "= (int2)(get"},
        1,
    ),
    "passed vector": (
        "int first(uint2 v) { return v.x; }",
        "a[0] = first((a[2], a[3]));",
        "`(uint2)(a[2], a[3])`",
        {"((a": "((uint2)(a"},
        2,
    ),
    "returned vector": (
        "int3 three(int x) { return (x, 2, 3); }",
        "a[0] = three(9).x;",
        "`(int3)(x, 2, 3)`",
        {"return (": "return (int3)("},
        9,
    ),
    "two indices": (
        "",
        "int row = 1, column = 0, width = 2; a[0] = a[row, column];",
        "`a[row * width + column]`",
        {"row, column]": "row * width + column]"},
        2,
    ),
    "excess values": (
        "",
        "int t[3] = {1, 2, 3, 4}; a[0] = sizeof t;",
        "`t[4]`",
        {"t[3]": "t[4]"},
        16,
    ),
    "excess for a number": ("", "int t = {1, 2}; a[0] = sizeof t;", "`t[2]`", {"t =": "t[2] ="}, 8),
    "excess members": (
        "typedef struct { int x, y; } P;",
        "P p = {1, 2, 3}; a[0] = p.y;",
        "remove the values",
        {", 3}": "}"},
        2,
    ),
    "excess text": ("", 'char t[2] = "abc"; a[0] = sizeof t;', "`t[]`", {"t[2]": "t[]"}, 4),
    "size of a pointer": (
        "",
        "a[0] = sizeof(a) / sizeof(a[0]);",
        "`int count`",
        {"*a)": "*a, int count)", "sizeof(a) / sizeof(a[0])": "count", "k(a)": "k(a, 4)"},
        4,
    ),
    "size of an array parameter": (
        "int last(int t[3]) { return t[sizeof(t) / 4 - 1]; }",
        "int t[3] = {1, 2, 3}; a[0] = last(t);",
        "`int count`",
        {"t[3])": "t[3], int count)", "sizeof(t) / 4": "count", "last(t)": "last(t, 3)"},
        3,
    ),
    "no return on a path not taken": (
        "int positive(int x) { if (x > 0) return 1; }",
        "a[0] = positive(a[1]);",
        "`return 0;`",
        {"1; }": "1; return 0; }"},
        1,
    ),
    "no return at all": (
        "int set(global int *a) { a[0] = 6; }",
        "set(a);",
        "`void set`",
        {"int set": "void set"},
        6,
    ),
    "returned array": (
        "int *pair(int x) { int both[2]; both[0] = both[1] = x; return both; }",
        "pair(8);",
        "`int both[2]`",
        {
            "int *pair(int x) { int both[2];": "void pair(int x, int both[2]) {",
            "return both;": "",
            "pair(8);": "int both[2]; pair(8, both); a[0] = both[1];",
        },
        8,
    ),
    "returned address": (
        "int *next(int x) { int y = x + 1; return &y; }",
        "next(8);",
        "`return y;`",
        {"int *next": "int next", "&y": "y", "next(8)": "a[0] = next(8)"},
        9,
    ),
}


@pytest.mark.parametrize(("above", "body", "cure", "edits", "first"), DOUBTS.values(), ids=DOUBTS)
def test_a_warning_has_a_cure_that_works(either, above, body, cure, edits, first):
    text = cell(body, above)
    (warning,) = either.ok(text).diagnostics
    assert (warning.code, cure in warning.help) == ("compile-warning", True), warning
    assert any(old in text.splitlines()[warning.line - 1] for old in edits)
    for old, new in edits.items():
        text = text.replace(old, new)
    assert either.ok(f"{text}%expect a == {{{first}, 1, 2, 3}}").diagnostics == []


@pytest.mark.parametrize(
    ("above", "body", "code"),
    [
        ("int f(int x) { if (x > 0) return 1; }", "a[0] = f(a[0]);", "uninitialized-read"),
        ("", "int t[2] = {1, 2}; a[0] = t[2];", "out-of-bounds"),
        ("", "a[0] = a[1] / 0;", "arithmetic"),
    ],
)
def test_a_warning_gives_way_to_the_checkers_finding(either, above, body, code):
    text = cell(body, above)
    assert either.run(text).codes == [code]
    assert either.ok(text.replace("%launch", "// ")).codes == ["compile-warning"]


def test_right_uses_of_commas_and_sizeof_are_left_alone(either):
    body = """int t[3] = {1, 2, 3}, i, j;
    for (i = 0, j = 2; i < sizeof(t) / sizeof(t[0]); i++, j--) a[i] = t[j] + sizeof(*a) / sizeof(a);
    a[3] = (i++, i);"""
    assert either.ok(cell(body)).diagnostics == []


HALVES = "#pragma OPENCL EXTENSION cl_khr_fp16 : enable"
# Options, what stands above the kernel, a body that sets a[0] to 1, and the line at fault.
FEATURES = {
    "work-group": ("", "", "a[0] = work_group_reduce_add(1);", 4),
    "work-group, unlinked": ("-cl-std=CL2.0", "", "a[0] = work_group_scan_inclusive_max(1);", 4),
    "work-group, in 1.2": ("-cl-std=CL1.2", "", "a[0] = work_group_broadcast(1, 0);", 4),
    "sub-group": ("", "", "a[0] = sub_group_shuffle_xor(1, 0) * get_sub_group_size();", 4),
    "half": ("", HALVES, "half x = 0.5f; a[0] = x + x;", 4),
    "half vector": ("", HALVES, "half2 x = (half2)(1); a[0] = x.y;", 4),
    "program scope": ("-cl-std=CL3.0", "global int n;", "a[0] = ++n;", 2),
    "generic": ("", "int get(generic int *p) { return *p; }", "a[0] = get(a + 1);", 2),
    "plain pointer": ("-cl-std=CL2.0", "int get(int *p) { return *p; }", "a[0] = get(a + 1);", 4),
}


@pytest.mark.parametrize(("options", "above", "body", "line"), FEATURES.values(), ids=FEATURES)
def test_what_a_device_lacks_runs_on_the_simulator(new_kernel, options, above, body, line):
    kernel, text = new_kernel(), cell(body, above, options) + "%expect a == {1, 1, 2, 3}"
    first = kernel.run(text)
    if first.status == "ok":
        assert kernel.driver != "PoCL 3.1"
        return
    (error,) = first.diagnostics
    lacks_version = error.message == "this device lacks OpenCL C 2.0"
    assert (error.code, error.line) == ("unsupported", 1 if lacks_version else line), error
    assert "`%device simulator`" in error.help
    if "`%%opencl -cl-std=CL3.0`" in error.help:
        text = "%%opencl -cl-std=CL3.0\n" + text.split("\n", 1)[1]
    kernel.ok("%device simulator")
    assert kernel.ok(text).diagnostics == []


@pytest.mark.parametrize(
    "text",
    [
        "%%opencl\n\n\nkernel void k(read_only pipe int p, global int *a) { read_pipe(p, a); }",
        cell("enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{ a[0] = 1; });"),
        cell("enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{});", "", "-cl-std=CL2.0"),
    ],
    ids=["pipe", "enqueue", "enqueue in 2.0"],
)
def test_what_the_simulator_lacks_too_is_not_sent_there(simulator, text):
    (error,) = simulator.run(text).diagnostics
    assert (error.code, error.line, "%device simulator" in error.help) == ("unsupported", 4, False)


@pytest.mark.parametrize(
    ("above", "body", "code"),
    [
        ("", "a[0] = work_group_reduce_ad(1);", "compile-error"),
        ("", "int pipe = 1; pipes = 2;", "compile-error"),
        ("", "queue_t waiting;", "compile-error"),
        ("", "int half = 1;", "compile-error"),
        ("int get(int *p) { return *p; }", "a[0] = get(a);", "address-space"),
    ],
)
def test_a_plain_mistake_is_not_blamed_on_the_device(either, above, body, code):
    assert set(either.run(cell(body, above, "-cl-std=CL1.2")).codes) == {code}


def test_a_conversions_suffixes_are_put_in_order(kernel):
    code = "%%opencl\nkernel void k(global short *a, float x) {{ *a = {}(x); }}"
    cure = kernel.fails(code.format("convert_short_rte_sat"), "compile-error").help.split("`")[1]
    kernel.ok(code.format(cure))
