"""`load("file")`, on files that NumPy and Pillow write, and on tables as people save them."""

import resource
import struct
import zlib

import numpy as np
import pytest
from PIL import Image, ImageOps

GRID = np.array([[1.5, 2, 3], [4, 5, 1234.25]])
IS_GRID = "%expect m == {{1.5, 2, 3}, {4, 5, 1234.25}} within 0"


def load(kernel, name, declaration="float m[][]"):
    return kernel.run(f'%buffer {declaration} = load("{name}")')


@pytest.mark.parametrize("dtype", ["<f4", ">f4", "<f8", ">f8"])
@pytest.mark.parametrize("order", "CF")
def test_an_array_of_any_byte_and_row_order(kernel, dtype, order):
    np.save(kernel.cwd / "m.npy", np.array(GRID, dtype, order=order))
    assert (
        "float m[2][3]"
        in kernel.ok(f'%buffer float m[][] = load("m.npy")\n{IS_GRID}\n%show m').text
    )
    kernel.ok('%expect m == load("m.npy")')


def test_the_last_dimension_fills_vectors(kernel):
    np.save(kernel.cwd / "v.npy", np.arange(6).reshape(2, 3))
    kernel.ok('%buffer int3 v[] = load("v.npy")\n%expect v == {{0, 1, 2}, {3, 4, 5}}')


TABLES = {
    "clean": b"1.5,2,3\n4,5,1234.25\n",
    "windows": b"\xef\xbb\xbf1.5, 2, 3\r\n4, 5, 1234.25\r\n\r\n",
    "semicolons": b"1,5;2;3\n4;5;1.234,25",
    "tabs": b"1.5\t2\t3\n4\t5\t1234.25\n",
    "utf-16": "1.5\t2\t3\r\n4\t5\t1234.25\r\n".encode("utf-16"),
    "titled": b'Results,,\n\nx,y,z\n1.5,2,3\n,,\n4,5,"1,234.25"\n',
    "pandas": b",0,1,2\n0,1.5,2,3\n1,4,5,1234.25\n",
    "savetxt": b"# x y z\n1.5e+00 2.0e+00  3\n4 5 1.23425e+03\n",
    "latin-1": b"Gr\xf6\xdfe;b;c\n1,5;2;3\n4;5;1234,25\n",
}


@pytest.mark.parametrize("name", TABLES)
def test_a_table_as_people_save_it(kernel, name):
    (kernel.cwd / "my table.CSV").write_bytes(TABLES[name])
    kernel.ok(f'%buffer float m[2][3] = load("my table.CSV")\n{IS_GRID}')


def test_a_named_column_with_no_numbers_is_mentioned(kernel):
    (kernel.cwd / "gap.csv").write_text("x,y,mass\n1,2,\n3,4,\n")
    assert "skipped the empty column `mass`" in load(kernel, "gap.csv").text


@pytest.mark.parametrize("delimiter", [",", " "])
def test_a_header_that_numpy_wrote_is_matched_by_name(kernel, delimiter):
    header = delimiter.join(["mass", "x", "y"])
    np.savetxt(kernel.cwd / "b.csv", [[9, 1, 2], [8, 3, 4]], delimiter=delimiter, header=header)
    cell = kernel.ok("""%%opencl
typedef struct { float x, y, mass; } Body;
%buffer Body b[] = load("b.csv")
%expect b == {{1, 2, 9}, {3, 4, 8}}""")
    said = f"skipped 1 comment (`# {header}`); matched its columns by name."
    assert f"Loaded b.csv as Body b[2]: {said}" in cell.text


def test_a_second_array_or_frame_is_mentioned(kernel):
    with (kernel.cwd / "two.npy").open("wb") as file:
        np.save(file, GRID)
        np.save(file, GRID)
    assert "after its first array" in load(kernel, "two.npy").text
    first, second = (Image.new("L", (2, 1), level) for level in (7, 9))
    first.save(kernel.cwd / "two.png", save_all=True, append_images=[second])
    assert "first frame" in load(kernel, "two.png", "uchar m[]").text
    kernel.ok("%expect m == {7, 7}")


