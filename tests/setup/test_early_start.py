"""A kernel that starts while install.sh is still building the Rust host behind JupyterLab."""

import fcntl
import os
import shutil
import subprocess

import pytest

from cells import ADD, ADD_FROM_RUST
from client import BINARY, ROOT, wait_until

PROGRESS = "    Building [=>   ] 9/301: syn\r    Building [==>  ] 57/301: salsa, ra_ap_hir  \r"


@pytest.fixture
def programs(tmp_path):
    folder = tmp_path / "lib/clbook/bin"
    folder.mkdir(parents=True)
    shutil.copy(BINARY, folder)
    subprocess.run([folder / "clbook", "install", "--prefix", tmp_path], check=True)
    return folder


@pytest.fixture
def early(programs, tmp_path, new_kernel):
    kernel = new_kernel(jupyter_path=tmp_path / "share/jupyter")
    kernel.ok(ADD)
    return kernel


def test_a_rust_cell_gives_the_progress_and_works_later_with_no_restart(programs, early):
    with (programs / "build.log").open("w", newline="") as log:
        fcntl.flock(log, fcntl.LOCK_EX)
        assert "just begun" in early.fails(ADD_FROM_RUST, "no-rust").message
        print(PROGRESS, end="", file=log, flush=True)
        assert "57 of 301" in early.fails(ADD_FROM_RUST, "no-rust").message
        report = subprocess.check_output([programs / "clbook", "doctor"], text=True)
        assert "later  Rust cells" in report
        shutil.copy(BINARY.with_name("clbook-rust-host"), programs)
        # The optimised build takes the place of the one that is running.
        (programs / "clbook").unlink()
        shutil.copy(BINARY, programs)
        assert early.ok(ADD_FROM_RUST).result == "[12.0, 24.0, 36.0, 48.0]"


def behind(programs, tmp_path, cargo):
    """Starts the real build behind, with a script in cargo's place."""
    (tmp_path / "cargo").write_text(f"#!/bin/sh\n{cargo}\n")
    (tmp_path / "cargo").chmod(0o755)
    script = 'source "$1"; finish_build_behind "$2"'
    env = os.environ | {"PATH": f"{tmp_path}:{os.environ['PATH']}"}
    subprocess.run(
        ["bash", "-c", script, "test", ROOT / "install.sh", programs], env=env, check=True
    )


def test_a_build_that_failed_is_named_with_its_cause(programs, early, tmp_path):
    behind(programs, tmp_path, "echo 'error: no space left' >&2; exit 101")
    wait_until(lambda: "did not finish" in early.fails("1", "no-rust").message, "the failure")
    cell = early.run("1")
    assert "error: no space left" in cell.traceback
    assert "`./install.sh` again" in cell.diagnostic("no-rust").help


def test_a_build_outlives_its_shell_and_the_next_run_stops_it(programs, early, tmp_path):
    behind(programs, tmp_path, "exec sleep 600")
    assert "still being set up" in early.fails("1", "no-rust").message
    with (programs / "build.log").open() as log:
        script = 'source "$1"; stop_build_behind "$2"'
        subprocess.run(["bash", "-c", script, "test", ROOT / "install.sh", programs], check=True)
        fcntl.flock(log, fcntl.LOCK_EX | fcntl.LOCK_NB)
    assert sorted(path.name for path in programs.iterdir()) == ["clbook"]
