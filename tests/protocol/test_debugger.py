"""The debugger, spoken to as JupyterLab does."""

from itertools import accumulate

import pytest

from client import is_status, start_kernel

SCAN = """%%opencl
int add(int x, int y) {
    int sum = x + y;
    return sum;
}

kernel void scan(global int *a)
{
    local int tile[4];
    int me = get_local_id(0), left;
    tile[me] = a[get_global_id(0)];
    for (int d = 1; d < 4; d *= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me >= d)
            left = add(tile[me - d], tile[me]);
        barrier(CLK_LOCAL_MEM_FENCE);
        if (me >= d)
            tile[me] = left;
    }

    a[get_global_id(0)] = tile[me];
}
%buffer int a[8] = i + 1
%launch scan(a) global=8 local=4
"""
LAUNCH = "%buffer int a[8] = i + 1\n%launch scan(a) global=8 local=4"
SUM, FIRST, CALL, LAST = 3, 10, 15, 21
STRAY = """%%opencl
kernel void stray(global int *a) {
    int i = get_global_id(0);
    a[i] = a[i + 1];
}
%buffer int a[4]
%launch stray(a) global=4 local=4
"""


class Session:
    """Runs one cell at a time, and follows the events of its pauses."""

    def __init__(self, kernel):
        self.kernel, self.cell, self.frames, self.published = kernel, None, [], []
        self.ask("initialize", adapterID="clbook")
        self.ask("attach")

    def send(self, command, **arguments):
        request = {"seq": 7, "type": "request", "command": command, "arguments": arguments}
        reply = self.kernel.request("control", "debug_request", request)
        assert (reply["type"], reply["request_seq"], reply["command"]) == ("response", 7, command)
        return reply

    def ask(self, command, **arguments):
        reply = self.send(command, **arguments)
        assert reply["success"], reply
        return reply["body"]

    def mark(self, code, *lines):
        source = {"path": self.ask("dumpCell", code=code)["sourcePath"]}
        wanted = [{"line": line} for line in lines]
        marks = self.ask("setBreakpoints", source=source, breakpoints=wanted)["breakpoints"]
        return [mark["line"] if mark["verified"] else None for mark in marks]

    def run(self, code):
        self.cell, self.published = self.kernel.submit(code, stop_on_error=False), []
        return self.wait()

    def go(self, command):
        self.ask(command, threadId=1)
        return self.wait()

    def wait(self):
        """The line of the next pause, or None when the cell has ended."""
        while True:
            message = self.kernel.receive(self.kernel.client.get_iopub_msg)
            if message["content"].get("event") == "stopped":
                self.stopped = message["content"]["body"]
                self.frames = self.ask("stackTrace", threadId=1)["stackFrames"]
                return self.frames[0]["line"]
            if message["parent_header"].get("msg_id") == self.cell:
                self.published.append(message["content"])
                if is_status(message, "idle"):
                    self.reply = self.kernel.reply(self.cell)
                    return None

    @property
    def diagnostics(self):
        return self.reply["metadata"]["clbook"]["diagnostics"]

    def read(self, *names, frame=0):
        """The values under a chain of names, by their own names."""
        (found,) = self.ask("scopes", frameId=self.frames[frame]["id"])["scopes"]
        for name in (*names, None):
            reference = found["variablesReference"]
            entries = self.ask("variables", variablesReference=reference)["variables"]
            if name is not None:
                (found,) = (entry for entry in entries if entry["name"] == name)
        return {entry["name"]: entry["value"] for entry in entries}

    def values(self, *names, frame=0):
        return list(self.read(*names, frame=frame).values())


@pytest.fixture
def session(kernel):
    opened = Session(kernel)
    yield opened
    opened.ask("disconnect")


def expect_scanned(kernel):
    sums = [*accumulate(range(1, 5)), *accumulate(range(5, 9))]
    kernel.ok(f"%expect a == {{{', '.join(map(str, sums))}}}")


def test_front_ends_are_told_of_the_debugger(kernel):
    assert kernel.manager.kernel_spec.metadata["debugger"] is True
    assert kernel.request("control", "kernel_info_request", {})["debugger"] is True


def test_a_breakpoint_is_hit_in_each_round_and_group(session):
    session.mark(SCAN, CALL)
    seen, line = [], session.run(SCAN)
    assert session.stopped["reason"] == "breakpoint"
    assert session.read("left") == {
        "work-item 0": "? (unset) (sits out)",
        **{f"work-item {item}": "? (unset)" for item in (1, 2, 3)},
    }
    while line is not None:
        scope = session.read()
        names = ("work-group", "work-items here", "d", "local tile")
        seen.append((line, *(scope[name] for name in names)))
        line = session.go("continue")
    assert seen == [
        (CALL, "0", "1 to 3", "1", "1, 2, 3, 4"),
        (CALL, "0", "2 to 3", "2", "1, 3, 5, 7"),
        (CALL, "1", "5 to 7", "1", "5, 6, 7, 8"),
        (CALL, "1", "6 to 7", "2", "5, 11, 13, 15"),
    ]
    assert any("`scan` is paused before line 15" in str(it) for it in session.published)
    assert session.diagnostics == []
    expect_scanned(session.kernel)


