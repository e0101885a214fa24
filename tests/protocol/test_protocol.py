"""The Jupyter messaging protocol, over real sockets."""

import json
import re
import subprocess
import sys

import psutil
import pytest
import zmq
from jupyter_client.session import Session

from cells import ENDLESS, HAZARDS, HELLO, HELLO_LINES
from client import BINARY, TIMEOUT, has_ended, is_status, wait_until


def heartbeat(kernel, payload):
    with kernel.connect("hb", zmq.REQ) as socket:
        socket.send(payload)
        return socket.recv()


def start_endless_cell(kernel, **options):
    kernel.ok(HAZARDS)
    msg_id = kernel.submit(ENDLESS, **options)
    kernel.wait_for_stdout(msg_id, "started")
    return msg_id


@pytest.mark.parametrize("transport", ["tcp", "ipc"])
def test_a_kernel_serves_restarts_and_shuts_down(new_kernel, transport):
    kernel = new_kernel(transport=transport)
    assert sorted(kernel.ok(HELLO).stdout.splitlines()) == HELLO_LINES
    assert heartbeat(kernel, b"\x00any bytes\xff") == b"\x00any bytes\xff"

    kernel.manager.restart_kernel()
    kernel.client.wait_for_ready(timeout=TIMEOUT)
    cell = kernel.run("%launch hello() global=4")
    assert cell.ename == "unknown-name"
    assert cell.reply["content"]["execution_count"] == 1

    process = kernel.manager.provisioner.process
    reply = kernel.request("control", "shutdown_request", {"restart": False})
    assert reply == {"status": "ok", "restart": False}
    assert process.wait(TIMEOUT) == 0


@pytest.mark.parametrize("channel", ["shell", "control"])
def test_kernel_info(kernel, channel):
    info = kernel.request(channel, "kernel_info_request", {})
    assert (info["status"], info["implementation"]) == ("ok", "clbook")
    assert info["protocol_version"].startswith("5.")
    assert info["language_info"]["name"]


def test_a_cell_runs_between_busy_and_idle(kernel):
    cell = kernel.ok(HELLO)
    first, second, *_, last = (m["content"] for m in cell.messages)
    assert first == {"execution_state": "busy"}
    assert second == {"code": HELLO, "execution_count": cell.reply["content"]["execution_count"]}
    assert last == {"execution_state": "idle"}


@pytest.mark.parametrize("code", ["", " \n\t\n"])
def test_an_empty_cell_is_ok_and_shows_nothing(kernel, code):
    assert [m["msg_type"] for m in kernel.ok(code).messages] == [
        "status",
        "execute_input",
        "status",
    ]


def test_only_stored_cells_are_counted(kernel):
    def count(code, **options):
        return kernel.run(code, **options).reply["content"]["execution_count"]

    first = count("%who")
    assert count("%who", silent=True) == first
    assert count("%who", store_history=False) == first
    assert count("%show nothing") == first + 1


def test_a_silent_cell_runs_but_publishes_only_its_status(kernel):
    cell = kernel.ok(HELLO + "%buffer int quiet[1] = {7}\n%show quiet", silent=True)
    assert [m["msg_type"] for m in cell.messages] == ["status", "status"]
    kernel.ok("%expect quiet == {7}")


def test_an_error_is_shown_once(kernel):
    cell = kernel.run("%show nothing")
    [error] = cell.contents("error")
    assert error["ename"] == cell.ename == "unknown-name"
    assert (cell.stderr, cell.displays) == ("", [])


@pytest.mark.parametrize(("stop", "status", "value"), [(True, "aborted", 1), (False, "ok", 2)])
def test_stop_on_error_decides_the_fate_of_the_queue(kernel, stop, status, value):
    kernel.ok("%buffer int queued[1] = {1}")
    # It is slow to fail, so that the others are queued by then.
    failing = kernel.submit(
        "%for t in 0..99999\n%let n = t\n%end\n%show nothing", stop_on_error=stop
    )
    waiting = [kernel.submit("%buffer int queued[1] = {2}") for _ in range(3)]
    assert kernel.finish(failing).status == "error"
    assert [kernel.finish(msg_id).status for msg_id in waiting] == [status] * 3
    kernel.ok(f"%expect queued == {{{value}}}")


