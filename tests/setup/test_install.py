"""install.sh, run for real in a home folder of its own."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from cells import ADD, ADD_FROM_RUST
from client import ROOT
from lab import serve
from sockets import private_folder, start_python, use_private_kernels

INSTALL = ROOT / "install.sh"
LESSONS = sorted(path.name for path in (ROOT / "notebooks").glob("*.ipynb"))


@pytest.fixture
def home(tmp_path):
    path = tmp_path / "a learner"
    path.mkdir()
    return path


@pytest.fixture
def env(home):
    """A new user's environment, but with the real toolchain, caches and pip settings."""
    real = Path.home()
    shared = {
        "CARGO_HOME": real / ".cargo",
        "RUSTUP_HOME": real / ".rustup",
        "XDG_CACHE_HOME": real / ".cache",
        "XDG_CONFIG_HOME": real / ".config",
    }
    dropped = ("JUPYTER", "XDG_DATA", "XDG_CACHE")
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(dropped)}
    return {name: str(path) for name, path in shared.items()} | inherited | {"HOME": str(home)}


@pytest.fixture
def stub(env, tmp_path):
    """Puts a shell script in a program's place."""
    folder = tmp_path / "stubs"
    folder.mkdir()
    env["PATH"] = f"{folder}:{env['PATH']}"

    def write(name, script):
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)

    return write


