"""Atomics. Each work-item has a cell of its own, so that what they return has one right answer."""

import numpy as np
import pytest

from .launches import Launch
from .operands import TYPES, operands
from .table import Row

PRAGMAS = "".join(
    f"#pragma OPENCL EXTENSION cl_khr_int64_{it}_atomics : enable\n" for it in ("base", "extended")
)
UPDATES = {
    "add": np.add,
    "sub": np.subtract,
    "and": np.bitwise_and,
    "or": np.bitwise_or,
    "xor": np.bitwise_xor,
    "min": np.minimum,
    "max": np.maximum,
}


def run(machines, name, cell, cases, options):
    """Each case is a call on `p`, which holds `a`, then what it returns and what it leaves."""
    given = [it.ravel() for it in operands([name] * 3, 1)]
    is_plain = cell == name
    lines = [
        f"{{ {space} volatile {cell} *p = {space}s + i; {name} guess = c;"
        f"{'*p = a' if is_plain else 'atomic_init(p, a)'}; *out++ = {call};"
        f"*out++ = {'*p' if is_plain else 'atomic_load_explicit(p, memory_order_relaxed)'}; }}"
        for call in cases
        for space in ("global", "local")
    ]
    text = f"""{PRAGMAS}
        kernel void k(global {name} *out, global {cell} *globals, global {name} *in) {{
            local {cell} locals[96];
            size_t i = get_local_id(0), n = get_global_size(0), id = get_global_id(0);
            {name} a = in[id], b = in[n + id], c = in[2 * n + id];
            globals += id - i;
            out += id * {2 * len(lines)};
            {" ".join(lines)}
        }}"""
    out = np.zeros((len(given[0]), len(cases), 2, 2), TYPES[name])
    launch = Launch(text, [out, given[0], np.array(given)], (len(out),), (96,), options=options)
    for machine in machines:
        got = machine.run(launch).arrays[0]
        for at, (call, both) in enumerate(cases.items()):
            row = Row(call, [it[:, None] for it in given], name, 4)
            exact = np.stack([*both, *both], axis=1)
            assert not [*row.complaint(type(machine).__name__, got[:, at].reshape(-1, 4), exact)]


@pytest.mark.parametrize("name", ["int", "uint", "long", "ulong", "float"])
def test_those_of_opencl_1(simulator, pocl, name):
    (a, b, c), cases = (it.ravel() for it in operands([name] * 3, 1)), {}
    for prefix in {"float": ["atomic"], "long": ["atom"], "ulong": ["atom"]}.get(
        name, ["atom", "atomic"]
    ):
        cases[f"{prefix}_xchg(p, b)"] = a, b
        if name != "float":
            cases |= {f"{prefix}_{it}(p, b)": (a, work(a, b)) for it, work in UPDATES.items()}
            cases |= {f"{prefix}_inc(p)": (a, a + 1), f"{prefix}_dec(p)": (a, a - 1)}
            cases[f"{prefix}_cmpxchg(p, c, b)"] = a, np.where(a == c, b, a)
    run([simulator, pocl], name, name, cases, "-cl-std=CL1.2")


@pytest.mark.parametrize("standard", ["2.0", "3.0"])
@pytest.mark.parametrize("name", ["int", "uint", "long", "ulong", "float", "double"])
def test_those_of_opencl_2(simulator, name, standard):
    (a, b, c), cases = (it.ravel() for it in operands([name] * 3, 1)), {}
    is_equal = a.view(f"u{a.itemsize}") == c.view(f"u{a.itemsize}")
    for order in ("", "relaxed", "seq_cst", "relaxed, memory_scope_work_group"):
        suffix, rest = ("_explicit", f", memory_order_{order}") if order else ("", "")
        cases[f"atomic_load{suffix}(p{rest})"] = a, a
        cases[f"(atomic_store{suffix}(p, b{rest}), c)"] = c, b
        cases[f"atomic_exchange{suffix}(p, b{rest})"] = a, b
        for kind in ("strong", "weak"):
            first = ", memory_order_seq_cst" if order else ""
            call = f"atomic_compare_exchange_{kind}{suffix}(p, &guess, b{first}{rest})"
            cases[call] = is_equal.astype(a.dtype), np.where(is_equal, b, a)
            cases[f"({call}, guess)"] = a, np.where(is_equal, b, a)
        for update, work in UPDATES.items() if a.dtype.kind != "f" else ():
            cases[f"atomic_fetch_{update}{suffix}(p, b{rest})"] = a, work(a, b)
    run([simulator], name, f"atomic_{name}", cases, f"-cl-std=CL{standard}")


def test_flags_and_fences(simulator):
    text = """
        kernel void k(global int *out, global atomic_flag *flag) {
            *out++ = atomic_flag_test_and_set(flag);
            atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, memory_order_acq_rel, memory_scope_device);
            *out++ = atomic_flag_test_and_set_explicit(flag, memory_order_acquire);
            atomic_flag_clear_explicit(flag, memory_order_release, memory_scope_device);
            mem_fence(CLK_GLOBAL_MEM_FENCE);
            read_mem_fence(CLK_LOCAL_MEM_FENCE);
            write_mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
            *out++ = atomic_flag_test_and_set(flag);
            atomic_flag_clear(flag);
        }"""
    launch = Launch(text, [np.zeros(3, "i"), np.zeros(1, "i")], options="-cl-std=CL2.0")
    assert [it.tolist() for it in simulator.run(launch).arrays] == [[0, 1, 0], [0]]
