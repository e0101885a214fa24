"""The server extension, enabled as the wheel enables it. test_install.py has `clbook-lab`."""

import os
import shutil
import sys
from contextlib import closing
from pathlib import Path

import pytest

from client import ROOT
from hub import Learner
from lab import serve
from sockets import sockets, start_python, use_private_kernels


@pytest.fixture
def env(tmp_path_factory):
    config = tmp_path_factory.mktemp("config")
    (config / "jupyter_server_config.d").mkdir()
    shutil.copy(ROOT / "package/clbook_sockets.json", config / "jupyter_server_config.d")
    return os.environ | {
        "PYTHONPATH": str(ROOT / "package"),
        "JUPYTER_CONFIG_PATH": f"{config}:{os.environ['JUPYTER_CONFIG_PATH']}",
    }


def test_clbook_is_private_and_other_kernels_are_as_they_were(env, tmp_path):
    with serve(cwd=tmp_path, env=env) as server:
        folders = use_private_kernels(server)
        tcp, paths = sockets(start_python(server))
        assert tcp
        assert not paths
    assert [folder.exists() for folder in folders] == [False, False]
    assert list(tmp_path.iterdir()) == []


def test_a_transport_that_the_user_chose_is_kept(env, tmp_path):
    command = [sys.executable, "-m", "jupyterlab", "--KernelManager.transport=tcp"]
    with (
        serve(command, cwd=tmp_path, env=env) as server,
        closing(Learner("learner", server.url, server.token, server.root)) as learner,
    ):
        learner.sign()
        tcp, paths = sockets(Path(learner.kernel).name)
    assert tcp
    assert not paths
