"""Images of every format, in two and three dimensions, with every sampler."""

import itertools

import numpy as np
import pytest

from .launches import ADDRESSINGS, Image, Launch, Sampler
from .pocl import CHANNELS, ORDERS

FORMATS = [
    *(("Unorm", it) for it in ("u1", "u2")),
    *(("Snorm", it) for it in ("i1", "i2")),
    *(("Unsigned", it) for it in ("u1", "u2", "u4")),
    *(("Signed", it) for it in ("i1", "i2", "i4")),
    *(("Float", it) for it in ("f2", "f4")),
]
#: What a kernel sees: the type, NumPy's, and the end of the function's name.
SEEN = {"Unsigned": ("uint", "u4", "ui"), "Signed": ("int", "i4", "i")}
FLOAT = ("float", "f4", "f")
SHAPES = {2: (4, 8), 3: (2, 4, 8)}
SAMPLERS = [
    Sampler(normalized, addressing, linear)
    for normalized, addressing, linear in itertools.product(
        [False, True], ADDRESSINGS, [False, True]
    )
    if normalized or "Repeat" not in addressing
]
every_image = pytest.mark.parametrize(
    ("dimensions", "channel", "code"), [(n, *form) for n in SHAPES for form in FORMATS]
)


def random_pixels(shape, code):
    random, dtype = np.random.default_rng(1), np.dtype(code)
    if dtype.kind == "f":
        return random.uniform(-1, 1, shape).astype(dtype)
    info = np.iinfo(dtype)
    pixels = random.integers(info.min, info.max, shape, dtype, endpoint=True)
    pixels.flat[:3] = info.min, info.max, 0
    return pixels


def sampled(image, sampler, places):
    """By the formulas of the specification's chapter on addressing and filtering."""
    pixels, channels = image.pixels.astype(float), image.pixels.shape[-1]
    if "norm" in image.channel:
        pixels = np.maximum(pixels / np.iinfo(image.pixels.dtype).max, -1)
    taps = []
    for s, side in zip(places.T.astype(float), image.pixels.shape[-2::-1], strict=False):
        if sampler.addressing == "Repeat":
            s = s - np.floor(s)
        elif sampler.addressing == "MirroredRepeat":
            s = abs(s - 2 * np.rint(s / 2))
        u = s * (side if sampler.normalized else 1) - sampler.linear / 2
        first, share = np.floor(u).astype(int), (u - np.floor(u)) * sampler.linear
        at = np.array([first, first + 1])
        limits = (-1, side) if sampler.addressing == "Clamp" else (0, side - 1)
        at = at % side if sampler.addressing == "Repeat" else np.clip(at, *limits)
        taps.append([(at[0] + 1, 1 - share), (at[1] + 1, share)])
    bordered = np.pad(pixels, [(1, 1)] * len(taps) + [(0, 4 - channels)])
    bordered[..., 3] += channels < 4
    return sum(
        bordered[tuple(at for at, _ in corner[::-1])]
        * np.prod([it for _, it in corner], 0)[:, None]
        for corner in itertools.product(*taps)
    )


def literal(sampler):
    mode = {"ClampToEdge": "CLAMP_TO_EDGE", "MirroredRepeat": "MIRRORED_REPEAT"}
    return (
        f"CLK_NORMALIZED_COORDS_{str(sampler.normalized).upper()}"
        f" | CLK_ADDRESS_{mode.get(sampler.addressing, sampler.addressing.upper())}"
        f" | CLK_FILTER_{'LINEAR' if sampler.linear else 'NEAREST'}"
    )


def on_pocl(image):
    """PoCL 3.1 has four channels of every type, and nothing else."""
    return image.pixels.shape[-1] == 4


