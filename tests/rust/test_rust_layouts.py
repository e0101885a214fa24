"""A Rust type reaches the device only if each number is where the kernel expects it."""

import pytest

KERNELS = """%%opencl
typedef struct { short k; int id; } R;
typedef struct { float x, y; } Pair;
typedef struct { int count; float mass; } Mixed;
typedef struct { int tag; Pair ends[2]; } Segment;
typedef struct { float3 at; } Point;
kernel void ids(global R *r) { r[get_global_id(0)].id += r[get_global_id(0)].k; }
kernel void one(R r) { printf("%d %d\\n", r.k, r.id); }
kernel void pairs(global Pair *p) {}
kernel void mixed(global Mixed *m) {}
kernel void segment(Segment s) {}
kernel void points(global Point *p) {}
kernel void triples(global float3 *v) { v[get_global_id(0)].z += v[get_global_id(0)].x; }
kernel void quads(global float4 *v) {}
%buffer R made[1] = {{1, 2}}
%buffer float3 padded[3]
"""
LOOSE = "#[derive(Clone, Copy, Debug)]"
C = f"#[repr(C)] {LOOSE}"


@pytest.fixture(scope="module", autouse=True)
def _kernels(kernel):
    kernel.ok(KERNELS)


def launch(name, values):
    return f'cl::launch("{name}").global(1).arg(&cl::buffer("b", &{values})?).run()?;'


@pytest.mark.parametrize(
    "use",
    [
        launch("ids", "[R { k: 1, id: 2 }]"),
        'cl::launch("one").global(1).arg(R { k: 1, id: 2 }).run()?;',
        'cl::get::<R>("made")?.read()?;',
    ],
)
def test_a_reordered_struct_is_refused_and_repr_c_cures_it(kernel, use):
    struct = "struct R { k: i16, id: i32 }"
    refusal = kernel.fails(f"{LOOSE} {struct}\n{use}", "argument-type")
    assert refusal.message == ("`k` is at byte 4 of Rust's `R`, but at byte 0 of the device's `R`")
    assert (refusal.line, "#[repr(C)]" in refusal.help) == (2, True)
    kernel.ok(f"{C} {struct}\n{use}")


def test_a_matching_struct_needs_neither_the_devices_name_nor_its_members(kernel):
    code = f"{C} struct Row {{ step: i16, total: i32 }}\n"
    code += launch("ids", "[Row { step: 3, total: 40 }]")
    assert kernel.ok(code + '\ncl::get::<Row>("b")?.read()?[0].total').result == "43"


@pytest.mark.parametrize(
    ("code", "words"),
    [
        (
            f"{C} struct Yx {{ y: f32, x: f32 }}" + launch("pairs", "[Yx { y: 1., x: 2. }]"),
            "`y` is at byte 0 of Rust's `Yx`, but at byte 4",
        ),
        (
            f"{C} struct M {{ a: f32, b: i32 }}" + launch("mixed", "[M { a: 1., b: 2 }]"),
            "the `int` `count` at byte 0, but Rust's `M` has the `f32` `a` at byte 0",
        ),
        (
            f"""{C} struct End {{ y: f32, x: f32 }} {C} struct S {{ tag: i32, ends: [End; 2] }}
            let s = S {{ tag: 0, ends: [End {{ y: 0., x: 0. }}; 2] }};
            cl::launch("segment").global(1).arg(s).run()?;""",
            "`ends[0].y` is at byte 4 of Rust's `S`, but at byte 8",
        ),
        (launch("ids", "[(1i32, 2i16)]"), "has the `i32` `0` at byte 0"),
        (launch("mixed", "[1f32, 2.]"), "the `int` `count` at byte 0"),
        (launch("triples", "[[1f32, 2., 3.]; 4]"), "byte 12, but the second `float3` at byte 16"),
        (launch("quads", "vec![[0f32; 3]; 8]"), "byte 12, but the second `float4` at byte 16"),
        (launch("points", "[[0f32; 3]; 4]"), "byte 12, but the second `Point` at byte 16"),
        (
            f"{C} struct V(f32, f32, f32);" + launch("triples", "[V(1., 2., 3.); 4]"),
            "12 bytes, but the device's `float3` has 16",
        ),
        ('cl::get::<[f32; 3]>("padded")?;', "cannot be seen as `float[3]`s"),
    ],
)
def test_a_number_in_another_place_or_of_another_kind_is_refused(kernel, code, words):
    assert words in kernel.fails(code, "argument-type").message


def test_rows_of_four_are_float3s(kernel):
    code = launch("triples", "[[1f32, 2., 3., 0.]; 4]")
    assert kernel.ok(code + 'cl::get::<[f32; 4]>("b")?.read()?[0][2]').result == "4.0"


@pytest.mark.parametrize(
    ("ty", "value", "code"),
    [
        ("bool", "true", "argument-type"),
        ("Option<u8>", "None", "argument-type"),
        ("std::cmp::Ordering", "std::cmp::Ordering::Less", "argument-type"),
        ("&'static i32", "&1", "host-pointer"),
    ],
)
def test_a_member_that_is_no_number_is_refused(kernel, ty, value, code):
    cell = f'{C} struct Odd {{ odd: {ty} }}\ncl::buffer("b", &[Odd {{ odd: {value} }}])?;'
    assert "`odd`" in kernel.fails(cell, code).message
