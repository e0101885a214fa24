"""Stray writes, timed kernels with faults, work sizes and their cures, and `%expect` near zero."""

import re

import pytest

pytestmark = pytest.mark.device


@pytest.mark.parametrize(
    ("ty", "values"),
    [("float", "1e-7, 9e-7"), ("double", "1e-14, 9e-14"), ("half", "1e-4, 1.5e-4")],
)
def test_small_expected_values_are_not_taken_for_zero(kernel, ty, values):
    kernel.fails(f"%buffer {ty} a[2]\n%expect a == {{{values}}}", "expectation-failed")
    kernel.ok(f"%buffer {ty} a[2] = {{{values}}}\n%expect a == {{{values}}}")


def test_each_member_has_its_own_scale(kernel):
    kernel.ok("%%opencl\ntypedef struct { float2 at; float charge; } Ion;")
    kernel.ok("%buffer Ion got[1] = {{{100, 1e-8}, 0}}\n%expect got == {{{100, 0}, 0}}")
    kernel.fails("%expect got == {{{100, 0}, 1.6e-19}}", "expectation-failed")


def test_rounding_beside_larger_values_still_passes(kernel):
    kernel.ok("%buffer float a[2] = {1, 3e-8}\n%expect a == {1, 0}")
    kernel.ok("%buffer float a[1] = {3e-8}\n%expect a == {0}")


@pytest.mark.parametrize("index", [-5000, -1, 4])
def test_a_write_beside_a_buffer_is_caught_unchecked(new_kernel, index):
    kernel = new_kernel(env={"CLBOOK_CHECKER": "off"})
    kernel.ok("""%%opencl
kernel void poke(global const int *in, global int *out, int at) { out[at] = 777; }
%buffer int in[8192] = iota
%buffer int out[4]""")
    for _ in range(2):
        error = kernel.fails(f"%launch poke(in, out, {index}) global=1", "out-of-bounds")
        assert f"out[{index}]" in error.message
    kernel.ok("%expect in == iota")


def test_a_read_only_buffer_is_not_stored_unchecked(kernel):
    kernel.ok("""%%opencl
kernel void cast(global const int *in) { ((global int *)in)[2] = 777; }
%buffer int in[4] = iota""")
    cell = kernel.ok("%launch cast(in) global=1 check=off\n%expect in == iota")
    assert "in[2]" in cell.diagnostic("out-of-bounds").message


@pytest.mark.parametrize(
    ("body", "code"),
    [
        ("tile[get_local_id(0)] = 1;", "out-of-bounds"),
        ("a[0] += get_local_id(0);", "data-race"),
    ],
)
def test_a_faulty_kernel_is_not_timed(kernel, body, code):
    kernel.ok(f"%%opencl\nkernel void f(global int *a, local int *tile) {{\n{body}\n}}")
    call = "f(a, local(64)) global=256 local=256"
    kernel.ok("%buffer int a[1]")
    timed = kernel.run(f"%time {call}")
    assert (timed.ename, "median" in timed.text) == (code, False)
    assert timed.diagnostic(code) == kernel.run(f"%launch {call}").diagnostic(code)


def test_an_unchecked_timing_says_so(kernel):
    cell = kernel.ok("%%opencl\nkernel void idle() { }\n%time idle() global=4 check=off")
    assert (cell.codes, "median" in cell.text) == (["not-checked"], True)


TREE = """%%opencl
kernel void total(global const int *in, global int *sums, local int *part) {{
    int i = get_global_id(0), me = get_local_id(0);
    part[me] = {read};
    for (int half_ = get_local_size(0) / 2; half_ > 0; half_ /= 2) {{
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me < half_) part[me] += part[me + half_];
    }}
    if (me == 0) atomic_add(sums, part[0]);
}}
%buffer int in[{n}] = iota
%buffer int sums[1]
%launch total(in, sums, local(4096)) {sizes}
"""


@pytest.mark.parametrize(
    ("n", "local", "read"), [(100, 64, "in[i]"), (50, 16, "in[get_global_id(0)]")]
)
def test_the_cure_for_a_ragged_reduction_works(kernel, n, local, read):
    sizes = f"global={n} local={local}"
    cure = kernel.fails(TREE.format(read=read, n=n, sizes=sizes), "work-size").help
    (sizes,) = re.findall(r"`([^`]*local=[^`]*)`", cure)
    (read,) = re.findall(rf"in place of `{re.escape(read)}`, read `([^`]*)`", cure)
    mended = TREE.format(read=read, n=n, sizes=sizes) + f"%expect sums == {{{sum(range(n))}}}"
    assert kernel.ok(mended).codes == []


def test_the_cure_for_a_reduction_in_too_large_a_group_works(kernel):
    cell = TREE.format(read="in[i]", n=12288, sizes="global=12288 local={}").split("local={}")
    cure = kernel.fails("local=12288".join(cell), "work-size").help
    (local,) = re.findall(r"`(local=\d+)`", cure)
    kernel.ok(local.join(cell) + f"%expect sums == {{{sum(range(12288))}}}")


@pytest.mark.parametrize("local", ["32x32", "1024", "16x8x8"])
def test_a_group_within_the_devices_limit_runs(kernel, local):
    kernel.ok(f"""%%opencl
kernel void count(global int *n) {{ atomic_inc(n); }}
%buffer int n[1]
%launch count(n) global={local} local={local}
%expect n == {{1024}}""")


@pytest.mark.parametrize(
    ("local", "number"), [("65536", "-55"), ("1x1x16384", "-55"), ("512x512", "-54")]
)
def test_a_group_over_a_limit_gets_opencls_own_number(kernel, local, number):
    cell = kernel.run(
        f"%%opencl\nkernel void idle() {{ }}\n%launch idle() global={local} local={local}"
    )
    assert (cell.ename, f"({number})" in cell.traceback) == ("work-size", True), cell
    cure = re.findall(r"`(local=[\dx]+)`", cell.diagnostic("work-size").help)[0]
    kernel.ok(f"%launch idle() global={local} {cure}")


def test_a_group_that_needs_too_many_registers_runs_or_gets_a_cure(kernel):
    names = [f"x{n}" for n in range(120)]
    steps = "".join(f"{a} = {a} * {b} + 1;" for a, b in zip(names, [*names[1:], "x0"], strict=True))
    cell = kernel.run(f"""%%opencl
kernel void heavy(global float *a, int n) {{
    float {", ".join(f"{name} = a[1024 + {at}]" for at, name in enumerate(names))};
    for (int j = 0; j < n; j++) {{ {steps} }}
    a[get_global_id(0)] = {" + ".join(names)};
}}
%buffer float a[2048]
%launch heavy(a, 1) global=1024 local=1024""")
    if cell.status == "error":
        cure = re.findall(r"`(local=\d+)`", cell.diagnostic("work-size").help)[0]
        kernel.ok(f"%launch heavy(a, 1) global=1024 {cure}")
    kernel.ok("%expect a == {" + "120, " * 1024 + "}")
