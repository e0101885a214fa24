"""A Jupyter server extension that puts clbook's kernels on private Unix sockets.

Over TCP, any user of the machine could subscribe to a kernel's cells and output.
"""

import shutil
import tempfile
import weakref
from typing import Any

from traitlets import Bool
from traitlets.config import Configurable


class PrivateSockets(Configurable):
    every_kernel = Bool(False, help="Whether other kernels than clbook get them.").tag(config=True)


def _jupyter_server_extension_points() -> list[dict[str, str]]:
    return [{"module": __name__}]


def _load_jupyter_server_extension(server: Any) -> None:
    if {"transport", "ip"} & server.config.KernelManager.keys():
        return
    every_kernel = PrivateSockets(parent=server).every_kernel
    make = server.kernel_manager.kernel_manager_factory

    def make_private(**options: Any) -> Any:
        if not every_kernel and options["kernel_name"].lower() != "clbook":
            return make(**options)
        # It has mode 700. A socket's path holds 107 bytes, and one in HOME or TMPDIR may be longer.
        folder = tempfile.mkdtemp(prefix="clbook-sockets-", dir="/tmp")
        manager = make(**options | {"transport": "ipc", "ip": f"{folder}/kernel"})
        weakref.finalize(manager, shutil.rmtree, folder, ignore_errors=True)
        return manager

    server.kernel_manager.kernel_manager_factory = make_private
