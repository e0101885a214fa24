"""Seeded random kernels, free of races and undefined behaviour, must give PoCL's results."""

import os
import random

import numpy as np
import pytest

from .launches import Launch

GROUPS, ITEMS, KERNELS = 3, 40, 4
FIRST = int(os.environ.get("CLBOOK_TEST_SEED", 0))
COUNT = int(os.environ.get("CLBOOK_TEST_ROUNDS", 12))
HEAD = "typedef struct { uchar c; uint a[4]; ushort2 h; ulong w; } S;\n"
VARIABLES = "uint t[4] = {x, y, 3, 4}, z = 5, *p = &z; uint4 v = (uint4)(x, y, 1, 2);"


class Writer:
    """Every value is unsigned, every index is masked, and every loop has fuel of its own."""

    def __init__(self, seed):
        self.random, self.names, self.helpers, self.is_kernel = random.Random(seed), 0, 0, False
        # PoCL 3.1 crashes on a kernel that has both a barrier and a loop with two ways in.
        self.has_barriers = seed % 3 > 0

    def name(self):
        self.names += 1
        return f"n{self.names}"

    def place(self):
        index = f"{self.random.choice('xyz')} & 3"
        places = ["x", "y", "z", "*p", f"t[{index}]", f"s.a[{index}]", "s.c", "s.w", "s.h.y", "v.z"]
        return self.random.choice(places)

    def value(self, depth=3):
        choice = self.random.choice
        if depth == 0 or self.random.random() < 0.15:
            return choice(
                [f"(uint){self.place()}"] * 3 + [f"{self.random.getrandbits(choice([2, 32]))}u"]
            )
        form = choice(
            [
                *(f"(@ {it} @)" for it in ("+", "-", "*", "^", "&", "|", "<<", ">>")),
                *(f"(uint)(@ {it} @)" for it in ("<", "==", "&&", "||")),
                *(f"(@ {it} (@ | 1))" for it in "/%"),
                *(f"{it}(@, @)" for it in ("min", "rotate", "mul_hi", "add_sat")),
                "(@ & 1 ? @ : @)",
                "(uint)((int)@ >> 3)",
                "(uint)((int)@ < (short)@)",
                "(uint)((float)(@ & 1023) * 0.5f)",
                "shuffle(v, (uint2)(@, @)).y",
            ]
        )
        return self.filled(form, depth - 1)

    def filled(self, form, depth=2):
        first, *rest = form.split("@")
        return first + "".join(self.value(depth) + it for it in rest)

    def block(self, depth, jumps=(), is_uniform=False):
        count = self.random.randint(1, 4)
        return (
            "{\n"
            + "\n".join(self.statement(depth, jumps, is_uniform) for _ in range(count))
            + "\n}"
        )

    def statement(self, depth, jumps, is_uniform):
        """`jumps` are the ways out of here. Where it `is_uniform`, a group goes as one."""
        choice = self.random.choice
        if depth > 0 and self.random.random() < 0.6:
            return (
                self.together(depth) if is_uniform and choice([0, 1]) else self.apart(depth, jumps)
            )
        forms = [f"{self.place()} {choice(['=', '^=', '+=', '-='])} @;" for _ in range(4)]
        forms += [
            "v.wx = v.yz + @;",
            "p = @ & 1 ? &x : t + (@ & 3);",
            "{ S u = s; u.c = @; s = u; }",
        ]
        forms += [f"if (@ % 3 == 0) {it};" for it in jumps]
        if self.helpers:
            forms.append(f"s = f{self.random.randrange(self.helpers)}(s, @, @, &{choice('xy')});")
        if self.is_kernel:
            forms += [
                f"atomic_{it}(totals + {n}, @);" for n, it in enumerate(["add", "max", "xor"])
            ]
            forms.append("atomic_add(&count, @);" if self.has_barriers else "out[15] += @;")
        return self.filled(choice(forms))

    def apart(self, depth, jumps):
        name, test = self.name(), self.filled("(@ >> 2 & 1)")
        in_loop = (*jumps, "break", "continue")

        def inner(jumps=jumps):
            return self.block(depth - 1, jumps)

        forms = [
            lambda: f"if {test} {inner()} else {inner()}",
            lambda: (
                f"for (uint {name} = {self.value()} % 5; {name} > 0; {name}--) {inner(in_loop)}"
            ),
            lambda: f"{{ int {name} = 0; do {inner(in_loop)} while (++{name} < 4 && {test}); }}",
            lambda: (
                f"switch ({self.value()} % 5) {{ case 0: {inner((*jumps, 'break'))} "
                f"case 3: {inner()} break; default: {inner()} case 1: y++; }}"
            ),
            lambda: f"{inner((*jumps, f'goto {name}'))} {name}: ;",
            # A loop with two ways in.
            lambda: (
                f"{{ int {name} = 0; if {test} goto b{name}; a{name}: {inner()} "
                f"b{name}: {inner()} if (++{name} < 3 && (x & 2)) goto a{name}; }}"
            ),
        ]
        return self.random.choice(forms[:-1] if self.has_barriers else forms)()

    def together(self, depth):
        if not self.has_barriers:
            return self.apart(depth, ())
        name, barrier = self.name(), "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);"
        memory = self.random.choice(["shared", f"(all + group * {ITEMS})"])
        exchange = f"{memory}[me] = @; {barrier} x += {memory}[@ % {ITEMS}] + count; {barrier}"
        exchange = self.filled(f"{barrier} {exchange}")
        if self.random.random() < 0.5:
            return exchange
        body = self.block(depth - 1, (), True)
        return f"for (uint {name} = 0; {name} <= group; {name}++) {{ {body} {exchange} }}"

    def program(self):
        text = HEAD
        for number in range(3):
            body = self.block(2, ("return s",))
            text += f"""S f{number}(S s, uint x, uint y, uint *back) {{
                {VARIABLES} {body} *back ^= x + y + z + v.x; return s; }}\n"""
            self.helpers += 1
        self.is_kernel = True
        for number in range(KERNELS):
            text += f"""
            kernel void k{number}(global uint *out, global uint *totals, global uint *all) {{
                local uint shared[{ITEMS}], count;
                uint me = get_local_id(0), group = get_group_id(0);
                out += 16 * get_global_id(0);
                uint x = out[0], y = out[1]; {VARIABLES}
                S s = {{x, {{y, 1, 2, 3}}, (ushort2)(7, 8), 9}};
                {"if (me == 0) count = 0; barrier(CLK_LOCAL_MEM_FENCE);" * self.has_barriers}
                {self.block(3, (), True)} {self.together(2)} {self.block(2, ("return",))}
                vstore8((uint8)(x, y, z, s.c + s.h.y, v), 0, out);
                vstore4(vload4(0, t) + 3 * vload4(0, s.a), 2, out);
                vstore2(as_uint2(s.w), 6, out);
            }}\n"""
        return text


@pytest.mark.parametrize("seed", range(FIRST, FIRST + COUNT))
def test_a_random_program(simulator, pocl, seed):
    text, size = Writer(seed).program(), GROUPS * ITEMS
    out = np.random.default_rng(seed).integers(0, 2**32, (size, 16), "u4")
    for number in range(KERNELS):
        arguments = [out, np.zeros(3, "u4"), np.zeros(size, "u4")]
        launch = Launch(text, arguments, (size,), (ITEMS,), kernel=f"k{number}")
        for ours, theirs in zip(simulator.run(launch).arrays, pocl.run(launch).arrays, strict=True):
            np.testing.assert_array_equal(ours, theirs, launch.kernel)
