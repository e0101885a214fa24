"""Puts many expressions in one kernel, and judges what each gives."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from .launches import Array, Launch
from .operands import NAMES, TYPES, WIDE, rounded, spacing, spelt
from .pocl import Pocl
from .simulator import Simulator

PRAGMA = "#ifdef cl_khr_fp16\n#pragma OPENCL EXTENSION cl_khr_fp16 : enable\n#endif\n"


@dataclass
class Row:
    #: Of `a`, `b` and `c`. It may follow statements, which end with `;`.
    expression: str
    #: With a row for each work-item and a column for each lane.
    operands: list[Array]
    result: str
    width: int
    #: Worked out with no OpenCL. Without it, the simulator must give just what PoCL does.
    exact: Array | None = None
    #: 0 asks for the nearest value.
    ulps: float = 0
    #: An absolute error that is allowed as well. Where it is infinite, any result will do.
    slack: Array | float = 0
    #: Whether a zero must have the right sign.
    has_sign: bool = True
    #: The values that PoCL is known to get wrong.
    pocl_errs: Array | bool = False
    #: If not, `exact` is the only witness.
    asks_pocl: bool = True

    def __str__(self) -> str:
        types = ", ".join(spelt(NAMES[it.dtype], it.shape[1]) for it in self.operands)
        return f"`{self.expression}` of {types}"

    def misses(self, got: Array, exact: Array) -> Array:
        if got.dtype.kind != "f":
            return np.asarray((got != exact) & np.isfinite(self.slack))
        near = rounded(exact, got.dtype)
        # An infinity stands for the power of two that is too large.
        limit = np.ldexp(WIDE(1), np.finfo(got.dtype).maxexp)
        a, b = (np.clip(it.astype(WIDE), -limit, limit) for it in (got, exact))
        allowed = self.ulps * spacing(b, got.dtype) + self.slack
        is_close = (abs(a - b) <= allowed) & (allowed > 0) & np.isfinite(exact)
        is_right = (got == near) | np.isnan(got) & np.isnan(exact) | is_close
        if self.has_sign:
            is_right &= (exact != 0) | (np.signbit(got) == np.signbit(exact)) | (self.slack > 0)
        return np.asarray(~is_right & ~np.isinf(self.slack))

    def complaint(self, who: str, got: Array, exact: Array) -> Iterable[str]:
        exact = np.broadcast_to(exact, got.shape)
        wrong = np.argwhere(self.misses(got, exact) & ~np.asarray(who == "PoCL" and self.pocl_errs))
        for item, lane in wrong[:1]:
            is_lanewise = all(it.shape[1] in (1, self.width) for it in self.operands)
            given = [
                it[item, lane % it.shape[1]] if is_lanewise else it[item] for it in self.operands
            ]
            yield (
                f"{who}: {self} at {', '.join(map(str, given))} gives {got[item, lane]!s}, "
                f"not {exact[item, lane]!s} ({len(wrong)} are wrong)"
            )


def _results(machine: Simulator | Pocl, rows: list[Row], options: str) -> list[Array]:
    inputs, places, lines, starts, end = bytearray(), dict[bytes, int](), [], [], 0
    for row in rows:
        count, loads = len(row.operands[0]), ""
        for variable, values in zip("abc", row.operands, strict=False):
            name, width, data = NAMES[values.dtype], values.shape[1], values.tobytes()
            if data not in places:
                places[data] = len(inputs)
                inputs += data + bytes(-len(data) % 128)
            ty, start = spelt(name, width), f"(in + {places[data]})"
            load = f"vload3(i, (global {name} *){start})"
            loads += f"{ty} {variable} = {load if width == 3 else f'((global {ty} *){start})[i]'}; "
        before, semicolon, last = row.expression.rpartition(";")
        ty = spelt(row.result, row.width)
        store = f"((global {ty} *)(out + {end}))[i] = r"
        if row.width == 3:
            store = f"vstore3(r, i, (global {row.result} *)(out + {end}))"
        lines.append(f"if (i < {count}) {{ {loads}{before}{semicolon} {ty} r = {last}; {store}; }}")
        starts.append(end)
        end += -(-count * row.width * TYPES[row.result].itemsize // 128) * 128
    head = "kernel void k(global uchar *out, global uchar *in) { int i = get_global_id(0);"
    text = "\n".join([PRAGMA + head, *lines, "}"])
    arrays = np.zeros(end, np.uint8), np.frombuffer(inputs, np.uint8)
    size = -(-max(len(row.operands[0]) for row in rows) // 96) * 96
    out = machine.run(Launch(text, [*arrays], (size,), (96,), options=options)).arrays[0]
    return [
        np.frombuffer(out, TYPES[row.result], len(row.operands[0]) * row.width, start).reshape(
            -1, row.width
        )
        for row, start in zip(rows, starts, strict=True)
    ]


def check(
    simulator: Simulator, pocl: Pocl, rows: list[Row], options: str = "-cl-std=CL1.2"
) -> None:
    """The simulator and PoCL must both lie within each row's bounds. PoCL has no `half`."""
    shared = [row for row in rows if "half" not in _types(row) and row.asks_pocl]
    ours = _results(simulator, rows, options)
    results = _results(pocl, shared, options) if shared else []
    theirs = dict(zip(map(id, shared), results, strict=True))
    complaints: list[str] = []
    for row, got in zip(rows, ours, strict=True):
        exact = theirs[id(row)] if row.exact is None else row.exact
        complaints += row.complaint("simulator", got, exact)
        if id(row) in theirs:
            complaints += row.complaint("PoCL", theirs[id(row)], exact)
    assert not complaints, "\n".join(complaints)


def _types(row: Row) -> list[str]:
    return [row.result, *(NAMES[it.dtype] for it in row.operands)]