def test_control_and_heartbeat_answer_while_a_cell_runs(kernel):
    msg_id = start_endless_cell(kernel)
    assert heartbeat(kernel, b"ping") == b"ping"
    assert kernel.request("control", "kernel_info_request", {})["status"] == "ok"
    assert kernel.request("control", "interrupt_request", {})["status"] == "ok"
    assert kernel.finish(msg_id).ename == "interrupted"


def test_an_interrupt_while_idle_spares_the_next_cell(kernel):
    assert kernel.request("control", "interrupt_request", {})["status"] == "ok"
    assert sorted(kernel.ok(HELLO).stdout.splitlines()) == HELLO_LINES


@pytest.mark.parametrize(
    ("code", "status"),
    [
        (HELLO, "complete"),
        ("%who", "complete"),
        ("let x = 1;", "complete"),
        ("%%opencl\nkernel void k() {", "incomplete"),
        ("fn f() {", "incomplete"),
    ],
)
def test_is_complete(kernel, code, status):
    assert kernel.request("shell", "is_complete_request", {"code": code})["status"] == status


def test_history_holds_the_stored_cells(kernel):
    kernel.ok("%buffer int first[1]")
    kernel.ok("%buffer int unstored[1]", store_history=False)
    kernel.ok("%buffer int second[1]")
    reply = kernel.request("shell", "history_request", {"hist_access_type": "tail", "n": 2})
    assert [row[2] for row in reply["history"]] == ["%buffer int first[1]", "%buffer int second[1]"]


def test_comm_info(kernel):
    assert kernel.request("shell", "comm_info_request", {}) == {"status": "ok", "comms": {}}


@pytest.mark.parametrize(
    ("msg_type", "content", "closed"),
    [
        ("comm_open", {"comm_id": "a", "target_name": "jupyter.widget", "data": {}}, ["a"]),
        ("comm_open", {"comm_id": "é 2", "target_name": "other"}, ["é 2"]),
        ("comm_open", {"target_name": "nameless"}, []),
        ("comm_msg", {"comm_id": "a", "data": {}}, []),
        ("comm_close", {"comm_id": "a", "data": {}}, []),
    ],
)
def test_a_comm_is_closed_as_soon_as_it_is_opened(kernel, msg_type, content, closed):
    message = kernel.client.session.msg(msg_type, content)
    kernel.client.shell_channel.send(message)
    between = []

    def is_idle(published):
        if published["msg_type"] != "status":
            between.append((published["msg_type"], published["content"]))
        return is_status(published, "idle")

    kernel.wait_for(message["msg_id"], is_idle)
    assert between == [("comm_close", {"comm_id": name, "data": {}}) for name in closed]


