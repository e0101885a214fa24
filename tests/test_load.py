"""`load("file")`, on files that NumPy and Pillow write, and on tables as people save them."""

import numpy as np
import pytest
from PIL import Image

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


@pytest.mark.parametrize("mode", ["L", "LA", "P", "RGB", "RGBA", "I;16"])
def test_a_picture_of_any_kind(kernel, mode):
    levels = np.array([[0, 51, 255], [102, 153, 204]], np.uint8)
    wide = Image.fromarray(levels.astype(np.uint16) * 257)
    (wide if mode == "I;16" else Image.fromarray(levels).convert(mode)).save(kernel.cwd / "p.png")
    kernel.ok('%buffer float g[][] = load("p.png")\n%expect g == {0, 0.2, 1, 0.4, 0.6, 0.8}')
    rgba = ", ".join(f"{n}, {n}, {n}, 255" for n in levels.flat)
    kernel.ok(f'%buffer uchar4 c[2][3] = load("p.png")\n%expect c == {{{rgba}}}')


@pytest.fixture(scope="module")
def bad_files(kernel):
    folder = kernel.cwd
    np.save(folder / "grid.npy", GRID)
    np.save(folder / "words.npy", np.array(["a"]))
    Image.new("RGB", (8, 8)).save(folder / "photo.png", "JPEG")
    Image.new("RGB", (8, 8)).save(folder / "whole.png")
    (folder / "cut.png").write_bytes((folder / "whole.png").read_bytes()[:45])
    (folder / "cut.npy").write_bytes((folder / "grid.npy").read_bytes()[:-1])
    (folder / "ragged.csv").write_text("1,2,3\n4,5\n")
    (folder / "word.csv").write_text("1,2\n3,four\n")
    (folder / "doubt.csv").write_text("1.234;2\n")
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
        ("photo.png", "float m[]", "JPEG"),
        ("ragged.csv", "float m[]", "2 columns in row 2"),
        ("word.csv", "float m[]", "row 2, column 2"),
        ("doubt.csv", "float m[]", "decimals or thousands"),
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