@every_image
def test_reading(simulator, pocl, dimensions, channel, code):
    ty, seen, suffix = SEEN.get(channel, FLOAT)
    read, lanes = f"out[i] = read_image{suffix}", "xy" if dimensions == 2 else "xyzw"
    bodies = {
        "floats": f"{read}(image, s, at[i].{lanes});",
        "whole": f"{read}(image, s, convert_int4(at[i]).{lanes});",
        "plain": f"{read}(image, convert_int4(at[i]).{lanes});",
    }
    for number in range(len(SAMPLERS)):
        bodies[f"fixed{number}"] = f"{read}(image, s{number}, at[i].{lanes});"
    text = "".join(f"constant sampler_t s{n} = {literal(it)};\n" for n, it in enumerate(SAMPLERS))
    for kernel, body in bodies.items():
        text += f"""
            kernel void {kernel}(global {ty}4 *out, global float4 *at,
                                 image{dimensions}d_t image, sampler_t s) {{
                size_t i = get_global_id(0);
                {body}
            }}"""
    sides, random = np.array([*SHAPES[dimensions][::-1], 1, 1][:4]), np.random.default_rng(2)
    for channels, (number, sampler) in itertools.product(ORDERS, enumerate(SAMPLERS)):
        if sampler.linear and channel in SEEN:
            continue
        image = Image(random_pixels((*SHAPES[dimensions], channels), code), channel)
        # Quarters of a pixel, so that edges and centres come up and nothing is rounded.
        places = random.integers(-6 * sides, 10 * sides, (256, 4)) / 4
        if sampler.addressing == "None":
            places = np.clip(places, 0.5, sides - 0.5)
        places = (places / (sides if sampler.normalized else 1)).astype("f")
        kernels = {"floats": places, f"fixed{number}": places}
        if not (sampler.normalized or sampler.linear):
            kernels["plain" if sampler.addressing == "None" else "whole"] = np.trunc(places)
        for kernel, at in kernels.items():
            arguments = [np.zeros((256, 4), seen), at, image, sampler]
            launch = Launch(text, arguments, (256,), (64,), kernel=kernel)
            for machine in (simulator, pocl)[: 1 + (on_pocl(image) and "fixed" not in kernel)]:
                got, where = (
                    machine.run(launch).arrays[0],
                    f"{machine} {kernel} {sampler} {channels}",
                )
                np.testing.assert_allclose(got, sampled(image, sampler, at), 0, 1e-6, err_msg=where)


@every_image
def test_writing_and_asking(simulator, pocl, dimensions, channel, code):
    (ty, seen, suffix), shape = SEEN.get(channel, FLOAT), SHAPES[dimensions]
    depth = "get_global_id(2)" if dimensions == 3 else 0
    text = f"""
        #pragma OPENCL EXTENSION cl_khr_3d_image_writes : enable
        kernel void k(write_only image{dimensions}d_t image, global int *facts, global {ty}4 *in) {{
            int4 at = (int4)(get_global_id(0), get_global_id(1), {depth}, 0);
            int i = (at.z * get_image_height(image) + at.y) * get_image_width(image) + at.x;
            write_image{suffix}(image, at{".xy" if dimensions == 2 else ""}, in[i]);
            if (i > 0) return;
            facts[0] = get_image_channel_order(image);
            facts[1] = get_image_channel_data_type(image);
            facts[2] = {"get_image_depth(image)" if dimensions == 3 else 1};
            vstore{2 * dimensions - 2}(get_image_dim(image), 0, facts + 3);
        }}"""
    values = random_pixels((*shape, 4), seen)
    if channel in SEEN:
        values >>= (np.arange(values.size) % 32).astype(seen).reshape(values.shape)
    else:
        values *= 1.5
    exact = values
    if channel != "Float":
        info = np.iinfo(code)
        scaled = np.rint(values * np.float32(info.max)) if "norm" in channel else values.astype(int)
        exact = np.clip(scaled, info.min, info.max)
    for channels, order in ORDERS.items():
        image = Image(np.zeros((*shape, channels), code), channel)
        form = CHANNELS[channel] + image.pixels.itemsize // 2
        launch = Launch(text, [image, np.zeros(7, "i"), values], shape[::-1], (2,) * dimensions)
        for machine in (simulator, pocl)[: 1 + on_pocl(image)]:
            pixels, facts, _ = machine.run(launch).arrays
            np.testing.assert_array_equal(pixels, exact[..., :channels].astype(code), str(machine))
            assert facts.tolist() == [order, form, (1, *shape)[-3], *shape[::-1], 0, 0][:7], machine


def test_halves_and_images_that_are_read_and_written(simulator):
    text = """
        #pragma OPENCL EXTENSION cl_khr_fp16 : enable
        kernel void k(read_write image2d_t image) {
            int2 at = (int2)(get_global_id(0), get_global_id(1));
            write_imageh(image, at, read_imageh(image, at).wzyx);
        }"""
    pixels = random_pixels((4, 8, 4), "f4")
    launch = Launch(text, [Image(pixels, "Float")], (8, 4), (2, 2), options="-cl-std=CL2.0")
    assert np.array_equal(simulator.run(launch).arrays[0], pixels[..., ::-1].astype("f2"))
