"""The `clbook` command when nobody reads its output, as after `| head`."""

import os
import subprocess
from pathlib import Path

import pytest

from client import BINARY, ROOT, TIMEOUT


@pytest.fixture
def unread(tmp_path):
    """Runs the command with the named streams on a pipe that has no reader."""
    reader, writer = os.pipe()
    os.close(reader)

    def run(*arguments, closed=("stdout",), **env):
        streams = dict.fromkeys(("stdout", "stderr"), subprocess.PIPE)
        streams |= dict.fromkeys(closed, writer)
        command, env = [BINARY, *arguments], os.environ | env
        return subprocess.run(command, cwd=tmp_path, env=env, text=True, timeout=TIMEOUT, **streams)

    yield run
    os.close(writer)


def test_each_command_does_its_whole_work_in_silence(unread, tmp_path):
    def quietly(*arguments):
        done = unread(*arguments)
        assert (done.returncode, done.stderr) == (0, ""), arguments

    quietly("--help")
    quietly("lessons")
    quietly("lessons", "write", "course")
    assert len(list(tmp_path.glob("course/*"))) == len(list(ROOT.glob("notebooks/*.ipynb")))

    (tmp_path / "course/index.ipynb").write_text("mine")
    quietly("lessons", "restore", "index", "course")
    assert len(list(tmp_path.glob("course/index*"))) == 2

    (tmp_path / "own.md").write_text("```clbook\n%who\n```\n")
    quietly("lessons", "build", "own.md", ".")
    quietly("lessons", "check", "own.md", "--notebooks", ".")

    quietly("install", "--prefix", "prefix")
    assert len(list(tmp_path.glob("prefix/share/jupyter/*/clbook*"))) == 2
    quietly("uninstall", "--prefix", "prefix")
    assert list(tmp_path.glob("prefix/share/jupyter/*/clbook*")) == []


def test_the_doctor_still_gives_its_verdict(unread, tmp_path):
    # With no Rust to start, it is quick.
    done = unread("doctor", PATH=str(tmp_path), CARGO_HOME=str(tmp_path))
    assert done.returncode == 1
    assert done.stderr.startswith("clbook: ")
    assert done.stderr.endswith(" to mend\n")


@pytest.mark.parametrize(
    ("arguments", "status"),
    [
        (["lessons", "check", "wrong.md"], 1),
        (["lessons", "restore", "no-such-lesson"], 1),
        (["kernel", "absent.json"], 1),
        (["no-such-command"], 2),
    ],
)
def test_a_failure_keeps_its_status_with_nobody_to_tell(unread, tmp_path, arguments, status):
    (tmp_path / "wrong.md").write_text("```clbook\n%show z\n```\n")
    assert unread(*arguments, closed=("stdout", "stderr")).returncode == status


def test_output_that_is_lost_to_a_full_disk_is_an_error():
    with Path("/dev/full").open("w") as full:
        done = subprocess.run([BINARY, "lessons"], stdout=full, stderr=subprocess.PIPE, text=True)
    assert done.returncode == 1
    assert "cannot write to stdout: No space" in done.stderr
