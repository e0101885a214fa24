"""A GPU course's labs, in directives alone, each against NumPy or Pillow."""

import base64
import io
import re

import numpy as np
import pytest
from PIL import Image, ImageOps


@pytest.fixture
def saved(kernel, tmp_path):
    def read(name):
        kernel.ok(f'%save {name} "{tmp_path}/{name}.npy" overwrite')
        return np.load(tmp_path / f"{name}.npy")

    return read


HEAT = """%%opencl
kernel void heat(global const float *now, global float *next, int n) {
    int x = get_global_id(0), y = get_global_id(1);
    float around = now[y * n + max(x - 1, 0)] + now[y * n + min(x + 1, n - 1)]
                 + now[max(y - 1, 0) * n + x] + now[min(y + 1, n - 1) * n + x];
    next[y * n + x] = now[y * n + x] + 0.2f * (around - 4 * now[y * n + x]);
}
%buffer float now[N][N] = row == N / 2 && col == N / 2 ? 1000 : 0
%buffer float next[N][N] = now
%for t in 0..100
%launch heat(now, next, N) global=(N, N)
%swap now next
%show now as animation
%end
%expect sum(now) == 1000 within 0.1%"""


@pytest.mark.parametrize("side", [32, 512])
def test_heat_diffusion_with_an_animation(kernel, saved, side):
    kernel.ok(f"%let N = {side}")
    cell = kernel.ok(HEAT)
    grid = np.zeros((side, side))
    grid[side // 2, side // 2] = 1000
    for _ in range(100):
        p = np.pad(grid, 1, mode="edge")
        grid = grid + 0.2 * (p[:-2, 1:-1] + p[2:, 1:-1] + p[1:-1, :-2] + p[1:-1, 2:] - 4 * grid)
    np.testing.assert_allclose(saved("now"), grid, atol=1e-4)
    html = "".join(it.get("text/html", "") for it in cell.displays)
    pictures = re.findall(r"data:image/png;base64,([^\"]+)", html)
    frames = [Image.open(io.BytesIO(base64.b64decode(it))).n_frames for it in pictures]
    assert len([count for count in frames if count > 20]) == 1


def test_life(kernel, saved):
    kernel.ok("""%%opencl
#define W 48
#define H 32
kernel void life(global const uchar *now, global uchar *next) {
    int x = get_global_id(0), y = get_global_id(1), near = -now[y * W + x];
    for (int v = H - 1; v <= H + 1; v++)
        for (int u = W - 1; u <= W + 1; u++) near += now[(y + v) % H * W + (x + u) % W];
    next[y * W + x] = near == 3 || (near == 2 && now[y * W + x]);
}
%buffer uchar first[H][W] = random(7, 0, 2)
%buffer uchar now[][] = first
%buffer uchar next[rows(now)][cols(now)]
%for generation in 0..30
%launch life(now, next) global=now
%swap now next
%end""")
    cells = saved("first")
    for _ in range(30):
        near = sum(np.roll(cells, (v, u), (0, 1)) for v in (-1, 0, 1) for u in (-1, 0, 1)) - cells
        cells = ((near == 3) | (near == 2) & (cells == 1)).astype(np.uint8)
    assert cells.any()
    np.testing.assert_array_equal(saved("now"), cells)


@pytest.mark.parametrize("bits", [8, 17])
def test_bitonic_sort(kernel, saved, bits):
    kernel.ok(f"""%%opencl
kernel void exchange(global int *a, int run, int reach) {{
    int i = get_global_id(0), partner = i ^ reach;
    if (partner > i && (a[i] > a[partner]) == ((i & run) == 0)) {{
        int kept = a[i];
        a[i] = a[partner];
        a[partner] = kept;
    }}
}}
%let N = 1 << {bits}
%buffer int first[N] = random(3, -1000000, 1000000)
%buffer int a[N] = first
%for stage in 1..log2(N) + 1
  %for pass in 1..stage + 1
    %launch exchange(a, 1 << stage, 1 << stage - pass) global=N
  %end
%end
%expect a == (i == 0 ? a[0] : max(a[i - 1], a[i]))""")
    np.testing.assert_array_equal(saved("a"), np.sort(saved("first")))


def test_a_reduction_in_several_passes(kernel, saved):
    kernel.ok("""%%opencl
#define GROUP 128
kernel void total(global const float *in, global float *out, int n, local float *part) {
    int i = get_local_id(0);
    part[i] = get_global_id(0) < n ? in[get_global_id(0)] : 0;
    for (int reach = GROUP / 2; reach > 0; reach /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (i < reach) part[i] += part[i + reach];
    }
    if (i == 0) out[get_group_id(0)] = part[0];
}
%let n = 1e6
%buffer float first[n] = random(1)
%buffer float in[] = first
%buffer float out[n]
%for pass in 0..3
%let groups = ((int)n + GROUP - 1) / GROUP
%launch total(in, out, n, local(GROUP)) global=groups * GROUP local=GROUP
%swap in out
%let n = groups
%end
%expect n == 1
%expect in[0] == sum(first)""")
    assert saved("in")[0] == pytest.approx(saved("first").sum(dtype=np.float64), rel=1e-5)


def test_a_stencil_in_three_dimensions(kernel, saved):
    kernel.ok("""%%opencl
kernel void smooth(read_only image3d_t in, global float *out) {
    const sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
    int4 at = {get_global_id(0), get_global_id(1), get_global_id(2), 0};
    float sum = 0;
    for (int way = -1; way <= 1; way += 2)
        sum += read_imagef(in, edge, at + (int4)(way, 0, 0, 0)).x
             + read_imagef(in, edge, at + (int4)(0, way, 0, 0)).x
             + read_imagef(in, edge, at + (int4)(0, 0, way, 0)).x;
    out[(at.z * get_image_height(in) + at.y) * get_image_width(in) + at.x] = sum / 6;
}
%buffer float now[4][6][8] = layer * layer + sin(row) - col % 3
%buffer float next[4][6][8]
%for t in 0..5
%launch smooth(now, next) global=(8, 6, 4)
%swap now next
%end""")
    layer, row, col = np.indices((4, 6, 8))
    cube = layer * layer + np.sin(row) - col % 3
    for _ in range(5):
        p = np.pad(cube, 1, mode="edge")
        cube = sum(np.roll(p, way, axis) for way in (-1, 1) for axis in range(3))
        cube = cube[1:-1, 1:-1, 1:-1] / 6
    np.testing.assert_allclose(saved("now"), cube, atol=1e-5)


def test_a_phones_photo_is_blurred_and_saved(kernel, tmp_path):
    row, col = np.indices((600, 800))
    pixels = np.stack([col * 255 // 800, row * 255 // 600, (row // 50 + col // 50) % 2 * 200], -1)
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(pixels.astype(np.uint8)).save(tmp_path / "IMG_1.JPG", quality=95, exif=exif)
    cell = kernel.ok(f"""%%opencl
kernel void blur(global const uchar4 *in, global uchar4 *out, int w, int h) {{
    int x = get_global_id(0), y = get_global_id(1);
    int4 sum = 0;
    for (int v = y - 1; v <= y + 1; v++)
        for (int u = x - 1; u <= x + 1; u++)
            sum += convert_int4(in[clamp(v, 0, h - 1) * w + clamp(u, 0, w - 1)]);
    out[y * w + x] = convert_uchar4(sum / 9);
}}
%buffer uchar4 photo[][] = load("{tmp_path}/IMG_1.JPG")
%buffer uchar4 soft[][] = photo
%launch blur(photo, soft, cols(photo), rows(photo)) global=photo
%save soft "{tmp_path}/soft.png"
%expect soft == load("{tmp_path}/soft.png")""")
    assert "uchar4 photo[800][600]" in cell.text
    upright = np.asarray(ImageOps.exif_transpose(Image.open(tmp_path / "IMG_1.JPG")), dtype=int)
    p = np.pad(upright, ((1, 1), (1, 1), (0, 0)), mode="edge")
    blurred = sum(p[v : v + 800, u : u + 600] for v in range(3) for u in range(3)) // 9
    result = np.asarray(Image.open(tmp_path / "soft.png").convert("RGB"), dtype=int)
    # Two decoders of JPEG round differently.
    assert np.abs(result - blurred).max() <= 4
