"""Fixtures that start the built kernel. docs/testing.md describes them."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import pytest

from client import ROOT, SYCL_CXX, Kernel, register, start_kernel


def pytest_collection_modifyitems(config: pytest.Config, items: list[pytest.Item]) -> None:
    """The SYCL compiler is proprietary, so the tests that need it run only on request."""
    if os.environ.get("CLBOOK_TEST_SYCL", "1" if os.environ.get("CLBOOK_SYCL_CXX") else "0") != "1":
        config.hook.pytest_deselected(items=[i for i in items if i.get_closest_marker("sycl")])
        items[:] = [i for i in items if not i.get_closest_marker("sycl")]


@pytest.fixture(scope="session", autouse=True)
def sycl_environment(tmp_path_factory: pytest.TempPathFactory) -> Iterator[None]:
    """Gives every kernel the tests' SYCL compiler, and one cache that is not the user's."""
    cache = tmp_path_factory.mktemp("cache")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("XDG_CACHE_HOME", str(cache))
        if shutil.which(SYCL_CXX):
            patch.setenv("CLBOOK_SYCL_CXX", SYCL_CXX)
        yield
    # pytest keeps its last few folders, and precompiled headers are large.
    shutil.rmtree(cache, ignore_errors=True)


@pytest.fixture(scope="session", autouse=True)
def jupyter_path(tmp_path_factory: pytest.TempPathFactory) -> Iterator[Path]:
    """Makes every Jupyter tool find the built kernel, and leave the user's own files alone."""
    home = tmp_path_factory.mktemp("jupyter")
    path = register(home)
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("JUPYTER_PATH", str(path))
        # Turns off the JupyterLab extensions that nbgrader brings, which learners do not have.
        patch.setenv("JUPYTER_CONFIG_PATH", str(ROOT / "tests" / "jupyter"))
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
