"""JupyterHub for a class on one machine. docs/classroom.md is the reference."""

import os
import sysconfig

c = get_config()  # type: ignore[name-defined]  # noqa: F821

# Plain HTTP, so for this machine alone. Put an HTTPS proxy in front.
c.JupyterHub.bind_url = "http://127.0.0.1:8000"
# Members of this Unix group log in with their system passwords.
c.PAMAuthenticator.allowed_groups = {"clbook"}

# The proxy is Debian's, and a Node that is not Debian's would miss its libraries.
os.environ.setdefault("NODE_PATH", "/usr/share/nodejs")

# The environment need not be activated: its programs are found all the same.
programs = sysconfig.get_path("scripts")
c.Spawner.environment = {
    # All the buffers of one notebook together.
    "CLBOOK_BUFFER_MIB": "256",
    # A launch that takes longer is stopped.
    "CLBOOK_LAUNCH_SECONDS": "60",
    # One learner's launch gets two cores at most.
    "POCL_MAX_PTHREAD_COUNT": "2",
    "PATH": f"{programs}:{os.environ['PATH']}",
}
# The toolchain is shared and read-only. CARGO_HOME, which cargo writes to, stays each user's own.
c.Spawner.env_keep = ["LANG", "LC_ALL", "RUSTUP_HOME", "CLBOOK_DEVICE", "CLBOOK_SYCL_CXX"]

# This runs as the learner, so that root never writes in a folder that a learner controls.
START = """
umask 077
export TMPDIR="$HOME/.tmp" JUPYTER_RUNTIME_DIR="$HOME/.run"
install -d -m 700 "$TMPDIR" "$JUPYTER_RUNTIME_DIR" || exit
clbook lessons write "$HOME/clbook-lessons"
exec jupyterhub-singleuser "$@"
"""
c.Spawner.cmd = ["/bin/sh", "-c", START, "sh"]
# Over TCP, any user of the machine could subscribe to a kernel's cells and output.
c.Spawner.args = ["--KernelManager.transport=ipc"]
c.Spawner.default_url = "/lab/tree/clbook-lessons/index.ipynb"

# A whole class logs in within the same minute.
c.Spawner.start_timeout = 300
c.Spawner.http_timeout = 300
