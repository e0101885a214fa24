"""Loading, storing, shuffling and taking apart vectors."""

import numpy as np
import pytest

from .launches import Launch
from .operands import ROUNDINGS, TYPES, operands, rounded, spelt, unsigned
from .table import PRAGMA, Row, check

WIDTHS = (2, 3, 4, 8, 16)


@pytest.mark.parametrize("name", TYPES)
def test_shuffles_and_lanes(simulator, pocl, name):
    rows = []
    for width in (2, 4, 8, 16):
        a, b = (it[:180] for it in operands([name, name], width))
        for lanes in (2, 4, 8, 16):
            c = operands([unsigned(name)], lanes)[0][:180]
            for call, pool in [("shuffle(a, c)", a), ("shuffle2(a, b, c)", np.hstack([a, b]))]:
                exact = np.take_along_axis(pool, (c % pool.shape[1]).astype(int), axis=1)
                rows.append(Row(call, [a, b, c], name, lanes, exact))
        half = width // 2
        parts = {"lo": a[:, :half], "hi": a[:, half:], "even": a[:, ::2], "odd": a[:, 1::2]}
        rows += [Row(f"a.{part}", [a], name, half, exact) for part, exact in parts.items()]
        joined, backwards = np.hstack([b[:, half:], a[:, half:]]), "fedcba9876543210"[-width:]
        rows += [
            Row(f"({name}{width})(b.hi, a.hi)", [a, b], name, width, joined),
            Row("a.lo = b.hi; a", [a, b], name, width, joined),
            Row(f"a.s{backwards}", [a], name, width, a[:, ::-1]),
            Row(f"a.s{backwards} = b; a", [a, b], name, width, b[:, ::-1]),
            Row(f"(({name} *)&a)[1]", [a], name, 1, a[:, 1:2]),
            Row(f"a[i % {width}] = b.x; a[i % {width}]", [a, b], name, 1, b[:, :1]),
            Row("vec_step(a)", [a], "int", 1, np.array(width)),
        ]
    a, b = operands([name, name], 3)
    rows += [
        Row("a.zxxy", [a], name, 4, a[:, [2, 0, 0, 1]]),
        Row(f"({name}4)(b.z, a)", [a, b], name, 4, np.hstack([b[:, 2:], a])),
        Row("a.zx = b.lo; a", [a, b], name, 3, np.stack([b[:, 1], a[:, 1], b[:, 0]], axis=1)),
    ]
    check(simulator, pocl, rows)


def same(got, exact):
    return np.array_equal(got, exact, equal_nan=got.dtype.kind == "f")


@pytest.mark.parametrize("name", TYPES)
def test_loads_and_stores_in_each_memory(simulator, pocl, name):
    """Each vector passes through all the memories, at addresses that are not aligned to it."""
    values, body = operands([name], 1)[0][:128, 0], ""
    exact = np.zeros((len(WIDTHS), 2, 128), values.dtype)
    for at, n in enumerate(WIDTHS):
        body += f"""
            vstore{n}(vload{n}(i, in + 1), 1, own + 3);
            vstore{n}(vload{n}(0, own + 3 + {n}), i, shared + 1);
            vstore{n}(vload{n}(i, shared + 1), i + 1, out + {256 * at + 1});
            vstore{n}(vload{n}(i + 1, fixed), i, out + {256 * at + 128});
            barrier(CLK_LOCAL_MEM_FENCE);"""
        exact[at, 0, 1 + n : 1 + 5 * n], exact[at, 1, : 4 * n] = (
            values[1:][: 4 * n],
            values[n : 5 * n],
        )
    text = f"""{PRAGMA}
        kernel void k(global {name} *out, global const {name} *in, constant {name} *fixed) {{
            local {name} shared[80];
            {name} own[40];
            size_t i = get_global_id(0);
            prefetch(in, 128);{body}
        }}"""
    launch = Launch(text, [np.zeros_like(exact), values, values], (4,), (4,))
    for machine in (simulator, pocl)[: 1 + (name != "half")]:
        assert same(machine.run(launch).arrays[0], exact)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["float", "double"])
