"""Tells the SYCL twins from the lessons that need no SYCL compiler."""

from collections.abc import Iterable
from pathlib import Path

import pytest


def is_twin(path: Path) -> bool:
    return path.stem.endswith("-sycl")


def marked(paths: Iterable[Path]) -> list[object]:
    """Lessons or notebooks as test parameters, with the `sycl` marker on the twins."""
    return [
        pytest.param(path, id=path.stem, marks=[pytest.mark.sycl] if is_twin(path) else [])
        for path in paths
    ]
