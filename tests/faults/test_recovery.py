"""A device crash or an interrupt fails one cell and costs no state."""

import signal

import pytest

from cells import ENDLESS, FAR, HAZARDS


@pytest.fixture
def _rust_variable_survives(kernel):
    kernel.ok("let squares: Vec<u64> = (0..1000).map(|n| n * n).collect();")
    yield
    cell = kernel.ok("""(
        squares.iter().copied().eq((0..1000).map(|n| n * n)),
        cl::get::<i32>("data")?.read()?.into_iter().eq((0..2000).step_by(2)),
    )""")
    assert cell.result == "(true, true)"


with_rust = pytest.mark.usefixtures("_rust_variable_survives")


@pytest.fixture(autouse=True)
def _definitions(kernel):
    kernel.ok(HAZARDS)


def assert_state_is_whole(kernel):
    kernel.ok("%expect data == iota\n%launch twice(data) global=1000")
    kernel.ok(f"%expect data == {{{', '.join(map(str, range(0, 2000, 2)))}}}")


def interrupt_once_spinning(kernel, code):
    msg_id = kernel.submit(code, stop_on_error=False)
    kernel.wait_for_stdout(msg_id, "started")
    kernel.wait_for_spin()
    kernel.manager.interrupt_kernel()
    return kernel.finish(msg_id)


@pytest.mark.device
def test_a_crash_stops_the_cell(kernel):
    code = f"%launch wild(data, {FAR}) global=1 check=off\n%buffer int data[1]"
    assert kernel.fails(code, "device-crash").help
    assert_state_is_whole(kernel)


@pytest.mark.device
def test_the_checker_explains_a_crash(kernel):
    cell = kernel.run(f"%launch wild(data, {1 << 40}) global=1")
    assert cell.status == "error"
    assert cell.diagnostic("out-of-bounds").line == 9
    assert_state_is_whole(kernel)


@pytest.mark.device
def test_a_launch_before_the_crash_keeps_its_effect(kernel):
    kernel.fails(
        "%buffer int pair[2] = {1, 2}\n%launch twice(pair) global=2\n"
        f"%launch wild(pair, {FAR}) global=1 check=off",
        "device-crash",
    )
    kernel.ok("%expect pair == {2, 4}")


@with_rust
def test_a_crash_in_a_launch_from_rust(kernel):
    cell = kernel.run(
        f'cl::launch("wild").global(1).arg(&cl::get::<i32>("data")?).arg({1 << 40}i64).run()?;'
    )
    assert cell.ename in ("device-crash", "out-of-bounds"), cell
    assert_state_is_whole(kernel)


@pytest.mark.parametrize("option", ["", "check=on", "check=off"])
@pytest.mark.device
def test_an_endless_kernel_can_be_interrupted(kernel, option):
    code = f"%launch announce() global=1\n%launch spin(data) global=1 {option}\n%buffer int data[1]"
    assert interrupt_once_spinning(kernel, code).ename == "interrupted"
    assert_state_is_whole(kernel)


@with_rust
def test_an_endless_kernel_launched_from_rust_can_be_interrupted(kernel):
    code = """cl::launch("announce").global(1).run()?;
        cl::launch("spin").global(1).arg(&cl::get::<i32>("data")?).run()?;"""
    assert interrupt_once_spinning(kernel, code).ename == "interrupted"
    assert_state_is_whole(kernel)


@pytest.mark.device
def test_sigint_interrupts_too(kernel):
    msg_id = kernel.submit(
        "%launch announce() global=1\n%launch spin(data) global=1", stop_on_error=False
    )
    kernel.wait_for_stdout(msg_id, "started")
    kernel.manager.signal_kernel(signal.SIGINT)
    assert kernel.finish(msg_id).ename == "interrupted"
    assert_state_is_whole(kernel)


@with_rust
def test_a_directives_crash_or_interrupt_spares_rust(kernel):
    kernel.fails(f"%launch wild(data, {FAR}) global=1 check=off", "device-crash")
    assert interrupt_once_spinning(kernel, ENDLESS).ename == "interrupted"
    assert_state_is_whole(kernel)
