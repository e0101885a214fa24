"""Times `./install.sh --lab` in a fresh clone with nothing built, until a first kernel has run.

Downloads come from this user's caches. docs/install.md holds the figures.
"""

import argparse
import os
import subprocess
import tempfile
import time
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_notebook

import client
from cells import HELLO, HELLO_LINES
from client import ROOT, wait_until
from lab import Notebook, open_browser, serve

SHARED = {"CARGO_HOME": ".cargo", "RUSTUP_HOME": ".rustup", "PIP_CACHE_DIR": ".cache/pip"}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commit", nargs="?", default="HEAD")
    commit = parser.parse_args().commit
    client.TIMEOUT = 3600
    with tempfile.TemporaryDirectory() as folder:
        home, clone = Path(folder), Path(folder, "clbook")
        subprocess.run(["git", "clone", "--quiet", ROOT, clone], check=True)
        subprocess.run(["git", "checkout", "--quiet", commit], cwd=clone, check=True)
        env = {name: str(Path.home() / path) for name, path in SHARED.items()} | os.environ
        env |= {"HOME": folder, "CARGO_TARGET_DIR": str(clone / "target")}
        start = time.monotonic()
        with serve([clone / "install.sh", "--lab", "--"], cwd=clone, env=env) as server:
            kernelspec = {"name": "clbook", "display_name": "clbook"}
            first = new_notebook(cells=[new_code_cell(HELLO)], metadata={"kernelspec": kernelspec})
            nbformat.write(first, server.root / "first.ipynb")
            opened = time.monotonic() - start
            with open_browser() as page:
                notebook = Notebook(page, server, "first.ipynb")
                notebook.run_all()
                assert sorted("".join(notebook.outputs("stdout")).splitlines()) == HELLO_LINES
            ran, programs = time.monotonic() - start, home / ".local/lib/clbook/bin"
            print(f"JupyterLab answers {opened:.0f} s; a kernel has run {ran:.0f} s", flush=True)
            wait_until((programs / "clbook-rust-host").exists, "the Rust host")
            print(f"Rust cells work {time.monotonic() - start:.0f} s", flush=True)
            wait_until(lambda: not (programs / "build.log").exists(), "the optimised build")
            print(f"all is built {time.monotonic() - start:.0f} s")


if __name__ == "__main__":
    main()