def install(env, *arguments, status=0):
    done = subprocess.run(
        [INSTALL, *arguments],
        env=env,
        cwd=env["HOME"],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == status, done.stdout
    return done.stdout


def kernels_of_another_jupyter(env):
    command = [sys.executable, "-m", "jupyter", "kernelspec", "list", "--json"]
    return json.loads(subprocess.check_output(command, env=env))["kernelspecs"]


def test_install_open_install_again_and_uninstall(env, home):
    # Longer than any socket's path may be.
    home = home / ("with a long name " * 7).strip()
    home.mkdir()
    env |= {"HOME": str(home)}
    lessons = home / "clbook-lessons"
    with serve([INSTALL, "--lab", "--"], cwd=home, env=env) as server:
        assert server.root == lessons
        listed = [entry["name"] for entry in server.api("contents")["content"]]
        assert sorted(name for name in listed if name.endswith(".ipynb")) == LESSONS
        assert "clbook" in server.api("kernelspecs")["kernelspecs"]
        with serve([home / ".local/bin/clbook-lab"], cwd=home, env=env) as second:
            folders = use_private_kernels(server) | use_private_kernels(second)
        folders.add(private_folder(start_python(server)))
    assert [folder.exists() for folder in folders] == [False] * 5
    assert sorted(path.name for path in lessons.iterdir()) == LESSONS
    program = kernels_of_another_jupyter(env)["clbook"]["spec"]["argv"][0]
    assert Path(program).is_relative_to(home / ".local")

    edited, deleted = lessons / LESSONS[0], lessons / LESSONS[1]
    edited.write_text("my own work")
    deleted.unlink()
    output = install(env)
    assert "This will install" in output
    assert "minutes" in output
    assert edited.read_text() == "my own work"
    assert deleted.exists()

    install(env, "--uninstall")
    assert "clbook" not in kernels_of_another_jupyter(env)
    assert list((home / ".local").rglob("*clbook*")) == []
    assert edited.read_text() == "my own work"
    assert "not installed" in install(env, "--uninstall")


def test_a_prefix_holds_a_whole_installation(env, home, new_kernel):
    install(env, "--prefix", "my tools", "--lessons=course")
    prefix = home / "my tools"
    assert (home / "course" / LESSONS[0]).exists()
    assert "clbook" not in kernels_of_another_jupyter(env)

    kernel = new_kernel(jupyter_path=prefix / "share" / "jupyter")
    kernel.ok(ADD)
    assert kernel.ok(ADD_FROM_RUST).result == "[12.0, 24.0, 36.0, 48.0]"
    programs = {Path(process.exe()) for process in kernel.processes()}
    assert prefix / "lib/clbook/bin/clbook-rust-host" in programs
    assert not any(program.is_relative_to(ROOT) for program in programs)
    kernel.manager.shutdown_kernel()

    with serve([prefix / "bin" / "clbook-lab"], cwd=home, env=env) as server:
        assert server.root == home / "course"
        assert "clbook" in server.api("kernelspecs")["kernelspecs"]

    (prefix / "bin" / "other-tool").touch()
    install(env, "--uninstall", "--prefix", prefix)
    assert [path.name for path in prefix.rglob("*") if not path.is_dir()] == ["other-tool"]


@pytest.fixture
def lacking_make(stub):
    """A machine whose apt-get fails."""
    stub("dpkg-query", 'case "$*" in *make | *headers) exit 1 ;; *) echo installed ;; esac')
    stub("apt-get", "exit 1")


@pytest.mark.usefixtures("lacking_make")
def test_packages_that_cannot_be_installed_get_the_exact_command(env, home, stub):
    stub("id", "echo 0")
    output = install(env, status=1)
    assert "sudo apt-get install opencl-c-headers make\n" in output
    assert list(home.iterdir()) == []


@pytest.fixture
def lacking_conda(env, stub, tmp_path):
    """A machine with only what the script needs before it installs, and the stubs."""
    tools = tmp_path / "tools"
    tools.mkdir()
    for name in (
        "bash",
        "chmod",
        "dirname",
        "mkdir",
        "realpath",
        "rm",
        "sort",
        "grep",
        "sed",
    ):
        (tools / name).symlink_to(shutil.which(name))
    env["PATH"] = f"{env['PATH'].split(':')[0]}:{tools}"
    env |= {"MAMBA_EXE": "", "CONDA_EXE": ""}
    stub("cargo", "exit 1")
    stub("rustc", "echo rustc 1.95.0")
    stub("uname", "echo x86_64")


@pytest.mark.usefixtures("lacking_conda")
@pytest.mark.parametrize(
    ("program", "script", "cause"),
    [
        ("uname", "echo x86_64", "micromamba, mamba or conda"),
        ("uname", "echo aarch64", "aarch64"),
        ("conda", "exit 1", "path with a space"),
    ],
)
def test_sycl_that_cannot_be_installed_is_refused_first(env, home, stub, program, script, cause):
    stub(program, script)
    output = install(env, "--with-sycl", status=1)
    assert cause in output
    assert "leave out --with-sycl" in output
    assert list(home.iterdir()) == []


@pytest.mark.usefixtures("lacking_conda")
@pytest.mark.parametrize("program", ["micromamba", "mamba", "conda"])
def test_dpcpp_is_installed_once_and_again_after_a_failure(env, stub, tmp_path, program):
    folder, log = tmp_path / "sycl", tmp_path / "commands"
    script = ["bash", "-c", 'source "$1"; install_dpcpp "$2" ""', "bash", INSTALL, folder]
    icpx = f"'{folder}/bin/icpx'"
    create = f"echo \"$*\" >>'{log}'; mkdir -p '{folder}/bin'; : >{icpx}; chmod +x {icpx}"

    stub(program, f"{create}; exit 1")
    failed = subprocess.run(script, env=env, capture_output=True, text=True)
    assert failed.returncode == 1
    assert f"{program} create" in failed.stderr

    stub(program, create)
    output = subprocess.check_output(script, env=env, text=True)
    assert all(fact in output for fact in ("636 MB", "3.1 GB", "proprietary", "SaaS"))
    assert subprocess.check_output(script, env=env) == b""
    _, command = log.read_text().splitlines()
    assert "--override-channels --channel conda-forge" in command


@pytest.mark.usefixtures("lacking_conda")
@pytest.mark.parametrize("has_apt", [True, False])
def test_with_no_root_and_no_conda_both_ways_are_given(env, home, stub, has_apt):
    stub("id", "echo 1000")
    stub("sudo", "exit 1")
    if has_apt:
        stub("apt-get", "exit 1")
        stub("apt-cache", 'case "$*" in policy*-18) echo "  Candidate: 1" ;; esac')
    output = install(env, status=1)
    command = "sudo apt-get install pocl-opencl-icd opencl-c-headers gcc libc6-dev make clang-18 "
    assert (command in output) == has_apt
    assert "bin/micromamba" in output
    assert list(home.iterdir()) == []


@pytest.mark.usefixtures("lacking_conda")
@pytest.mark.parametrize(("has_cc", "size"), [(True, "135 MB"), (False, "300 MB")])
def test_with_no_root_the_size_comes_before_the_download(env, home, stub, has_cc, size):
    stub("id", "echo 1000")
    stub("mamba", 'echo "called with $*"; exit 1')
    if has_cc:
        stub("cc", "")
    before, call = install(env, status=1).split("called with ")
    assert size in before
    assert f"--prefix {home}/.local/lib/clbook/opencl --override-channels" in call
    assert ("gcc" in call) != has_cc


@pytest.mark.parametrize("part", ["opencl", "sycl"])
def test_uninstall_removes_what_came_from_conda_forge(env, home, part):
    (home / ".local/lib/clbook" / part / "bin").mkdir(parents=True)
    assert "Removed" in install(env, "--uninstall")
    assert list(home.rglob("*clbook*")) == []


def test_a_program_that_is_in_the_way_is_kept(env, home):
    program = home / "tools/bin/clbook"
    program.parent.mkdir(parents=True)
    program.write_text("mine")
    assert f"{program} exists" in install(env, "--prefix=~/tools", status=1)
    assert program.read_text() == "mine"


@pytest.mark.parametrize("version", ["1.94.1", "1.9.0"])
def test_an_old_rust_is_refused(env, home, stub, version):
    stub("rustc", f"echo 'rustc {version} (0123abcde 2020-01-01)'")
    output = install(env, status=1)
    assert version in output
    assert "rustup update" in output
    assert list(home.iterdir()) == []


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--lba"], "unknown option"),
        (["--prefix"], "needs a folder"),
        (["--prefix", "--lab"], "needs a folder"),
        (["--prefix=", "--uninstall"], "needs a folder"),
        (["--lab", "--uninstall"], "do not go together"),
        (["--", "--port=9000"], "need --lab"),
    ],
)
def test_bad_arguments_install_nothing(env, home, arguments, cause):
    assert cause in install(env, *arguments, status=1)
    assert list(home.iterdir()) == []


def test_help_names_every_option(env):
    output = install(env, "--help")
    for option in (
        "lab",
        "prefix",
        "lessons",
        "with-sycl",
        "no-root",
        "skip-packages",
        "uninstall",
    ):
        assert f"--{option}" in output