def test_halves_in_memory(simulator, pocl, name):
    halves = operands(["half"], 1)[0][:480, 0]
    ties = (halves.astype(name[0]) + np.nextafter(halves, np.inf)) / 2
    beside = [np.nextafter(ties, end) for end in (-np.inf, np.inf)]
    values = np.concatenate([operands([name], 1)[0][:480, 0], halves, ties, *beside])
    count, lines, stored, loaded = len(values), [], [], []
    halves = rounded(values, TYPES["half"])
    for width in (1, *WIDTHS):
        for aligned in ("", "a")[: 1 + (width > 1)]:
            n, stride = spelt("", width), 4 if aligned and width == 3 else width
            is_used, start = np.arange(count) % stride < width, f"if (i < {count // stride})"
            value = f"vload{n}(0, in + i * {stride})" if n else "in[i]"
            for mode in ("", *ROUNDINGS):
                call = f"vstore{aligned}_half{n}{mode and '_'}{mode}"
                lines.append(f"{start} {call}({value}, i, narrow + {len(stored) * count});")
                stored.append(np.where(is_used, rounded(values, TYPES["half"], mode or "rte"), 0))
            value, to = f"vload{aligned}_half{n}(i, halves)", f"wide + {len(loaded) * count}"
            store = f"vstore{n}({value}, 0, {to} + i * {stride})" if n else f"({to})[i] = {value}"
            lines.append(f"{start} {store};")
            loaded.append(np.where(is_used, halves, 0).astype("f"))
    text = f"""
        kernel void k(global half *narrow, global float *wide,
                      global {name} *in, global half *halves) {{
            int i = get_global_id(0);
            {" ".join(lines)}
        }}"""
    arrays = [np.zeros_like(stored), np.zeros_like(loaded), values, halves]
    for machine in (simulator, pocl):
        narrow, wide, *_ = machine.run(Launch(text, arrays, (count,), (48,))).arrays
        np.testing.assert_array_equal(narrow, stored, str(machine))
        np.testing.assert_array_equal(wide, loaded, str(machine))


@pytest.mark.parametrize("name", [it for it in TYPES if it != "half"])
def test_asynchronous_copies(simulator, pocl, name):
    text = ""
    for width in (1, 3, 8):
        ty = spelt(name, width)
        text += f"""
            kernel void k{width}(global {ty} *out, global const {ty} *in) {{
                local {ty} a[13], b[7];
                size_t at = 60 * get_group_id(0);
                event_t both[2] = {{async_work_group_copy(a, in + at + 1, 6, 0)}};
                async_work_group_copy(a + 6, in + at + 20, 7, both[0]);
                both[1] = async_work_group_strided_copy(b, in + at, 7, 3, 0);
                wait_group_events(2, both);
                event_t last = async_work_group_strided_copy(out + at, a, 13, 2, 0);
                last = async_work_group_copy(out + at + 40, b, 7, last);
                wait_group_events(1, &last);
            }}"""
    for width, stride in [(1, 1), (3, 4), (8, 8)]:
        values = operands([name], stride)[0][:120].reshape(2, 60, stride)
        exact = np.zeros_like(values)
        exact[:, :26:2] = np.hstack([values[:, 1:7], values[:, 20:27]])
        exact[:, 40:47] = values[:, :21:3]
        # PoCL 5 and 6 have `wait_group_events` only in OpenCL C 3.0.
        for machine, version in [(simulator, "1.2"), (simulator, "3.0"), (pocl, "3.0")]:
            arrays, options = [np.zeros_like(values), values], f"-cl-std=CL{version}"
            launch = Launch(text, arrays, (10,), (5,), kernel=f"k{width}", options=options)
            assert same(machine.run(launch).arrays[0][..., :width], exact[..., :width]), machine
