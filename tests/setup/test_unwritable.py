"""With no cache folder to write to, cells work. Where that cannot be, they name the folder.

Modes do not bind root, so a folder here is on a read-only mount, or has a file in its way.
"""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

from cells import ADD, HELLO, HELLO_LINES
from client import BINARY, TIMEOUT, wait_until

READ_ONLY = """while [ "$1" != -- ]; do mount --bind -o ro "$1" "$1" || exit; shift; done
shift; exec "$@"
"""
SYCL = """%%sycl
#include <sycl/sycl.hpp>
int main() {
    sycl::queue q;
    int *answer = sycl::malloc_shared<int>(1, q);
    q.single_task([=] { *answer = 42; }).wait();
    printf("%d", *answer);
}"""


def read_only(*folders):
    command = ["unshare", "--map-root-user", "--mount", "sh", "-c", READ_ONLY, "sh"]
    return [*command, *map(str, folders), "--"]


@pytest.fixture
def blocked(tmp_path):
    """A folder that cannot be made."""
    (tmp_path / "a file").touch()
    return tmp_path / "a file" / "folder"


@pytest.fixture
def homeless(new_kernel, tmp_path, monkeypatch):
    """A kernel that can write neither to its home folder nor to Rust's."""
    rust = {
        f"{name.upper()}_HOME": os.environ.get(
            f"{name.upper()}_HOME", str(Path.home() / f".{name}")
        )
        for name in ("cargo", "rustup")
    }
    monkeypatch.delenv("XDG_CACHE_HOME")
    wrapper = read_only(tmp_path, *filter(os.path.isdir, rust.values()))
    return new_kernel(env=rust | {"HOME": str(tmp_path)}, wrapper=wrapper)


def test_opencl_and_rust_cells_need_no_home_and_leave_nothing_behind(homeless):
    assert homeless.ok(ADD).diagnostics == []
    assert "c[0]" in homeless.ok("%trace add(a, b, c) global=4").text
    assert homeless.ok('cl::get::<f32>("c")?.read()?[3]').result == "46.0"

    stand_in = Path(homeless.ok('print!("{}", std::env::var("XDG_CACHE_HOME")?);').stdout)
    assert stand_in.stat().st_mode & 0o777 == 0o700
    homeless.processes()[0].kill()
    wait_until(lambda: not stand_in.exists(), "the removal of the temporary cache")


@pytest.mark.sycl
def test_sycl_cells_need_no_home(homeless):
    assert homeless.ok(SYCL).stdout == "42"


@pytest.mark.parametrize("part", ["", "pocl", "pocl/kcache"])
def test_any_part_of_the_cache_may_be_blocked(new_kernel, tmp_path, part):
    file = tmp_path / "cache" / part
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text("mine")
    kernel = new_kernel(env={"XDG_CACHE_HOME": str(tmp_path / "cache")})
    assert sorted(kernel.ok(HELLO).stdout.splitlines()) == HELLO_LINES
    assert file.read_text() == "mine"


@pytest.mark.parametrize("names", [["POCL_CACHE_DIR"], ["XDG_CACHE_HOME", "TMPDIR"]])
def test_a_folder_that_pocl_must_have_is_named_and_the_cure_works(new_kernel, blocked, names):
    env = dict.fromkeys(names, str(blocked))
    without_simulator = new_kernel(env=env | {"CLBOOK_CHECKER": "off"})
    note = new_kernel(env=env).ok(HELLO).diagnostic("no-device")
    for diagnostic in (note, without_simulator.fails(HELLO, "no-device")):
        assert str(blocked) in diagnostic.message
        assert names[0] in diagnostic.help
        assert "install" not in diagnostic.help
    assert "restart the kernel" in note.help
    blocked.parent.unlink()
    assert sorted(without_simulator.ok(HELLO).stdout.splitlines()) == HELLO_LINES
    assert new_kernel(env=env).ok(HELLO).diagnostics == []


def test_a_cache_that_is_blocked_later_is_named(new_kernel, tmp_path):
    cache = tmp_path / "cache"
    kernel = new_kernel(env={"XDG_CACHE_HOME": str(cache)})
    kernel.ok(ADD)
    cache.rename(tmp_path / "old")
    cache.touch()
    assert str(cache) in kernel.fails(HELLO, "no-device").message
    cache.unlink()
    assert sorted(kernel.ok(HELLO).stdout.splitlines()) == HELLO_LINES


def test_the_cache_may_be_deleted_under_a_running_kernel(new_kernel, tmp_path):
    kernel = new_kernel(env={"XDG_CACHE_HOME": str(tmp_path)})
    kernel.ok(ADD)
    shutil.rmtree(tmp_path / "pocl")
    assert sorted(kernel.ok(HELLO).stdout.splitlines()) == HELLO_LINES
    kernel.ok("%launch add(a, b, c) global=4")


def test_the_doctor_names_the_folder(tmp_path, blocked):
    env = os.environ | {"POCL_CACHE_DIR": str(tmp_path), "TMPDIR": str(blocked)}
    command = [*read_only(tmp_path), BINARY, "doctor"]
    report = subprocess.run(command, env=env, capture_output=True, text=True, timeout=TIMEOUT)
    assert report.returncode == 1
    assert f"cannot write to {tmp_path} (read-only" in report.stdout
    assert f"cannot set Rust up in {blocked}" in report.stdout
    assert "install a driver" not in report.stdout


def test_only_the_cells_that_need_a_temporary_folder_blame_it(new_kernel, blocked):
    kernel = new_kernel(env={"TMPDIR": str(blocked)})
    assert kernel.ok(ADD).diagnostics == []
    assert str(blocked) not in kernel.run("%%opencl\nkernel void k() { x = 1; }").traceback
    assert str(blocked) in kernel.fails("6 * 7", "no-rust").message


@pytest.mark.sycl
def test_a_sycl_cell_names_its_temporary_folder(new_kernel, blocked):
    kernel = new_kernel(env={"TMPDIR": str(blocked)})
    assert str(blocked) in kernel.fails(SYCL, "no-sycl").message
