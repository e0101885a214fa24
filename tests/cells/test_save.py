"""What `%save` writes, NumPy and Pillow read back equal, and so does `load`."""

import os
import stat

import numpy as np
import pytest
from PIL import Image

from client import wait_until

TYPES = {
    "char": "i1",
    "uchar": "u1",
    "short": "i2",
    "ushort": "u2",
    "int": "i4",
    "uint": "u4",
    "long": "i8",
    "ulong": "u8",
    "half": "f2",
    "float": "f4",
    "double": "f8",
}


def awkward(dtype):
    """24 numbers, with the type's extremes among them."""
    numbers = np.frombuffer(np.random.default_rng(1).bytes(24 * 8), dtype)[:24].copy()
    if numbers.dtype.kind == "f":
        info = np.finfo(dtype)
        numbers[:7] = [0.1, np.nan, np.inf, -np.inf, -0.0, info.max, info.smallest_subnormal]
    else:
        numbers[:2] = [np.iinfo(dtype).min, np.iinfo(dtype).max]
    return numbers


def declare(kernel, declaration, array):
    np.save(kernel.cwd / "given.npy", array)
    kernel.ok(f'%buffer {declaration} = load("given.npy")')


def save(kernel, name, part="a"):
    return kernel.ok(f'%save {part} "{name}" overwrite').text


def reloaded(kernel, declaration, name):
    kernel.ok(f'%buffer {declaration} = load("{name}")')
    save(kernel, "again.npy")
    return np.load(kernel.cwd / "again.npy")


@pytest.mark.parametrize("ty", TYPES)
def test_an_array_or_a_table_keeps_every_number(kernel, ty):
    for declaration, shape, columns in [
        (" a[]", (24,), 1),
        (" a[][]", (12, 2), 2),
        ("3 a[]", (8, 3), 3),
        ("2 a[3][][2]", (3, 2, 2, 2), 4),
    ]:
        given = awkward(TYPES[ty]).reshape(shape)
        declare(kernel, ty + declaration, given)
        assert f"shape {shape}" in save(kernel, "a.npy")
        assert f"{24 // columns} rows of {columns} number" in save(kernel, "a.CSV")
        np.testing.assert_array_equal(np.load(kernel.cwd / "a.npy"), given, strict=True)
        wide = float if given.dtype.kind == "f" else given.dtype
        table = np.loadtxt(kernel.cwd / "a.CSV", wide, delimiter=",", ndmin=2)
        np.testing.assert_array_equal(table, given.reshape(-1, columns))
        for name in ["a.npy", "a.CSV"]:
            np.testing.assert_array_equal(reloaded(kernel, ty + declaration, name), given)


def test_integers_that_look_like_years_stay_values(kernel):
    kernel.ok("%buffer int a[2][2] = {{2023, 2024}, {1, 250}}")
    save(kernel, "a.csv")
    wanted = [[2023, 2024], [1, 250]]
    assert np.loadtxt(kernel.cwd / "a.csv", int, delimiter=",").tolist() == wanted
    assert reloaded(kernel, "float a[][]", "a.csv").tolist() == wanted


def test_structs_are_records_and_their_parts_are_arrays(kernel):
    kernel.ok("""%%opencl
typedef struct { uchar id; float3 at; struct { short v[2]; } inner; } Body;
%buffer Body b[3] = iota""")
    numbers = np.arange(18).reshape(3, 6)
    for name in ["b.npy", "b.csv"]:
        save(kernel, name, "b")
        kernel.ok(f'%expect b == load("{name}")')
    records = np.load(kernel.cwd / "b.npy")
    assert np.array_equal(np.c_[records["id"], records["at"], records["inner"]["v"]], numbers)
    assert np.array_equal(np.loadtxt(kernel.cwd / "b.csv", delimiter=","), numbers)
    for part, wanted in [
        ("b[1:].at", numbers[1:, 1:4]),
        ("b.at.y", numbers[:, 2]),
        ("b.inner.v", numbers[:, 4:]),
    ]:
        save(kernel, "part.npy", part)
        assert np.array_equal(np.load(kernel.cwd / "part.npy"), wanted)


