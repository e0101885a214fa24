"""What OpenCL C 2.0 adds to pointers and variables, and the corners of C."""

import struct
from pathlib import Path

import numpy as np
import pytest

from .launches import Launch, Local, Value

modern = pytest.mark.parametrize("options", ["-cl-std=CL2.0", "-cl-std=CL3.0"])


@modern
def test_generic_pointers(simulator, options):
    text = """
        int space(int *p) { return !!to_global(p) + 2 * !!to_local(p) + 4 * !!to_private(p); }
        kernel void k(global int *out, global float *parts) {
            local int shared[3];
            int own = 30, i = get_local_id(0);
            shared[i] = 20;
            out += 4 * i;
            out[0] = 10;
            int *all[3] = {out, shared + i, &own}, *p = all[i];
            *p += 1;
            out[1] = out[0] + shared[i] + own + *p;
            out[2] = space(p);
            out[3] = i < 2 ? get_fence(p) : 0;
            float whole, *w = &whole;
            vstore2((float2)(modf(2.25f, w), *w), i, (float *)parts);
        }"""
    launch = Launch(text, [np.zeros((3, 4), "i"), np.zeros(6, "f")], (3,), (3,), options=options)
    out, parts = simulator.run(launch).arrays
    assert out.tolist() == [[11, 72, 1, 2], [10, 82, 2, 1], [10, 92, 4, 0]]
    assert parts.tolist() == [0.25, 2] * 3


@modern
def test_program_scope_variables_last_from_launch_to_launch(simulator, options):
    text = """
        global int table[4] = {1, 2, 3, 4}, zero;
        global int *global cursor = &table[1];
        global struct { char tag; float3 at; } point = {7, (float3)(1, 2, 3)};
        int count(void) { static global int calls = 100; return calls++; }
        kernel void first(global int *out) { *cursor++ *= 10; point.at.z++; zero += count(); }
        kernel void k(global int *out) {
            vstore4(vload4(0, table), 0, out);
            vstore4((int4)(zero, count(), point.tag + point.at.z, cursor - table), 1, out);
        }"""
    statics = {}
    for kernel in ("first", "first", "k"):
        launch = Launch(text, [np.zeros(8, "i")], options=options, kernel=kernel)
        result = simulator.run(launch, list(statics.items()))
        statics |= dict(result.statics)
    assert result.arrays[0].tolist() == [1, 20, 30, 4, 201, 102, 12, 3]


@modern
def test_blocks_and_barriers_whose_flags_are_variables(simulator, options):
    text = """
        kernel void k(global int *out, uint flags) {
            local int shared[8];
            int i = get_local_id(0);
            int (^twice)(int) = ^(int x) { return 2 * x + i; };
            shared[i] = twice(i);
            work_group_barrier(flags);
            int next = shared[(i + 1) % 8];
            work_group_barrier(flags, memory_scope_work_group);
            shared[i] = next;
            sub_group_barrier(flags);
            out[i] = shared[(i + 1) % 8];
            mem_fence(flags);
            atomic_work_item_fence(flags, memory_order_acq_rel, memory_scope_device);
        }"""
    launch = Launch(
        text, [np.zeros(8, "i"), Value(struct.pack("I", 1))], (8,), (8,), options=options
    )
    assert simulator.run(launch).arrays[0].tolist() == [6, 9, 12, 15, 18, 21, 0, 3]


DECLARATIONS, *PARTS = Path(__file__).with_name("corners.cl").read_text().split("// == ")
CORNERS = dict(part.split("\n", 1) for part in PARTS)


@pytest.mark.parametrize("options", ["-cl-std=CL1.2", "-cl-std=CL2.0"])
@pytest.mark.parametrize("corner", CORNERS)
def test_a_corner_of_c(simulator, pocl, corner, options):
    text = f"""{DECLARATIONS}
        kernel void k(global long *out, Nested given, local int *scratch) {{
            int i = get_global_id(0);
            long r = 0;
            {CORNERS[corner]}
            out[i] = r;
        }}"""
    given = Value(struct.pack("<bx6h2x4id8x", *range(1, 12), 2.5))
    arguments = [np.zeros(8, "i8"), given, Local(32)]
    got = simulator.run(Launch(text, arguments, (8,), (8,), options=options))
    np.testing.assert_array_equal(got.arrays, pocl.run(Launch(text, arguments, (8,), (8,))).arrays)
