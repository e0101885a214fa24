"""Fixtures that start the built kernel. docs/testing.md describes them."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pytest

from client import Kernel, register, start_kernel


@pytest.fixture(scope="session", autouse=True)
def jupyter_path(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Path]:
    """Makes every Jupyter tool find the built kernel, and leave the user's own files alone."""
    home = tmp_path_factory.mktemp("jupyter")
    path = register(home)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JUPYTER_PATH", str(path))
        for name in ("CONFIG", "DATA", "RUNTIME"):
            patch.setenv(f"JUPYTER_{name}_DIR", str(home / name.lower()))
        yield path


@pytest.fixture(scope="module")
def kernel(jupyter_path: Path) -> Iterator[Kernel]:
    """One kernel, shared by a module's tests."""
    with start_kernel(jupyter_path=jupyter_path) as running:
        yield running


@pytest.fixture
def new_kernel(jupyter_path: Path) -> Iterator[Callable[..., Kernel]]:
    """Starts kernels that end with the test: `new_kernel(env=..., cwd=..., transport=...)`."""
    with ExitStack() as kernels:

        def start(**options: Any) -> Kernel:
            options.setdefault("jupyter_path", jupyter_path)
            return kernels.enter_context(start_kernel(**options))

        yield start
