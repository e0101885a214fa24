"""The wheel's build backend: maturin, once the files that go beside `clbook` are gathered.

maturin builds one cargo package, and the Rust host must be built apart from it.
"""

import json
import os
import shutil
import subprocess
import tempfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import maturin

# pip puts `scripts` in the environment's bin folder, `purelib` among its modules, and `data` in
# the environment itself.
DATA = Path("target/wheel-data")
# Jupyter replaces the first part with PREFIX/share/jupyter/kernels/clbook.
PROGRAM = "{resource_dir}/../../../../bin/clbook"
# Named one by one, so that a gradebook or a hub's secrets in the checkout stay out.
CLASSROOM = [
    "jupyterhub_config.py",
    "course/nbgrader_config.py",
    "course/source/first-kernels/problems.ipynb",
]


class UnsupportedOperation(Exception):
    """PEP 517's name for a refusal to build a source archive."""


def build_sdist(sdist_directory: str, config_settings: Mapping[str, Any] | None = None) -> str:
    raise UnsupportedOperation("clbook has no source archive: build a wheel, or install from git")


def build_wheel(
    wheel_directory: str,
    config_settings: Mapping[str, Any] | None = None,
    metadata_directory: str | None = None,
) -> str:
    subprocess.run(["bash", "-c", "source ./install.sh; check_rust; build"], check=True)
    # The same search as check_rust's, for maturin's own call of cargo.
    cargo_home = Path(os.environ.get("CARGO_HOME") or Path.home() / ".cargo")
    os.environ["PATH"] += f":{cargo_home / 'bin'}"
    gather(Path(os.environ.get("CARGO_TARGET_DIR") or "target") / "release")
    return str(maturin.build_wheel(wheel_directory, config_settings))


def gather(built: Path) -> None:
    shutil.rmtree(DATA, ignore_errors=True)
    (DATA / "scripts").mkdir(parents=True)
    shutil.copy(built / "clbook-rust-host", DATA / "scripts")

    share = DATA / "data" / "share"
    with tempfile.TemporaryDirectory() as prefix:
        subprocess.run([built / "clbook", "install", "--prefix", prefix], check=True)
        shutil.copytree(Path(prefix, "share", "jupyter"), share / "jupyter")
    kernelspec = share / "jupyter" / "kernels" / "clbook" / "kernel.json"
    spec = json.loads(kernelspec.read_text())
    spec["argv"][0] = PROGRAM
    kernelspec.write_text(json.dumps(spec, indent=2) + "\n")

    (DATA / "purelib").mkdir()
    shutil.copy("package/clbook_sockets.py", DATA / "purelib")
    extensions = DATA / "data" / "etc" / "jupyter" / "jupyter_server_config.d"
    extensions.mkdir(parents=True)
    shutil.copy("package/clbook_sockets.json", extensions)

    for name in CLASSROOM:
        copy = share / "clbook" / "classroom" / name
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(Path("classroom", name), copy)