def test_an_interlaced_picture(kernel):
    def chunk(kind, data):
        body = kind + data
        return struct.pack(">I", len(data)) + body + struct.pack(">I", zlib.crc32(body))

    levels = np.arange(99, dtype=np.uint8).reshape(9, 11)
    # Adam7's passes, each as its first row, first column, and their steps.
    passes = ["0088", "0488", "4084", "0244", "2042", "0122", "1021"]
    grids = [levels[int(y) :: int(down), int(x) :: int(across)] for y, x, down, across in passes]
    rows = b"".join(b"\0" + row.tobytes() for grid in grids for row in grid)
    (kernel.cwd / "i.png").write_bytes(
        b"\x89PNG\r\n\x1a\n"
        + chunk(b"IHDR", struct.pack(">IIBBBBB", 11, 9, 8, 0, 0, 0, 1))
        + chunk(b"IDAT", zlib.compress(rows))
        + chunk(b"IEND", b"")
    )
    kernel.ok('%buffer uchar g[9][11] = load("i.png")\n%expect g == iota')
    rgba = ", ".join(f"{n / 255}, {n / 255}, {n / 255}, 1" for n in levels.flat)
    kernel.ok(f'%buffer float4 c[9][11] = load("i.png")\n%expect c == {{{rgba}}}')


@pytest.mark.parametrize("mode", ["L", "LA", "P", "RGB", "RGBA", "I;16"])
def test_a_picture_of_any_kind(kernel, mode):
    levels = np.array([[0, 51, 255], [102, 153, 204]], np.uint8)
    wide = Image.fromarray(levels.astype(np.uint16) * 257)
    (wide if mode == "I;16" else Image.fromarray(levels).convert(mode)).save(kernel.cwd / "p.png")
    kernel.ok('%buffer float g[][] = load("p.png")\n%expect g == {0, 0.2, 1, 0.4, 0.6, 0.8}')
    rgba = ", ".join(f"{n}, {n}, {n}, 255" for n in levels.flat)
    kernel.ok(f'%buffer uchar4 c[2][3] = load("p.png")\n%expect c == {{{rgba}}}')


def loaded(kernel, declaration, call):
    """The buffer as an array, and what the cell said."""
    cell = kernel.ok(f'%buffer {declaration} = {call}\n%save m "loaded.npy" overwrite')
    return np.load(kernel.cwd / "loaded.npy"), cell.text


def photo():
    y, x = np.mgrid[:37, :50]
    return Image.fromarray(np.dstack([5 * x, 6 * y, 255 - 2 * (x + y)]).astype(np.uint8))


def assert_alike(levels, picture):
    """JPEG decoders may round differently."""
    assert levels.shape == np.shape(picture)
    assert np.abs(levels - np.array(picture, float)).max() <= 4


@pytest.mark.parametrize(
    ("mode", "options"),
    [
        ("RGB", {}),
        ("RGB", {"progressive": True}),
        ("RGB", {"subsampling": 0, "restart_marker_blocks": 3}),
        ("RGB", {"subsampling": 1, "optimize": True}),
        ("RGB", {"keep_rgb": True}),
        ("L", {}),
        ("L", {"progressive": True}),
        ("CMYK", {}),
    ],
)
def test_a_jpeg_of_any_kind(kernel, mode, options):
    photo().convert(mode).save(kernel.cwd / "p.JPG", **options)
    picture, call = Image.open(kernel.cwd / "p.JPG").convert("RGB"), 'load("p.JPG")'
    assert_alike(loaded(kernel, "uchar4 m[][]", call)[0], picture.convert("RGBA"))
    assert_alike(loaded(kernel, "uchar3 m[][]", call)[0], picture)
    assert_alike(loaded(kernel, "float4 m[][]", call)[0] * 255, picture.convert("RGBA"))
    assert_alike(loaded(kernel, "uchar m[][]", call)[0], picture.convert("L"))


def test_a_jpeg_with_stray_bytes_and_a_second_picture(kernel):
    path = kernel.cwd / "p.jpeg"
    photo().save(path, "MPO", save_all=True, append_images=[photo().rotate(90)])
    wanted = Image.open(path).convert("RGB")
    path.write_bytes(path.read_bytes().replace(b"\xff\xdb", bytes(8) + b"\xff\xdb", 1) + b"video")
    assert_alike(loaded(kernel, "uchar3 m[][]", 'load("p.jpeg")')[0], wanted)