def test_steps_go_over_into_and_out_of_a_helper(session):
    session.mark(SCAN, FIRST)
    assert session.run(SCAN) == FIRST
    session.mark(SCAN)
    assert [session.go("next") for _ in range(5)] == [11, 12, 13, 14, CALL]
    assert session.go("stepIn") == SUM
    assert [(it["name"], it["line"]) for it in session.frames] == [("add", SUM), ("scan", CALL)]
    assert session.values("y") == ["not declared (sits out)", "2", "3", "4"]
    assert session.read(frame=1)["me"] == "0, 1, 2, 3"
    assert session.go("next") == SUM + 1
    assert session.ask("evaluate", expression=" sum ")["result"] == "\N{EN DASH}, 3, 5, 7"
    assert "no variable" in session.send("evaluate", expression="sum + 1")["message"]
    assert session.go("stepOut") == 16
    assert [session.go("next") for _ in range(7)] == [17, 18, 12, 13, 14, CALL, 16]
    assert session.go("continue") is None
    expect_scanned(session.kernel)


def test_a_breakpoint_moves_to_the_next_statement(session):
    moved = session.mark(SCAN, 1, 7, 8, 9, 19, 20, 22, 24, 900)
    assert moved == [SUM, FIRST, FIRST, FIRST, LAST, LAST, None, None, None]
    assert session.mark("let x = 1;\nif x > 0 { x; }", 2) == [None]


@pytest.mark.parametrize(
    "code", [SCAN + "// é\n", SCAN.replace("\n", "\r\n")], ids=["edit", "crlf"]
)
def test_a_breakpoint_belongs_to_its_cells_text(session, code):
    session.mark(code.replace("tile", "part"), FIRST)
    session.mark(code, LAST)
    assert session.run(code) == LAST
    assert session.frames[0]["source"]["path"] == session.ask("dumpCell", code=code)["sourcePath"]
    session.mark(code)
    assert session.go("continue") is None


def test_a_header_pauses_in_each_round_of_a_later_cells_loop(session):
    header = "%%opencl --header twice.h\nint twice(int x) {\n    return 2 * x;\n}"
    program = '%%opencl\n#include "twice.h"\nkernel void k(global int *a) {\n  *a = twice(*a);\n}'
    session.mark(header, 3)
    assert (session.run(header), session.run(program)) == (None, None)
    seen, line = (
        [],
        session.run("%buffer int a[1] = 1\n%for n in {1, 2, 3}\n%launch k(a) global=1\n%end"),
    )
    texts = [session.ask("source", source=it["source"])["content"] for it in session.frames]
    assert (texts, [it["line"] for it in session.frames]) == ([header, program], [3, 4])
    while line is not None:
        seen.append(session.read()["x"])
        line = session.go("continue")
    assert seen == ["1", "2", "4"]


def test_a_rust_cells_launch_pauses(session):
    assert session.run(SCAN) is None
    session.mark(SCAN, LAST)
    code = """let a = cl::buffer("a", &[1, 2, 3, 4])?;
    cl::launch("scan").global(4).local(4).arg(&a).run()?;
    assert_eq!(a.read()?, [1, 3, 6, 10]);"""
    assert session.run(code) == LAST
    assert session.values("local tile") == ["1", "3", "6", "10"]
    assert (session.go("continue"), session.diagnostics) == (None, [])


def test_large_groups_and_buffers_open_in_pages(session):
    code = """%%opencl
    kernel void k(global int *a) {
        int i = get_global_id(0);
        if (get_group_id(0) == 70)
            a[i] = 0;
    }
    %buffer int a[12800] = 2 * i
    %launch k(a) global=12800 local=128"""
    session.mark(code, 5)
    assert session.run(code) == 5
    assert session.read("i", "work-item 9024 to 9087")["work-item 9030"] == "9030"
    assert session.read("buffer a", "[9024] to [9087]")["[9030]"] == "18060"
    assert session.go("continue") is None


@pytest.mark.parametrize("by", ["filter", "breakpoint"])
def test_it_stops_at_a_finding(session, by):
    assert session.run(STRAY) is None
    usual = session.diagnostics
    if by == "filter":
        session.ask("setExceptionBreakpoints", filters=["findings"])
        assert session.run(STRAY) == 4
    else:
        session.mark(STRAY, 3)
        assert (session.run(STRAY), session.go("continue")) == (3, 4)
    assert session.stopped["reason"] == "exception"
    assert session.stopped["text"] == session.read()["finding"]
    assert session.stopped["text"] in [it["message"] for it in usual]
    while session.go("continue") is not None:
        assert session.stopped["reason"] == "exception"
    assert [it["code"] for it in session.diagnostics] == [it["code"] for it in usual]


