"""Rust cells, and the `cl` library that they share with the directives."""

import pytest

from cells import HAZARDS, HELLO, HELLO_LINES


def test_variables_and_items_persist(kernel):
    kernel.ok("let mut total = 40;\nfn plus_two(n: i32) -> i32 { n + 2 }")
    kernel.ok("total = plus_two(total);")
    assert kernel.ok("total").result == "42"


def test_streams_arrive_without_a_final_newline(kernel):
    cell = kernel.ok('println!("one"); print!("two"); eprint!("three");')
    assert (cell.stdout, cell.stderr) == ("one\ntwo", "three")


def test_output_that_is_not_utf8_does_no_harm(kernel):
    cell = kernel.ok(r'std::io::Write::write_all(&mut std::io::stdout(), b"a\xffb\n")?;')
    assert cell.stdout == "a\ufffdb\n"


def test_rich_display(kernel):
    cell = kernel.ok(r"""struct Bold;
impl Bold {
    fn evcxr_display(&self) {
        println!("EVCXR_BEGIN_CONTENT text/html\n<b>bold</b>\nEVCXR_END_CONTENT");
    }
}
Bold""")
    [bundle] = cell.displays + [c["data"] for c in cell.contents("execute_result")]
    assert bundle["text/html"].strip() == "<b>bold</b>"
    assert "text/plain" in bundle
    assert cell.stdout == ""


def test_dep_adds_a_crate(kernel, tmp_path):
    (tmp_path / "src").mkdir()
    (tmp_path / "src" / "lib.rs").write_text("pub fn answer() -> u8 { 42 }")
    (tmp_path / "Cargo.toml").write_text('[package]\nname = "oracle"\nversion = "0.1.0"\n')
    assert kernel.ok(f':dep oracle = {{ path = "{tmp_path}" }}\noracle::answer()').result == "42"


def test_a_compile_error_points_at_the_cells_line(kernel):
    cell = kernel.run('let fine = "é😀";\n\nlet wrong: i32 = "text";')
    assert cell.ename == "compile-error"
    error = cell.diagnostic("compile-error")
    assert error.line == 3
    assert "mismatched types" in error.message
    assert 'let wrong: i32 = "text";' in cell.traceback


@pytest.mark.parametrize(
    ("code", "ename", "cause"),
    [
        ('panic!("out of cheese");', "rust-panic", "out of cheese"),
        ('"x".parse::<i32>()?;', "rust-error", "invalid digit"),
    ],
)
def test_a_panic_or_an_early_return_fails_the_cell_and_keeps_variables(kernel, code, ename, cause):
    kernel.ok('let kept = String::from("safe");')
    cell = kernel.run(f'println!("before");\n{code}\nprintln!("after");')
    assert (cell.ename, cell.stdout, cell.stderr) == (ename, "before\n", "")
    assert cause in cell.diagnostic(ename).message
    assert kernel.ok("kept.len()").result == "4"


def test_input_comes_from_the_front_end(kernel):
    msg_id = kernel.submit('cl::input("Name? ")?', allow_stdin=True)
    question = kernel.receive(kernel.client.get_stdin_msg)
    assert question["content"] == {"prompt": "Name? ", "password": False}
    kernel.client.input("Zoë")
    assert kernel.finish(msg_id).result == '"Zoë"'


def test_input_fails_when_the_front_end_takes_none(kernel):
    assert kernel.run('cl::input("Name? ")?', allow_stdin=False).status == "error"


def test_a_launch_prints_in_order_with_the_cell(kernel):
    kernel.ok(HELLO)
    cell = kernel.ok('println!("first"); cl::launch("hello").global(4).run()?; println!("last");')
    first, *device, last = cell.stdout.splitlines()
    assert (first, sorted(device), last) == ("first", HELLO_LINES, "last")


def test_buffers_are_shared_both_ways(kernel):
    kernel.ok('let shared = cl::buffer("shared", &[1i32, 2, 3])?;\nshared.write(&[4, 5, 6])?;')
    kernel.ok("%expect shared == {4, 5, 6}\n%buffer int shared[2] = {7, 8}")
    assert kernel.ok("shared.read()?").result == "[7, 8]"


def test_two_dimensions_numbers_and_local_memory(kernel):
    kernel.ok("""%%opencl
kernel void grid(global int *cells, int base, local int *tile) {
    int i = get_global_id(1) * get_global_size(0) + get_global_id(0);
    tile[i] = base + i;
    cells[i] = tile[i];
}
%buffer int cells[2][3]
""")
    kernel.ok("""cl::launch("grid").global([3, 2])
        .arg(&cl::get::<i32>("cells")?).arg(10).arg(cl::local(6)).run()?;""")
    kernel.ok("%expect cells == {{10, 11, 12}, {13, 14, 15}}")