@pytest.mark.parametrize("name", ["turned.jpg", "turned.png"])
@pytest.mark.parametrize("orientation", range(10))
def test_a_picture_is_turned_upright_before_it_is_sliced(kernel, name, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    photo().save(kernel.cwd / name, exif=exif)
    upright = np.array(ImageOps.exif_transpose(Image.open(kernel.cwd / name)))
    levels, said = loaded(kernel, "uchar3 m[][]", f'load("{name}")')
    assert_alike(levels, upright)
    assert f"uchar3 m[{upright.shape[0]}][{upright.shape[1]}]" in said
    assert ("EXIF" in said) == (2 <= orientation <= 8)
    assert_alike(loaded(kernel, "uchar3 m[][]", f'load("{name}")[3:9][-5:]')[0], upright[3:9, -5:])


@pytest.mark.parametrize("order", "CF")
def test_an_array_of_layers_and_its_slices(kernel, order):
    cube = np.array(np.arange(96).reshape(2, 3, 4, 4), order=order)
    np.save(kernel.cwd / "cube.npy", cube)
    for declaration, slices, wanted in [
        ("int4 m[][][]", "", cube),
        ("long m[][][]", "[1]", cube[1]),
        ("float4 m[][]", "[:, 1, 2:]", cube[:, 1, 2:]),
        ("long m[]", "[-1][0][1]", cube[-1, 0, 1]),
    ]:
        got, _ = loaded(kernel, declaration, f'load("cube.npy"){slices}')
        assert np.array_equal(got, wanted)
    error = kernel.fails('%buffer int m[][] = load("cube.npy")', "bad-file")
    assert "`int4[2][3][4]`" in error.help


@pytest.mark.parametrize("align", [False, True])
def test_records_are_matched_by_name(kernel, align):
    fields = [("name", "U3"), ("id", "u1"), ("mass", ">f8"), ("at", "f4", 2)]
    rows = [("Io", 1, 9, (1, 2)), ("Sun", 2, 8, (3, 4))]
    np.save(kernel.cwd / "r.npy", np.array(rows, np.dtype(fields, align=align)))
    cell = kernel.ok("""%%opencl
typedef struct { float2 at; float mass; } Body;
%buffer Body b[] = load("r.npy")
%expect b == {{{1, 2}, 9}, {{3, 4}, 8}}
%buffer float m[][] = load("r.npy", "mass", 2)
%expect m == {{9, 1}, {8, 2}}""")
    assert "skipped `name` and `id`" in cell.text


def test_a_table_with_dates_is_cured_by_the_load_in_its_error(kernel):
    (kernel.cwd / "w.csv").write_text("date,temp,rain\n2024-01-01,3.5,1\n2024-01-02,-4,0.25\n")
    cure = kernel.fails('%buffer float m[][] = load("w.csv")', "bad-file").help.split("`")[1]
    assert cure == 'load("w.csv", "temp", "rain")'
    assert loaded(kernel, "float m[][]", cure)[0].tolist() == [[3.5, 1], [-4, 0.25]]
    assert loaded(kernel, "float m[]", 'load("w.csv", 3)[1:]')[0].tolist() == [0.25]


@pytest.fixture(scope="module")
def bad_files(kernel):
    folder = kernel.cwd
    np.save(folder / "grid.npy", GRID)
    np.save(folder / "words.npy", np.array(["a"]))
    Image.new("RGB", (8, 8)).save(folder / "drawn.png", "GIF")
    photo().save(folder / "photo.jpg")
    (folder / "cut.jpg").write_bytes((folder / "photo.jpg").read_bytes()[:-40])
    for name in ["phone.HEIC", "renamed.jpg"]:
        (folder / name).write_bytes(b"\0\0\0\x18ftypheic\0\0\0\0mif1heic" + bytes(64))
    Image.new("RGB", (8, 8)).save(folder / "whole.png")
    (folder / "cut.png").write_bytes((folder / "whole.png").read_bytes()[:45])
    (folder / "cut.npy").write_bytes((folder / "grid.npy").read_bytes()[:-1])
    (folder / "ragged.csv").write_text("1,2,3\n4,5\n")
    (folder / "word.csv").write_text("1,2\n3,four\n")
    (folder / "doubt.csv").write_text("1.234;2\n")
    (folder / "thousands.csv").write_text("1,000\n2,500\n")
    (folder / "years.csv").write_text("2023,2024\n1.5,2.5\n")
    (folder / "gap.txt").write_text("1\n\n3\n")
    (folder / "empty.csv").touch()


@pytest.mark.parametrize(
    ("name", "declaration", "cause"),
    [
        ("grid.npy", "float m[3][2]", "it fits `[2][3]`"),
        ("grid.npy", "int m[][]", "1.5 does not fit"),
        ("grid.np", "float m[][]", "did you mean `grid.npy`"),
        ("words.npy", "float m[]", "text"),
        ("cut.npy", "float m[]", "cut short"),
        ("cut.png", "float m[]", "cut short"),
        ("drawn.png", "float m[]", "GIF"),
        ("cut.jpg", "float m[]", "cut short"),
        ("photo.jpg", "int m[][]", "`uchar4`"),
        ("phone.HEIC", "float m[]", "export it as JPEG"),
        ("renamed.jpg", "float m[]", "HEIF format"),
        ("ragged.csv", "float m[]", "2 columns in row 2"),
        ("word.csv", "float m[]", "row 2, column 2"),
        ("doubt.csv", "float m[]", "decimals or thousands"),
        ("thousands.csv", "float m[]", "row 1: `1,000` could be"),
        ("years.csv", "float m[][]", "row 1: `2023,2024` could be"),
        ("gap.txt", "float m[]", "row 2: the row is empty"),
        ("empty.csv", "float m[]", "is empty"),
        (".", "float m[]", "a folder"),
    ],
)
def test_a_bad_file_gets_its_cause_and_the_old_buffer_stays(
    kernel, bad_files, name, declaration, cause
):
    kernel.ok("%buffer int m[1] = {7}")
    [error] = load(kernel, name, declaration).diagnostics
    assert (error.severity, error.line) == ("error", 1)
    assert cause in f"{error.message} {error.help}"
    kernel.ok("%expect m == {7}")


MIB = 1 << 20


@pytest.fixture
def short_of_memory(new_kernel):
    """A kernel with 48 MiB to spare once a load has its thread, as `ulimit -d` would leave it."""
    kernel = new_kernel()
    kernel.ok("%buffer int m[1] = {7}")
    process, stack = kernel.processes()[0], 256 * MIB
    limit = process.memory_info().data + stack + 48 * MIB
    process.rlimit(resource.RLIMIT_DATA, (limit, limit))
    return kernel


def test_a_file_loads_in_little_more_memory_than_it_and_its_buffer(short_of_memory):
    kernel, count = short_of_memory, 4 * MIB
    (kernel.cwd / "rows.csv").write_bytes((b"7.000000000," * 15 + b"7\r\n") * (count // 32))
    (kernel.cwd / "line.csv").write_bytes(b"7," * count)
    (kernel.cwd / "blanks.txt").write_bytes(b"\xe9\n" + b"7 " * count)
    Image.new("RGBA", (4096, 4096), (7, 7, 7, 255)).save(kernel.cwd / "large.png")
    for name in ["rows.csv", "line.csv", "blanks.txt", "large.png"]:
        kernel.ok(f'%buffer uchar m[] = load("{name}")\n%expect m == fill(7)\n%buffer int m[1]')


def test_a_file_too_large_for_the_memory_is_an_error(short_of_memory):
    kernel = short_of_memory
    (kernel.cwd / "text.csv").write_bytes(b"1.5,2.5\n" * (8 * MIB))
    (kernel.cwd / "numbers.csv").write_bytes(b"1," * (6 * MIB))
    (kernel.cwd / "growing.csv").write_bytes(b"\xe9" * (20 * MIB))
    (kernel.cwd / "field.csv").write_bytes(b'"' + b"1," * (12 * MIB) + b'"')
    np.save(kernel.cwd / "array.npy", np.zeros(8 * MIB, np.uint8))
    Image.new("RGB", (4 * MIB, 2)).save(kernel.cwd / "wide.png")
    Image.new("L", (4096, 4096)).save(kernel.cwd / "large.png")
    Image.new("RGB", (4096, 2048)).save(kernel.cwd / "large.jpg", progressive=True, subsampling=0)
    for declaration in [
        'double m[] = load("text.csv")',
        'double m[] = load("numbers.csv")',
        'double m[] = load("growing.csv")',
        'double m[] = load("array.npy")',
        'uchar m[] = load("wide.png")',
        'float m[] = load("large.png")',
        'uchar m[] = load("large.jpg")',
        f"float m[{16 * MIB}] = fill(1)",
    ]:
        assert "of memory" in kernel.fails(f"%buffer {declaration}", "limit-exceeded").message
    assert (
        "is not a number" in kernel.fails('%buffer int m[] = load("field.csv")', "bad-file").message
    )
    kernel.ok("%expect m == {7}")