@pytest.mark.parametrize(("lanes", "mode"), [("", "L"), ("2", "LA"), ("3", "RGB"), ("4", "RGBA")])
def test_a_picture_keeps_its_levels(kernel, lanes, mode):
    shape = (5, 7, int(lanes)) if lanes else (5, 7)
    deep = np.random.default_rng(1).integers(0, 65536, shape, np.uint16)
    levels = (deep >> 8).astype(np.uint8)
    for ty, given in [("uchar", levels), ("float", levels / np.float32(255)), ("ushort", deep)]:
        declare(kernel, f"{ty}{lanes} a[][]", given)
        said = save(kernel, "a.png")
        assert "5 rows of 7 pixels" in said
        assert "rounded" not in said
        picture = Image.open(kernel.cwd / "a.png")
        # Pillow has 16 bits for grey alone.
        is_deep = ty == "ushort" and not lanes
        assert np.array_equal(*((picture, deep) if is_deep else (picture.convert(mode), levels)))
        assert np.array_equal(reloaded(kernel, f"{ty}{lanes} a[][]", "a.png"), given)


def test_what_a_picture_loses_is_said(kernel):
    kernel.ok("%buffer float a[1][4] = {0.25, -1, 7, NAN}\n%buffer uchar4 clear[2][2]")
    said = save(kernel, "a.png")
    assert np.array(Image.open(kernel.cwd / "a.png")).tolist() == [[64, 0, 255, 0]]
    assert "256 levels; clamped 2 numbers to the range from 0 to 1; wrote 1 NaN as 0" in said
    assert "all transparent" in save(kernel, "a.png", "clear")


@pytest.mark.parametrize(
    "declaration", ["uchar a[12]", "int a[3][4]", "float a[2][3][4]", "uchar8 a[3][4]"]
)
def test_what_is_no_picture_gets_a_cure_that_works(kernel, declaration):
    kernel.ok(f"%buffer {declaration} = iota")
    part = kernel.fails('%save a "cured.png" overwrite', "save-refused").help.split("`")[1]
    if part.startswith("%buffer"):
        kernel.ok(part)
        part = "picture"
    save(kernel, "cured.png", part)
    assert Image.open(kernel.cwd / "cured.png").size == (4, 3)


def test_a_file_is_replaced_only_if_the_line_says_so(kernel):
    path, link, usual = (kernel.cwd / name for name in ["kept.csv", "link.csv", "usual"])
    cell = kernel.ok('%buffer int a[1] = {1}\n%save a "kept.csv"')
    assert "Saved int a[1] to kept.csv (2 bytes): 1 row of 1 number." in cell.text
    usual.touch()
    assert path.stat().st_mode == usual.stat().st_mode
    path.chmod(0o640)
    link.symlink_to(path.name)
    kernel.ok("%buffer int a[1] = {2}")
    for name in [path.name, link.name]:
        assert "`overwrite`" in kernel.fails(f'%save a "{name}"', "save-refused").help
    assert path.read_text() == "1\n"
    save(kernel, link.name)
    assert (path.read_text(), link.is_symlink()) == ("2\n", True)
    assert stat.S_IMODE(path.stat().st_mode) == 0o640


def test_a_refusal_leaves_nothing_behind(kernel):
    (kernel.cwd / "folder.npy").mkdir()
    os.mkfifo(kernel.cwd / "pipe.npy")
    kernel.ok("%buffer uchar a[2][2]")
    before = set(kernel.cwd.iterdir())
    for name, cause in [
        ("missing/a.npy", "no folder `missing`"),
        ("folder.npy", "is a folder"),
        ("pipe.npy", "not an ordinary file"),
        ("pipe.npy/a.npy", "cannot be written"),
        ("a" * 300 + ".npy", "cannot be written"),
        ("photo.jpg", "name it `photo.png`"),
        ("result", "name it `result.npy`"),
    ]:
        error = kernel.fails(f'%save a "{name}" overwrite', "save-refused")
        assert cause in f"{error.message} {error.help}"
    assert set(kernel.cwd.iterdir()) == before


def test_an_interrupt_leaves_the_old_file_alone(kernel):
    folder = kernel.cwd / "interrupted"
    folder.mkdir()
    (folder / "a.csv").write_text("old")
    kernel.ok("%buffer uchar a[400000000]")
    request = kernel.submit('%save a "interrupted/a.csv" overwrite')
    wait_until(lambda: len(list(folder.iterdir())) == 2, "the draft")
    kernel.interrupt()
    assert kernel.finish(request).ename == "interrupted"
    assert [(path.name, path.read_text()) for path in folder.iterdir()] == [("a.csv", "old")]
    kernel.ok("%buffer uchar a[1]")
