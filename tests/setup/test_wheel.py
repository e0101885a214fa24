"""The wheel and the git URL, each installed afresh from a copy that is then removed."""

import json
import os
import re
import shutil
import subprocess
import sys
import zipfile
from dataclasses import dataclass
from pathlib import Path

import nbformat
import pytest

from client import ROOT, TARGET
from course import endings
from hub import LESSON, start_hub
from lab import serve
from sockets import use_private_kernels

pytestmark = pytest.mark.timeout(1800)


def run(*command, env=None, cwd=None):
    done = subprocess.run(
        command, env=env, cwd=cwd, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True
    )
    assert done.returncode == 0, done.stdout
    return done.stdout


def pip(*arguments, env=None):
    return run(sys.executable, "-m", "pip", "--disable-pip-version-check", *arguments, env=env)


def install(environment, *arguments, env=None):
    run(sys.executable, "-m", "venv", "--without-pip", environment)
    return pip("--python", environment, "install", "--no-compile", *arguments, env=env)


def copy_checkout(copy):
    """A git repository of the working tree as it is, committed or not."""
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in listed.split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    git = ["git", "-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false"]
    for arguments in (["init"], ["add", "."], ["commit", "--message=Copy"]):
        run(*git, *arguments, cwd=copy)


@dataclass
class Built:
    wheel: Path
    from_git: Path
    log: str
    removed: Path


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheel")
    work = folder / "removed"
    copy, target = work / "checkout", work / "target"
    try:
        copy_checkout(copy)
        # A copy of the target folder has evcxr built, and leaves the binary under test alone.
        shutil.copytree(TARGET / "release", target / "release", symlinks=True)
        (work / "tmp").mkdir()
        env = os.environ | {
            "CARGO_TARGET_DIR": str(target),
            "TMPDIR": str(work / "tmp"),
            # For speed. It reaches clbook's own crates only: the others have a level of their own.
            "CARGO_PROFILE_RELEASE_OPT_LEVEL": "0",
        }
        # In this order, the second build finds the first one's crates newer than their sources.
        log = install(folder / "from-git", "--verbose", f"git+{copy.as_uri()}", "nbclient", env=env)
        log += pip("wheel", "--verbose", "--wheel-dir", folder, copy, env=env)
    finally:
        shutil.rmtree(work, ignore_errors=True)
    (wheel,) = folder.glob("*.whl")
    yield Built(wheel, folder / "from-git", log, work)
    shutil.rmtree(folder)


def test_the_build_reuses_the_dependencies_that_install_sh_built(built):
    compiled = set(re.findall(r"Compiling (\S+) v", built.log))
    assert {"clbook", "clbook-rust-host"} <= compiled
    assert {name for name in compiled if not re.fullmatch("cl|clbook.*", name)} == set()


def test_the_wheel_holds_all_but_the_driver_and_no_path_of_the_build(built):
    with zipfile.ZipFile(built.wheel) as wheel:
        files = {name.split("/", 1)[1]: wheel.read(name) for name in wheel.namelist()}
    programs = {name for name, contents in files.items() if contents.startswith(b"\x7fELF")}
    assert b"Requires-Python: >=3.10\n" in files["METADATA"]
    assert programs == {"scripts/clbook", "scripts/clbook-rust-host"}
    jupyter = "data/share/jupyter"
    assert f"{jupyter}/kernels/clbook/logo-64x64.png" in files
    extension = f"{jupyter}/labextensions/clbook-editor"
    script = json.loads(files[f"{extension}/package.json"])["jupyterlab"]["_build"]["load"]
    assert f"{extension}/{script}" in files
    assert "data/share/clbook/classroom/course/nbgrader_config.py" in files
    assert [name for name in files.keys() - programs if bytes(built.removed) in files[name]] == []


@pytest.fixture(scope="module")
def prefix(built):
    path = built.wheel.parent / "a system prefix"
    install(path, f"{built.wheel}[hub]")
    return path


def test_a_jupyterlab_beside_the_wheel_gives_its_kernels_private_sockets(prefix, tmp_path):
    env = {name: value for name, value in os.environ.items() if name != "JUPYTER_PATH"}
    with serve([prefix / "bin/python", "-m", "jupyterlab"], cwd=tmp_path, env=env) as server:
        assert len(use_private_kernels(server)) == 2


def test_a_hub_installed_from_the_wheel_runs_a_lesson(prefix):
    with start_hub(installation=prefix) as hub:
        learner = hub.admit("learner")
        cells = learner.take_lesson(rust=True)
        assert any(cell.result for cell in cells)
        programs = {Path(process.exe()) for process in hub.processes(learner)}
    assert {path for path in programs if path.name.startswith("clbook")} == {
        prefix / "bin" / "clbook",
        prefix / "bin" / "clbook-rust-host",
    }


def test_an_install_from_git_runs_a_lesson_without_being_activated(built, tmp_path):
    env = {name: value for name, value in os.environ.items() if name != "JUPYTER_PATH"}
    programs, lesson = built.from_git / "bin", tmp_path / LESSON
    run(programs / "clbook", "lessons", "write", lesson.parent, env=env)
    shipped = nbformat.read(ROOT / "notebooks" / lesson.name, as_version=4)
    run(programs / "jupyter-execute", "--inplace", lesson, env=env)

    assert all(endings(shipped))
    assert endings(nbformat.read(lesson, as_version=4)) == endings(shipped)
    assert str(built.from_git / "share") in run(programs / "clbook", "doctor", env=env)


STRAY = "kernel void k(global int *a) { a[4] = 1; }"
MISTAKES = {
    "opencl": f"%%opencl\n{STRAY}\n%buffer int a[4]\n%launch k(a) global=1",
    "rust": f"""use opencl3::{{command_queue::*, context::*, device::*}};
use opencl3::{{kernel::*, memory::*, program::*}};
let context = Context::from_device(&Device::new(get_all_devices(CL_DEVICE_TYPE_CPU)?[0]))?;
let queue = CommandQueue::create_default(&context, 0)?;
let k = Kernel::create(&Program::create_and_build_from_source(&context, "{STRAY}", "")?, "k")?;
unsafe {{
    let a = Buffer::<i32>::create(&context, 0, 4, std::ptr::null_mut())?;
    ExecuteKernel::new(&k).set_arg(&a).set_global_work_size(1).enqueue_nd_range(&queue)?.wait()?;
}}""",
    "sycl": """%%sycl
#include <sycl/sycl.hpp>
int main() {
    sycl::queue q;
    int *a = sycl::malloc_shared<int>(4, q);
    q.single_task([=] { a[4] = 1; }).wait();
}""",
}


@pytest.mark.parametrize("kind", ["opencl", "rust", pytest.param("sycl", marks=pytest.mark.sycl)])
def test_each_kind_of_cell_is_checked_from_both(built, prefix, new_kernel, kind):
    for place in (prefix, built.from_git):
        kernel = new_kernel(jupyter_path=place / "share/jupyter")
        assert "wrote a[4]" in kernel.fails(MISTAKES[kind], "out-of-bounds").message