def test_repr_c_structs_pass_only_when_their_size_is_the_devices(kernel):
    kernel.ok("""%%opencl
typedef struct { int id; float mass; } Body;
typedef struct { float3 position; } Point;
kernel void merge(global Body *bodies, Body extra) { bodies[get_global_id(0)].mass += extra.mass; }
kernel void place(Point point) {}
""")
    cell = kernel.ok("""#[repr(C)]
#[derive(Clone, Copy, Debug)]
struct Body { id: i32, mass: f32 }
let bodies = cl::buffer("bodies", &[Body { id: 1, mass: 2.0 }])?;
cl::launch("merge").global(1).arg(&bodies).arg(Body { id: 0, mass: 0.5 }).run()?;
bodies.read()?""")
    assert cell.result == "[Body { id: 1, mass: 2.5 }]"

    refusal = kernel.fails(
        """#[repr(C)]
#[derive(Clone, Copy)]
struct Point { position: [f32; 3] }
cl::launch("place").global(1).arg(Point { position: [0.0; 3] }).run()?;""",
        "argument-type",
    )
    assert "12" in refusal.message
    assert "16" in refusal.message


def test_a_misspelt_buffer_gets_the_nearest(kernel):
    kernel.ok("%buffer int totals[2]")
    assert "totals" in kernel.fails('cl::get::<i32>("totlas")?;', "unknown-name").help


def test_a_launch_from_rust_is_checked(kernel):
    kernel.ok("%%opencl\nkernel void past(global int *p) {\n    p[get_global_id(0)] = 1;\n}")
    code = 'cl::launch("past").global(5).arg(&cl::buffer("four", &[0i32; 4])?).run()?;'
    assert kernel.fails(code, "out-of-bounds").line == 3


OWN_LAUNCH = r"""{
    use opencl3::{command_queue::CommandQueue, context::Context, device, kernel, program::Program};
    let id = device::get_all_devices(device::CL_DEVICE_TYPE_ALL)?[0];
    let context = Context::from_device(&device::Device::new(id))?;
    let queue = CommandQueue::create_default(&context, 0)?;
    let source = r#"kernel void raw() { printf("raw, no newline"); }"#;
    let program = Program::create_and_build_from_source(&context, source, "").unwrap();
    let raw = kernel::Kernel::create(&program, "raw")?;
    unsafe { kernel::ExecuteKernel::new(&raw).set_global_work_size(1).enqueue_nd_range(&queue)? };
    queue.finish()?;
}"""


def test_opencl3_needs_no_dep_and_its_printf_is_captured(kernel):
    assert kernel.ok(OWN_LAUNCH).stdout == "raw, no newline"


