"""`image2d_t` and `sampler_t` as kernel arguments."""

import pytest

SHIFT = """%%opencl
float4 at(read_only image2d_t from, sampler_t how, float2 place) {
    return read_imagef(from, how, place);
}
kernel void shift(read_only image2d_t in, write_only image2d_t out, sampler_t how, float by) {
    int2 p = (int2)(get_global_id(0), get_global_id(1));
    write_imagef(out, p, at(in, how, (float2)(p.x + 0.5f + by, p.y + 0.5f)));
}
%buffer float in[2][3] = {{10, 20, 30}, {40, 50, 60}}
%buffer float out[2][3]
"""


@pytest.mark.parametrize(
    ("sampler", "by", "wanted"),
    [
        ("CLK_ADDRESS_CLAMP_TO_EDGE", 1, "20, 30, 30, 50, 60, 60"),
        ("CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST", 1, "20, 30, 0, 50, 60, 0"),
        ("CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR", 0.5, "15, 25, 30, 45, 55, 60"),
    ],
)
def test_a_sampler_argument_decides_edges_and_blending(kernel, sampler, by, wanted):
    launch = f"%launch shift(in, out, {sampler}, {by}) global=3x2\n%expect out == {{{wanted}}}"
    assert kernel.ok(SHIFT + launch).diagnostics == []


@pytest.mark.parametrize(("suffix", "white"), [("f", "1.0f"), ("ui", "255u")])
def test_bytes_are_fractions_or_integers_as_the_kernel_reads_them(kernel, suffix, white):
    cell = kernel.ok(f"""%%opencl
constant sampler_t plain = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
kernel void invert(__read_only image2d_t in, __write_only image2d_t out) {{
    int2 p = (int2)(get_global_id(0), 0);
    write_image{suffix}(out, p, {white} - read_image{suffix}(in, plain, p));
}}
%buffer uchar4 in[1][2] = iota
%buffer uchar4 out[1][2]
%launch invert(in, out) global=2
%expect out == {{255, 254, 253, 252, 251, 250, 249, 248}}
%time invert(in, out) global=2
%trace invert(in, out) global=2""")
    assert cell.diagnostics == []


@pytest.mark.parametrize(
    ("lines", "code", "words"),
    [
        ("%launch shift(in, in, CLK_ADDRESS_CLAMP, 0)", "argument-type", "passed twice"),
        ("%launch shift(in, out, 1, 0)", "argument-type", "cannot take a number"),
        ("%launch shift(in, out, CLK_ADRESS_CLAMP, 0)", "unknown-name", "sampler flag"),
        (
            "%buffer float in[6]\n%launch shift(in, out, CLK_ADDRESS_CLAMP, 0)",
            "argument-type",
            "no rows",
        ),
        (
            "%buffer int in[2][3]\n%launch shift(in, out, CLK_ADDRESS_CLAMP, 0)",
            "argument-type",
            "cannot read",
        ),
        (
            "%buffer float out[1][3]\n%launch shift(in, out, CLK_ADDRESS_CLAMP, 0)",
            "out-of-bounds",
            "outside the image",
        ),
        ("%launch shift(in, out, CLK_ADDRESS_REPEAT, 0)", "undefined-sampling", "repeats"),
    ],
)
def test_a_mistake_with_an_image_is_explained(kernel, lines, code, words):
    assert words in kernel.run(f"{SHIFT}{lines} global=3x2").diagnostic(code).message


def with_pixels(body):
    return f"""%%opencl
#define PIXEL(at) read_imagef(in, (int2)(at, 0)).x
kernel void k(read_only image2d_t in, global float *out) {{
    int x = get_global_id(0);
    {body}
}}
%buffer float in[1][4] = iota
%buffer float out[4]
%launch k(in, out) global=4"""


@pytest.mark.parametrize(
    "body",
    [
        "out[x] = PIXEL(x);",
        "out[x] = get_image_width(in);",
        "float v[2]; v[0] = PIXEL(x); out[x] = v[0];",
        "float v; if (x > 1) v = PIXEL(x); else v = 0; out[x] = v;",
        "local float t[4]; t[x] = PIXEL(x); barrier(CLK_LOCAL_MEM_FENCE); out[x] = t[3 - x];",
        "float last; for (int i = 0; i < 4; i++) { if (i > 0) out[x] += last; last = PIXEL(i); }",
    ],
)
def test_what_comes_from_an_image_counts_as_set(kernel, body):
    assert kernel.ok(with_pixels(body)).diagnostics == []


@pytest.mark.parametrize("step", ["v += PIXEL(i);", "v = fmax(v, PIXEL(i));"])
def test_a_variable_that_is_never_set_is_found_beside_an_image(kernel, step):
    cell = kernel.run(with_pixels(f"float v; for (int i = 0; i < 4; i++) {step} out[x] = v;"))
    assert "`v` is read before" in cell.diagnostic("uninitialized-read").message
