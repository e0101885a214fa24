"""One launch as plain data, which the simulator and PoCL both take."""

from dataclasses import dataclass, field
from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
ADDRESSINGS = ("None", "ClampToEdge", "Clamp", "Repeat", "MirroredRepeat")


@dataclass(frozen=True)
class Value:
    """An argument that is passed by value."""

    data: bytes


@dataclass(frozen=True)
class Local:
    size: int


@dataclass(frozen=True)
class Image:
    #: By row, column and channel, after the slice if it is 3-D.
    pixels: Array
    #: Unorm, Snorm, Unsigned, Signed or Float.
    channel: str


@dataclass(frozen=True)
class Sampler:
    normalized: bool
    addressing: str
    linear: bool


Argument = Array | Value | Local | Image | Sampler


@dataclass(frozen=True)
class Launch:
    text: str
    arguments: list[Argument]
    size: tuple[int, ...] = (1,)
    local: tuple[int, ...] = (1,)
    offset: tuple[int, int, int] = (0, 0, 0)
    options: str = "-cl-std=CL1.2"
    kernel: str = "k"


@dataclass
class Result:
    #: The buffers and images among the arguments, afterwards.
    arrays: list[Array]
    printed: str
    #: The simulator's program-scope variables.
    statics: list[Any] = field(default_factory=list)
