"""Launches that a Rust cell makes straight on the driver, which the layer shows to the checker."""

import pytest

SETUP = r"""use opencl3::{command_queue::CommandQueue, context::Context, program::Program};
use opencl3::{device::*, kernel::*, memory::*, types::CL_BLOCKING};
use std::ptr::null_mut;
let source = "
    kernel void add(global int *a, int n) {
        int i = get_global_id(0);
        if (i <= n) a[i] += N;
    }
    kernel void flip(global int *a, local int *t) {
        int i = get_local_id(0);
        t[i] = a[i];
        if (i > 99) printf(\"never\\n\");
        a[i] = t[3 - i];
    }";
let device = Device::new(get_all_devices(CL_DEVICE_TYPE_CPU)?[0]);
let context = Context::from_device(&device)?;
let queue = CommandQueue::create_default(&context, 0)?;
let program = Program::create_and_build_from_source(&context, source, "-D N=5")?;
let add = Kernel::create(&program, "add")?;
let flip = Kernel::create(&program, "flip")?;"""
FILL = "queue.enqueue_fill_buffer(&mut buffer, &[1], 0, 16, &[])?;"


def launch(call, fill=FILL):
    return f"""unsafe {{
let mut buffer = Buffer::<i32>::create(&context, CL_MEM_READ_WRITE, 4, null_mut())?; {fill}
ExecuteKernel::new({call}.enqueue_nd_range(&queue)?;
let mut numbers = [0; 4];
queue.enqueue_read_buffer(&buffer, CL_BLOCKING, 0, &mut numbers, &[])?;
println!("{{numbers:?}}");
}}"""


def add(n, items):
    return f"&add).set_arg(&buffer).set_arg(&{n}i32).set_global_work_size({items})"


@pytest.fixture(scope="module", autouse=True)
def host_api(kernel):
    kernel.ok(SETUP)


def test_a_right_launch_is_quiet(kernel):
    cell = kernel.ok(launch(add(3, 8)))
    assert (cell.stdout, cell.diagnostics) == ("[6, 6, 6, 6]\n", [])


def test_a_buffer_that_was_never_written_is_found_at_the_kernels_line(kernel):
    found = kernel.fails(launch(add(3, 4), fill=""), "uninitialized-read")
    assert (found.line, "`enqueue_fill_buffer`" in found.help) == (7, True)


def test_a_bad_index_gets_the_cure_of_an_opencl_cell(kernel):
    found = kernel.fails(launch(add(4, 8)), "out-of-bounds")
    assert (found.line, found.message) == (7, "work-item 4 wrote a[4]; a has 4 elements")
    assert "`i < n`" in found.help


def test_a_race_is_placed_though_the_string_has_escapes(kernel):
    call = "&flip).set_arg(&buffer).set_arg_local_buffer(16).set_global_work_size(4)"
    found = kernel.fails(launch(f"{call}.set_local_work_size(4)"), "data-race")
    assert (found.line, found.related_lines) == (11, [13])


def test_a_size_that_the_driver_refuses_is_explained_in_opencl3s_words(kernel):
    cell = kernel.run(launch(f"{add(3, 6)}.set_local_work_size(4)"))
    assert (cell.ename, "not-checked" in cell.codes) == ("rust-error", False)
    assert "`.set_global_work_size(8)" in cell.diagnostic("work-size").help


def test_a_text_that_is_put_together_has_lines_of_its_own(kernel):
    build = """let text = format!("kernel void k(global int *a) {{\\na[{}] = 1;\\n}}", 2 + 2);
let built = Program::create_and_build_from_source(&context, &text, "")?;
let k = Kernel::create(&built, "k")?;"""
    cell = kernel.run(launch("&k).set_arg(&buffer).set_global_work_size(1)", fill=build))
    assert cell.diagnostic("out-of-bounds").line == 2
    assert "the program's text" in cell.traceback


def test_a_host_address_is_warned_of_and_the_launch_still_runs(kernel):
    build = """let text = "typedef struct { global int *p; } Ref;
kernel void k(global int *a, global Ref *r) { a[0] = r->p[1]; }";
let k = Kernel::create(&Program::create_and_build_from_source(&context, text, "")?, "k")?;
let values = vec![7i32, 8];
let mut address = values.as_ptr() as u64;
let held = Buffer::<u64>::create(&context, CL_MEM_COPY_HOST_PTR, 1, (&raw mut address).cast())?;"""
    call = "&k).set_arg(&buffer).set_arg(&held).set_global_work_size(1)"
    cell = kernel.ok(launch(call, fill=FILL + build))
    assert [(it.severity, it.code, it.line) for it in cell.diagnostics] == [
        ("warning", "host-pointer", 3)
    ]
    assert cell.stdout == "[8, 1, 1, 1]\n"


def test_launches_are_still_checked_after_a_reset(kernel):
    kernel.ok("%reset")
    kernel.ok(SETUP)
    kernel.fails(launch(add(4, 8)), "out-of-bounds")
