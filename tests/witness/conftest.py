"""The simulator and its witness."""

import subprocess
from collections.abc import Iterator

import pytest

from .pocl import Pocl
from .simulator import BUILD, PROGRAM, Simulator


@pytest.fixture
def simulator() -> Iterator[Simulator]:
    assert PROGRAM.exists(), f"first run `{BUILD}`"
    with subprocess.Popen([PROGRAM], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        yield Simulator(process)
        process.kill()


@pytest.fixture(scope="module")
def pocl() -> Iterator[Pocl]:
    witness = Pocl()
    yield witness
    witness.pool.shutdown()
