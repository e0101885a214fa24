"""Reads the plain text of a `%step` table."""

import re

from client import Cell

SCAN = """%%opencl
kernel void scan(global const int *in, global int *out, local int *t) {
    int l = get_local_id(0);
    t[l] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int d = 1; d < get_local_size(0); d *= 2) {
        int add = 0;
        if (l >= d)
            add = t[l - d];
        barrier(CLK_LOCAL_MEM_FENCE);
        t[l] += add;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = t[l];
}"""


def plain(cell: Cell) -> str:
    return "\n".join(it["text/plain"] for it in cell.displays)


def deeds(text: str) -> dict[int, list[tuple[int, str]]]:
    """For each work-item of one dimension, the line and the words of all that it did, in order."""
    found: dict[int, list[tuple[int, str]]] = {}
    line = 0
    for row in map(str.strip, text.splitlines()):
        if heading := re.match(r"line (\d+)", row):
            line = int(heading[1])
        for first, last, notes in re.findall(r"(?:^|\| )items? (\d+)(?:-(\d+))?: ([^|]+)", row):
            for item in range(int(first), int(last or first) + 1):
                said = [it for it in notes.strip().split("; ") if it not in ("sat out", "ran")]
                found.setdefault(item, []).extend((line, it) for it in said)
    return found


def memories(text: str, name: str) -> list[list[str]]:
    """A local array at each barrier."""
    return [it.split(", ") for it in re.findall(rf"^ *local {name}: (.*)$", text, re.M)]
