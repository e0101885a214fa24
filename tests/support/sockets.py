"""Starts kernels in a JupyterLab, and finds where they listen."""

import stat
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from pathlib import Path
from typing import Any

import psutil

from hub import Learner
from lab import Server


def sockets(kernel_id: str) -> tuple[list[Any], set[Path]]:
    """The TCP sockets of the kernel with this id, and the paths of its Unix ones."""
    found = []
    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            if kernel_id in " ".join(process.cmdline()):
                found.append(process)
    (kernel,) = found
    paths = {Path(link.laddr) for link in kernel.net_connections("unix") if link.laddr}
    return kernel.net_connections("inet"), paths


def private_folder(kernel_id: str) -> Path:
    """The folder of a kernel's five sockets, which only its owner may enter."""
    _, paths = sockets(kernel_id)
    assert len(paths) == 5, paths
    (folder,) = {path.parent for path in paths}
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    return folder


def use_private_kernels(server: Server) -> set[Path]:
    """Start two clbook kernels at once, and restart them. Returns their sockets' folders."""

    def use(name: str) -> Path:
        with closing(Learner(name, server.url, server.token, server.root)) as learner:
            learner.sign()
            folder = private_folder(Path(learner.kernel).name)
            learner.api("POST", f"{learner.kernel}/restart", {})
            learner.reconnect()
            assert learner.run("%launch signed_by() global=1").ename == "unknown-name"
            assert private_folder(Path(learner.kernel).name) == folder
            tcp, _ = sockets(Path(learner.kernel).name)
            assert tcp == []
            return folder

    with ThreadPoolExecutor() as pool:
        return set(pool.map(use, ["first", "second"]))


def start_python(server: Server) -> str:
    """Start a Python kernel, wait until it answers, and return its id."""
    with closing(Learner("other", server.url, server.token, server.root, "python3")) as learner:
        assert learner.run("6 * 7").result == "42"
        return Path(learner.kernel).name
