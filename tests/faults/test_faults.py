"""A hostile machine, a poor client or an absurd cell costs one cell, and none of the state."""

import os
import resource
from pathlib import Path

import pytest
import zmq

from cells import ENDLESS, HAZARDS, HELLO, HELLO_LINES
from client import Kernel, has_ended, wait_until

FLOOD = r"""%%opencl
kernel void flood() { printf("%d\n", (int)get_global_id(0)); }
"""
# The kernel's processes get a file system of their own, which the test reaches through /proc.
SMALL_FOLDER = 'mount -t tmpfs -o size=256m tmpfs "$0" && exec "$@"'


def assert_state_is_whole(kernel):
    kernel.ok("%expect data == iota\n%buffer int pair[2] = {1, 2}\n%launch twice(pair) global=2")
    kernel.ok("%expect pair == {2, 4}")


@pytest.fixture(scope="module", autouse=True)
def _definitions(kernel):
    kernel.ok(HAZARDS)
    kernel.ok(FLOOD)


def test_two_million_lines_are_shown_or_counted(kernel):
    cell = kernel.ok("%launch flood() global=2000000")
    assert len(cell.stdout) <= 2_500_000
    assert len(cell.messages) < 1000
    lines = cell.stdout.split("\n")[:-1]
    assert len(set(map(int, lines))) == len(lines) > 1000
    if "printf-truncated" not in cell.codes:
        left_out = int(cell.diagnostic("output-limit").message.split()[0].replace(",", ""))
        assert len(lines) + left_out == 2_000_000
    assert_state_is_whole(kernel)
    assert kernel.unread() == []


def test_an_interrupt_ends_a_build_that_never_would(kernel, tmp_path):
    os.mkfifo(tmp_path / "never.h")
    code = f'%%opencl\n#include "{tmp_path}/never.h"\nkernel void other() {{}}'
    msg_id = kernel.submit(code, stop_on_error=False)
    # This returns once the compiler has opened the header, for whose text it then waits.
    with (tmp_path / "never.h").open("w"):
        kernel.manager.interrupt_kernel()
        assert kernel.finish(msg_id).ename == "interrupted"
    assert_state_is_whole(kernel)


@pytest.mark.parametrize("variable", ["TMPDIR", "XDG_CACHE_HOME"])
def test_a_full_folder_is_named_and_work_goes_on_once_there_is_room(new_kernel, tmp_path, variable):
    wrapper = ["unshare", "--map-root-user", "--mount", "sh", "-c", SMALL_FOLDER, str(tmp_path)]
    kernel = new_kernel(env={variable: str(tmp_path)}, wrapper=wrapper)
    kernel.ok(HAZARDS)
    filler = Path(f"/proc/{kernel.processes()[0].pid}/root{tmp_path}/filler")
    with pytest.raises(OSError, match="No space"), filler.open("wb", buffering=0) as file:  # noqa: PT012
        while True:
            file.write(bytes(1 << 20))
    needy = ["6 * 7"] if variable == "TMPDIR" else [HELLO, "%launch announce() global=1"]
    for code in needy:
        assert str(tmp_path) in kernel.run(code).traceback
    if variable == "TMPDIR":
        assert sorted(kernel.ok(HELLO).stdout.splitlines()) == HELLO_LINES
    kernel.ok("%expect data == iota")
    filler.unlink()
    for code in needy:
        kernel.ok(code)
    assert_state_is_whole(kernel)


def test_a_client_that_stops_reading_holds_nobody_up(kernel):
    with kernel.connect("iopub", zmq.SUB) as listener, kernel.connect("shell") as asker:
        listener.subscribe(b"")
        wait_until(lambda: kernel.ok("%who") and listener.poll(10), "the subscription")
        # Far more than the system's and the library's buffers hold for it.
        for _ in range(12):
            assert len(kernel.ok("%launch flood() global=300000").stdout) > 1_000_000
        for _ in range(2000):
            kernel.client.session.send(asker, "kernel_info_request", {})
        assert_state_is_whole(kernel)


def test_a_client_that_reconnects_finds_its_cell_running_and_its_state(new_kernel):
    old = new_kernel()
    old.ok(HAZARDS)
    msg_id = old.submit(ENDLESS, stop_on_error=False)
    old.wait_for_stdout(msg_id, "started")
    old.client.stop_channels()
    # JupyterLab keeps its session, and so its sockets' identity, across a lost connection.
    client = old.manager.blocking_client()
    client.start_channels()
    try:
        new = Kernel(old.manager, client, old.cwd)

        def hears_the_kernel():
            client.control_channel.send(client.session.msg("kernel_info_request"))
            return client.iopub_channel.socket.poll(10)

        wait_until(hears_the_kernel, "the subscription")
        old.manager.interrupt_kernel()
        error = new.wait_for(msg_id, lambda message: message["msg_type"] == "error")
        assert error["content"]["ename"] == "interrupted"
        assert_state_is_whole(new)
    finally:
        client.stop_channels()


