"""Installs the kernels that the speed benchmark compares clbook with, under target/peers."""

import json
import os
import subprocess
import sys
from pathlib import Path

from client import TARGET, register

FOLDER = TARGET / "peers"
PACKAGES = ["ipykernel==7.4.0", "pyopencl==2026.1.5"]
EVCXR = "evcxr_jupyter@0.22.0"


def install(*, with_evcxr: bool) -> Path:
    """Return a folder for JUPYTER_PATH with the kernels `clbook`, `pyopencl` and `evcxr`."""
    python, evcxr = FOLDER / "python/bin/python", FOLDER / "bin/evcxr_jupyter"
    if not python.exists():
        subprocess.run([sys.executable, "-m", "venv", FOLDER / "python"], check=True)
    pip = [str(python), "-m", "pip", "install", "--quiet", "--disable-pip-version-check"]
    subprocess.run([*pip, *PACKAGES], check=True)
    if with_evcxr and not evcxr.exists():
        # With CI set, rust-analyzer is built for its own test suite.
        env = {name: value for name, value in os.environ.items() if name != "CI"}
        subprocess.run(
            ["cargo", "install", "--locked", "--root", FOLDER, EVCXR], check=True, env=env
        )
    path = register(FOLDER)
    commands = {
        "pyopencl": [str(python), "-m", "ipykernel_launcher", "-f"],
        "evcxr": [str(evcxr), "--control_file"],
    }
    for name, command in commands.items():
        spec = {"argv": [*command, "{connection_file}"], "display_name": name}
        (path / "kernels" / name).mkdir(exist_ok=True)
        (path / "kernels" / name / "kernel.json").write_text(json.dumps(spec))
    return path