@pytest.mark.parametrize("channel", ["shell", "control"])
def test_a_date_has_six_decimals(kernel, channel):
    with kernel.connect(channel) as socket:
        kernel.client.session.send(socket, "kernel_info_request", {})
        *_, header, _, _, _ = socket.recv_multipart()
    assert re.fullmatch(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\d\.\d{6}Z", json.loads(header)["date"])


@pytest.mark.parametrize("msg_type", ["complete_request", "inspect_request"])
@pytest.mark.parametrize("cursor", [0, 7, 1000])
def test_editor_requests_get_a_reply_wherever_the_cursor_is(kernel, msg_type, cursor):
    content = {"code": "%show 😀é", "cursor_pos": cursor, "detail_level": 0}
    assert kernel.request("shell", msg_type, content)["status"] == "ok"


def test_optional_fields_may_be_left_out(kernel):
    assert kernel.request("shell", "execute_request", {"code": "%who"})["status"] == "ok"


@pytest.mark.parametrize("key", [b"another key", b""], ids=["wrong key", "unsigned"])
def test_a_badly_signed_message_is_dropped_and_runs_nothing(kernel, key):
    with kernel.connect("shell") as socket:
        Session(key=key).send(socket, "execute_request", {"code": "%buffer int forged[1]"})
        # One socket keeps its order, so this reply would come second had the first been served.
        reply = kernel.ask(socket, "execute_request", {"code": "%show forged"})
    assert reply["ename"] == "unknown-name"


def test_a_badly_signed_shutdown_is_dropped(kernel):
    with kernel.connect("control") as socket:
        Session(key=b"another key").send(socket, "shutdown_request", {"restart": False})
        assert kernel.ask(socket, "kernel_info_request", {})["status"] == "ok"


def test_a_kernel_whose_log_nobody_reads_goes_on(new_kernel):
    closed_pipe = "r, w = os.pipe(); os.close(r); os.dup2(w, 1); os.dup2(w, 2)"
    script = f"import os, sys; {closed_pipe}; os.execv(sys.argv[1], sys.argv[1:])"
    kernel = new_kernel(wrapper=[sys.executable, "-c", script])
    with kernel.connect("shell") as socket:
        socket.send_multipart([b"dropped, with a line in the log"])
        assert kernel.ask(socket, "kernel_info_request", {})["status"] == "ok"
    assert sorted(kernel.ok(HELLO).stdout.splitlines()) == HELLO_LINES


@pytest.mark.parametrize(
    ("channel", "msg_type", "content"),
    [
        ("shell", "execute_request", {}),
        ("shell", "execute_request", {"code": 42}),
        ("shell", "execute_request", b"{not json"),
        ("shell", "execute_request", b'{"code": "\xff"}'),
        ("shell", "complete_request", {"code": "%", "cursor_pos": -1}),
        ("shell", "history_request", {"n": "three"}),
        ("shell", "no_such_request", {}),
        ("control", "no_such_request", {}),
    ],
)
def test_a_malformed_request_gets_an_error_reply(kernel, channel, msg_type, content):
    kernel.ok("%buffer int kept[1] = {5}")
    reply = kernel.request(channel, msg_type, content)
    assert (reply["status"], reply["ename"]) == ("error", "bad-request")
    assert msg_type in reply["evalue"]
    kernel.ok("%expect kept == {5}")


@pytest.mark.parametrize("channel", ["shell", "control"])
def test_frames_that_are_no_message_are_ignored(kernel, channel):
    session = kernel.client.session
    headless = [b"not json", b"{}", b"{}", b"{}"]
    with kernel.connect(channel) as socket:
        socket.send_multipart([b"no delimiter"])
        socket.send_multipart([b"<IDS|MSG>", b"too few"])
        socket.send_multipart([b"<IDS|MSG>", session.sign(headless), *headless])
        assert kernel.ask(socket, "kernel_info_request", {})["status"] == "ok"


def test_a_client_may_leave_before_its_reply(kernel):
    kernel.ok(HAZARDS)
    with kernel.connect("shell") as socket:
        content = {"code": ENDLESS, "stop_on_error": False}
        sent = kernel.client.session.send(socket, "execute_request", content)
        msg_id = sent["header"]["msg_id"]
        kernel.wait_for_stdout(msg_id, "started")
    kernel.manager.interrupt_kernel()
    kernel.wait_for(msg_id, lambda message: message["msg_type"] == "error")
    kernel.ok("%expect data == iota")


def test_shutdown_ends_a_running_cell_and_every_worker(new_kernel):
    kernel = new_kernel()
    start_endless_cell(kernel)
    processes = kernel.processes()
    assert len(processes) > 1
    assert kernel.request("control", "shutdown_request", {"restart": True})["restart"] is True
    wait_until(lambda: all(map(has_ended, processes)), "the kernel and its workers to end")


def test_a_killed_kernel_leaves_no_worker_behind(new_kernel):
    kernel = new_kernel()
    start_endless_cell(kernel)
    kernel.wait_for_spin()
    root, *workers = kernel.processes()
    assert workers
    root.kill()
    wait_until(lambda: all(map(has_ended, workers)), "the workers to end")


def test_the_kernel_ends_with_the_jupyter_that_started_it():
    launcher = (
        "import os, jupyter_client.manager as m\n"
        "manager, _ = m.start_new_kernel(kernel_name='clbook')\n"
        "print(manager.provisioner.pid, flush=True)\n"
        "input()\n"
        "os._exit(0)\n"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", launcher], **pipes) as jupyter:
        orphan = psutil.Process(int(jupyter.stdout.readline()))
        assert not has_ended(orphan)
        print(file=jupyter.stdin, flush=True)
    wait_until(lambda: has_ended(orphan), "the orphaned kernel to end")


@pytest.mark.parametrize("text", [None, "not json", json.dumps({"ip": "127.0.0.1"})])
def test_a_bad_connection_file_is_named(tmp_path, text):
    path = tmp_path / "connection.json"
    if text is not None:
        path.write_text(text)
    done = subprocess.run([BINARY, "kernel", path], capture_output=True, text=True, timeout=TIMEOUT)
    assert done.returncode == 1
    assert "connection.json" in done.stderr