def test_a_killed_kernel_leaves_no_process_or_temporary_file(new_kernel, tmp_path):
    kernel = new_kernel(env={"TMPDIR": str(tmp_path)})
    kernel.ok(HAZARDS)
    msg_id = kernel.submit('println!("started");\nwhile std::hint::black_box(true) {}')
    kernel.wait_for_stdout(msg_id, "started")
    root, *others = kernel.processes()
    assert any(path.is_file() for path in tmp_path.rglob("*"))
    root.kill()
    wait_until(lambda: all(map(has_ended, others)), "every process to end")
    assert list(tmp_path.iterdir()) == []


def test_a_killed_workers_temporary_files_go_with_it(new_kernel, tmp_path):
    kernel = new_kernel(env={"TMPDIR": str(tmp_path)})
    kernel.ok(HELLO)
    workers = kernel.workers()
    assert len(workers) == 2
    for worker in workers:
        Path(worker.environ()["TMPDIR"], "half-built").touch()
        worker.kill()
    wait_until(lambda: all(map(has_ended, workers)), "the workers to die")
    assert sorted(kernel.ok(HELLO).stdout.splitlines()) == HELLO_LINES
    assert list(tmp_path.rglob("half-built")) == []


BRACES = "{" * 100_000 + "}" * 100_000
DOUBLINGS = "".join(f"#define M{n + 1} M{n} M{n}\n" for n in range(60))
ABSURD = {
    "buffer": "%buffer float data[999999999999999]",
    "buffer that overflows": "%buffer float16 data[4294967296][4294967296] = iota",
    "buffer of endless digits": f"%buffer int data[{'9' * 100_000}]",
    "buffer within the limit but not the memory": "%buffer int data[500000000] = fill(1)",
    "local memory": "%%opencl\nkernel void k(local int *a) {}\n"
    "%launch k(local(999999999999)) global=1",
    "launch": "%launch twice(data) global=4294967296x4294967296x4294967296",
    "braces in values": f"%buffer int data[1] = {BRACES}",
    "braces in a kernel": f"%%opencl\nkernel void other() {BRACES}",
    "braces in a header": f"%%opencl --header deep.h\nvoid f() {BRACES}",
    "braces in Rust": BRACES,
    "braces in SYCL": f"%%sycl\nint main() {BRACES}",
    "macros": f"%%opencl\n{DOUBLINGS}kernel void other() {{ M60 }}",
    "quoting macros": "%%opencl\n#define S(x) #x\n#define T(x) S(x)\n"
    + "T(" * 40
    + '""'
    + ")" * 40,
    "element": "%%opencl\ntypedef char Big[1000000000];\n%buffer Big data[1] = iota",
    "enormous program": "%%opencl\n" + "// padding\n" * 5_000_000,
    "enormous list": "%buffer int data[1] = {" + "1," * 25_000_000 + "}",
    "enormous Rust cell": "let a = 1;\n" * 5_000_000,
}


@pytest.fixture(scope="module")
def capped(kernel):
    """The module's kernel, whose own process may from now on take 1 GB more at most."""
    process = kernel.processes()[0]
    before = process.rlimit(resource.RLIMIT_AS)
    process.rlimit(resource.RLIMIT_AS, (process.memory_info().vms + 10**9, before[1]))
    yield kernel
    process.rlimit(resource.RLIMIT_AS, before)


@pytest.mark.parametrize("what", ABSURD)
def test_an_absurd_cell_is_refused_within_a_cap_on_memory(capped, what):
    cell = capped.run(ABSURD[what])
    assert cell.ename in ("limit-exceeded", "directive-syntax", "work-size"), cell
    assert len(cell.traceback) < 2000
    assert_state_is_whole(capped)


def test_a_value_nested_by_designators_is_refused(kernel):
    kernel.fails(
        "%buffer int a[300000] = " + ("{" + "[0]" * 250 + "=") * 200 + "1" + "}" * 200, "bad-value"
    )


def test_a_trace_of_huge_copies_is_refused_within_a_cap_on_memory(capped):
    code = """%%opencl
typedef struct { uchar d[65536]; } Block;
kernel void copy(global Block *a) { a[0].d[1] = 1; for (int j = 0; j < 10000; j++) a[1] = a[0]; }
%buffer Block blocks[2]
%trace copy(blocks) global=1"""
    capped.fails(code, "limit-exceeded")
    assert_state_is_whole(capped)