def test_opencl3_needs_no_registry_and_outlives_a_damaged_cache(new_kernel, tmp_path):
    (tmp_path / "cargo").mkdir()
    offline = {
        "CARGO_HOME": str(tmp_path / "cargo"),
        "CARGO_NET_OFFLINE": "true",
        "XDG_CACHE_HOME": str(tmp_path),
    }
    assert new_kernel(env=offline).ok(OWN_LAUNCH).stdout == "raw, no newline"
    (archive,) = tmp_path.glob("clbook/rust/*/compiled.tar")
    archive.write_bytes(archive.read_bytes()[: archive.stat().st_size // 2])
    assert new_kernel(env=offline).ok(OWN_LAUNCH).stdout == "raw, no newline"


def test_an_endless_rust_loop_can_be_interrupted(kernel):
    kernel.ok("%buffer int survivor[3] = iota")
    kernel.ok(":clear")
    kernel.ok("let doomed = 1;")
    msg_id = kernel.submit(
        'println!("started");\nwhile std::hint::black_box(true) {}', stop_on_error=False
    )
    kernel.wait_for_stdout(msg_id, "started")
    kernel.manager.interrupt_kernel()
    assert "`doomed`" in kernel.finish(msg_id).diagnostic("interrupted").message
    assert kernel.ok('cl::get::<i32>("survivor")?.read()?').result == "[0, 1, 2]"


@pytest.mark.parametrize(
    "crash", ["std::process::abort();", "unsafe { *std::hint::black_box(8 as *mut u8) = 1 };"]
)
def test_a_rust_crash_keeps_kernels_and_buffers_and_names_the_lost_variables(kernel, crash):
    kernel.ok(HAZARDS)
    kernel.ok('let (first, second) = (1, String::from("two"));')
    assert "`first` and `second`" in kernel.fails(crash, "rust-crash").message
    kernel.ok("%launch twice(data) global=1000")
    assert kernel.ok('cl::get::<i32>("data")?.read()?[999]').result == "1998"
    assert "first" not in kernel.ok("%who").text


def test_an_enormous_value_is_cut_short(kernel):
    cell = kernel.ok("vec![7u8; 2_000_000]")
    assert (len(cell.result), cell.codes) == (2_500_001, ["output-limit"])


def test_the_launches_of_a_loop_share_the_checkers_budget_and_one_note(kernel):
    kernel.ok("""%%opencl
kernel void churn(global uint *a) {
    uint x = 1;
    for (int s = 0; s < 2000; s++) x = x * 3 + 1;
    a[get_global_id(0)] += x & 1;
}
%buffer uint counts[4096]""")
    loop = """let counts = cl::get::<u32>("counts")?;
for _ in 0..ROUNDS { cl::launch("churn").global(4096).arg(&counts).run()?; }"""
    assert kernel.ok(loop.replace("ROUNDS", "2")).diagnostics == []
    assert kernel.ok(loop.replace("ROUNDS", "200")).codes == ["not-checked"]
    kernel.ok("%expect counts == fill(202)")


def test_a_buffer_takes_a_shape_and_keeps_it(kernel):
    cell = kernel.ok("""let flat: Vec<i32> = (0..24).collect();
let block = cl::buffer("block", &flat)?.shaped([2, 3, 4])?;
block.write(&flat.iter().map(|n| 2 * n).collect::<Vec<_>>())?;
let nested = cl::buffer("nested", &[[[1u8; 5]; 6]; 2])?;
let pixels = cl::buffer("pixels", &[[0u8; 4]; 6])?.shaped((2, 3))?;
(block.shape()?, nested.shape()?, pixels.shape()?)""")
    assert cell.result == "([2, 3, 4], [2, 6, 5], [2, 3])"
    kernel.ok("%expect block == 2 * (12 * layer + 4 * row + col)\n%show pixels as image")
    assert "product is 24" in kernel.fails("block.shaped([5, 5])?;", "bad-value").help
    cell = kernel.ok("""for sides in [[0, 24], [-4, -6], [1 << 62, 4i64]] {
    assert!(block.shaped(sides).is_err());
}
assert!(block.shaped([1, 2, 3, 4]).is_err());
(block.shape()?, block.shaped([6, 4])?.shape()?)""")
    assert cell.result == "([2, 3, 4], [6, 4])"


def test_show_displays_what_the_directive_does(kernel):
    cell = kernel.ok("""let m = cl::buffer("m", &[1i32, 2, 3, 4, 5, 6])?.shaped([2, 3])?;
let v = cl::buffer("v", &[0u8, 1, 2, 3, 4, 5, 6, 7])?.shaped([2, 2, 2])?;
cl::show(&m)?;
cl::show(format!("m[:][{}:] as heatmap max=9", 1))?;
cl::show("v as animation")?;""")
    directives = kernel.ok("%show m\n%show m[:][1:] as heatmap max=9\n%show v as animation")
    assert len(cell.displays) == 3
    assert cell.displays == directives.displays


def test_the_shows_of_a_line_make_one_animation(kernel):
    cell = kernel.ok("""let film = cl::buffer("film", &[0i32; 4])?.shaped([2, 2])?;
for frame in 0..3 {
    film.write(&[frame, frame + 1, frame + 2, frame + 3])?;
    cl::show("film as animation")?;
}""")
    loop = "%for frame in 0..3\n%buffer int film[2][2] = frame + i\n%show film as animation\n%end"
    assert len(cell.displays) == 1
    assert cell.displays == kernel.ok(loop).displays


def test_a_fault_in_a_show_is_told_at_its_call(kernel):
    kernel.ok("%buffer int marks[2]")
    error = kernel.fails(
        r"""for text in ["", "// marks", "marks\n%reset -f", "marks[", "marks[2]"] {
    assert!(cl::show(text).is_err());
}
cl::show("marks as heatmpa")?;""",
        "unknown-name",
    )
    assert error.line == 4
    assert "`heatmap`" in error.help


def test_macros_null_and_time(kernel):
    kernel.ok("""%%opencl
#define STEP 1
#define T int
kernel void bump(global float *sums, global int *spare) {
    sums[0] += spare ? 100 : (T)3 / STEP;
}""")
    cell = kernel.ok("""let sums = cl::buffer("sums", &[0.0f32])?;
let bump = cl::launch("bump").global(1).arg(&sums).arg(cl::NULL);
bump.clone().run()?;
bump.clone().define("STEP", 7).define("STEP", 2.0f32).run()?;
bump.clone().define("STEP", "(1 - 2)").define("T", "char").run()?;
let time: std::time::Duration = bump.clone().define("STEP", 3).time()?;
assert!(!time.is_zero());
for (name, body) in [("STEP -w", "1"), ("STEP", "1\\n#error"), ("T", "long int"), ("STPE", "1")] {
    assert!(bump.clone().define(name, body).time().is_err());
}
sums.read()?""")
    assert cell.result == "[1.5]"