def test_a_breakpoint_beyond_the_budget_gets_a_note_whose_cure_works(session):
    code = """%%opencl
    kernel void slow(global int *a) {
        for (int n = 0; n < 300000; n++)
            a[0] += 1;
        a[0] = -a[0];
    }
    %buffer int a[1]
    %launch slow(a) global=1"""
    session.mark(code, 5)
    assert session.run(code) is None
    (note,) = session.diagnostics
    assert (note["severity"], note["code"]) == ("note", "limit-exceeded")
    assert "`check=on`" in note["help"]
    assert session.run("%launch slow(a) global=1 check=on") == 5
    session.mark(code)
    assert session.go("continue") is None


def test_a_pause_request_stops_at_a_loops_next_launch(session):
    code = """%%opencl
    kernel void k(int n) {
        if (n == 0) printf("begun\\n");
    }
    %for n in 0..100000
    %launch k(n) global=1
    %end"""
    session.cell = session.kernel.submit(code, stop_on_error=False)
    session.kernel.wait_for_stdout(session.cell, "begun")
    assert (session.go("pause"), session.stopped["reason"]) == (3, "pause")
    session.kernel.interrupt()
    assert session.wait() is None


def test_an_interrupt_while_paused_loses_nothing(session):
    session.mark(SCAN, LAST)
    assert (session.run(SCAN), session.go("continue")) == (LAST, LAST)
    session.kernel.interrupt()
    assert session.wait() is None
    assert session.reply["content"]["ename"] == "interrupted"
    assert session.ask("debugInfo")["stoppedThreads"] == []
    session.kernel.ok("%expect a == i + 1")
    assert session.run(LAUNCH) == LAST
    session.mark(SCAN)
    assert session.go("continue") is None


@pytest.mark.parametrize("command", ["disconnect", "terminate"])
def test_turning_it_off_lets_the_cell_end(session, command):
    session.mark(SCAN + LAUNCH, FIRST)
    assert session.run(SCAN + LAUNCH) == FIRST
    session.ask(command)
    assert not session.ask("debugInfo")["isStarted"]
    # JupyterLab's Terminate does this at once.
    Session(session.kernel).mark(SCAN + LAUNCH, FIRST)
    assert session.wait() is None
    expect_scanned(session.kernel)


def test_a_new_page_finds_the_pause(session):
    session.mark(SCAN, LAST)
    session.run(SCAN)
    info = session.ask("debugInfo")
    path = session.frames[0]["source"]["path"]
    assert (info["isStarted"], info["stoppedThreads"]) == (True, [1])
    assert info["breakpoints"] == [{"source": path, "breakpoints": [{"line": LAST}]}]
    assert "me" in [it["name"] for it in session.ask("inspectVariables")["variables"]]
    assert (session.go("continue"), session.go("continue")) == (LAST, None)


def test_a_pause_outlasts_the_time_limit_and_gives_way_to_a_restart_or_a_shutdown(jupyter_path):
    with start_kernel(jupyter_path=jupyter_path, env={"CLBOOK_LAUNCH_SECONDS": "3"}) as kernel:
        session = Session(kernel)
        session.mark(SCAN, LAST)
        assert session.run(SCAN) == LAST
        assert not kernel.client.shell_channel.socket.poll(3200)
        assert (session.go("continue"), session.go("continue")) == (LAST, None)
        expect_scanned(kernel)
        assert session.run(SCAN) == LAST
        process = kernel.processes()[0]
        assert kernel.request("control", "shutdown_request", {"restart": True})["status"] == "ok"
        assert process.wait(60) == 0


def test_with_no_breakpoint_of_its_own_a_cell_runs_as_usual(session):
    assert session.run(SCAN) is None
    session.mark(STRAY, 3)
    session.mark(LAUNCH, 2)
    assert (session.run(LAUNCH), session.diagnostics) == (None, [])
    assert not any("paused" in str(it) for it in session.published)
    expect_scanned(session.kernel)


@pytest.mark.parametrize(
    ("command", "arguments"),
    [
        ("fly", {}),
        ("dumpCell", {"code": 3}),
        ("setBreakpoints", {"breakpoints": [{"line": 1}]}),
        ("setBreakpoints", {"source": {"path": "x"}, "breakpoints": [{"line": 0}]}),
        ("setExceptionBreakpoints", {"filters": "all"}),
        ("source", {"source": {"path": "missing.cl"}}),
        ("variables", {"variablesReference": -1}),
        ("continue", {"threadId": 1}),
        ("evaluate", {"expression": "a"}),
    ],
)
def test_a_bad_request_gets_an_error(session, command, arguments):
    reply = session.send(command, **arguments)
    assert not reply["success"]
    assert reply["message"]
    assert not session.kernel.request("control", "debug_request", {"command": []})["success"]
