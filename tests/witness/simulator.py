"""Drives kernel/simulator/examples/simulate.rs."""

import json
import subprocess
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

import numpy as np

from client import TARGET

from .launches import Array, Image, Launch, Local, Result, Sampler, Value

PROGRAM = TARGET / "release" / "examples" / "simulate"
BUILD = "cargo build --release -p clbook-simulator --example simulate"


class Simulator:
    def __init__(self, process: "subprocess.Popen[bytes]") -> None:
        assert process.stdin
        assert process.stdout
        self.requests, self.replies = process.stdin, process.stdout

    def run(self, launch: Launch, statics: Sequence[Any] = ()) -> Result:
        """The launch must run to its end, with no finding."""
        arrays: list[Array] = []
        request = {
            "text": launch.text,
            "options": launch.options,
            "kernel": launch.kernel,
            "global": launch.size,
            "local": launch.local,
            "offset": launch.offset,
            "arguments": [_argument(it, arrays) for it in launch.arguments],
            "memories": [it.nbytes for it in arrays],
            "statics": statics,
        }
        self.requests.write(json.dumps(request).encode() + b"\n")
        self.requests.writelines(it.tobytes() for it in arrays)
        self.requests.flush()
        reply = json.loads(self.replies.readline())
        after = [
            np.frombuffer(self.replies.read(a.nbytes), a.dtype).reshape(a.shape) for a in arrays
        ]
        assert "Ok" in reply, reply["Err"]
        execution = reply["Ok"]
        faults = [(it["fault"], it["event"]) for it in execution["findings"]]
        assert (execution["ending"], faults) == ("Complete", []), (execution["ending"], faults[:3])
        return Result(after, bytes(execution["output"]["text"]).decode(), execution["statics"])


def _argument(argument: object, arrays: list[Array]) -> dict[str, Any]:
    match argument:
        case Value(data):
            return {"Value": list(data)}
        case Local(size):
            return {"Local": size}
        case Sampler():
            return {"Sampler": asdict(argument)}
        case Image(pixels, channel):
            arrays.append(pixels)
            depth, height, width, channels = (1, *pixels.shape)[-4:]
            sides = {"width": width, "height": height, "depth": depth, "channels": channels}
            meaning = {channel: pixels.itemsize}
            return {"Image": {"memory": len(arrays) - 1, "channel": meaning, **sides}}
        case _:
            arrays.append(np.asarray(argument))
            return {"Memory": len(arrays) - 1}
