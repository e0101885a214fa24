"""All that a device prints lands in the cell that launched it."""

import re

import pytest

from cells import HAZARDS

pytestmark = pytest.mark.device

PRINTERS = r"""%%opencl
kernel void line(int n) { printf("line %d\n", n); }
kernel void unfinished() { printf("no newline"); }
kernel void each() { printf("item %d\n", (int)get_global_id(0)); }
kernel void wide() { printf("é€😀\n"); }
kernel void byte(int value) { printf("a%cb\n", value); }
kernel void flood() {
    printf("%07d ...........................................\n", (int)get_global_id(0));
}
"""


@pytest.fixture(scope="module", autouse=True)
def _definitions(kernel):
    kernel.ok(PRINTERS)


@pytest.mark.parametrize("check", ["on", "off"])
def test_output_comes_once_and_in_launch_order(kernel, check):
    cell = kernel.ok("\n".join(f"%launch line({n}) global=1 check={check}" for n in range(3)))
    assert (cell.stdout, cell.stderr) == ("line 0\nline 1\nline 2\n", "")


def test_output_needs_no_final_newline(kernel):
    assert kernel.ok("%launch unfinished() global=1").stdout == "no newline"
    assert kernel.ok("%launch line(1) global=1").stdout == "line 1\n"


def test_output_stays_with_its_cell_in_a_run_all(kernel):
    queued = [kernel.submit(f"%launch line({n}) global=2") for n in range(30)]
    assert [kernel.finish(i).stdout for i in queued] == [f"line {n}\n" * 2 for n in range(30)]


def test_output_and_displays_keep_their_order(kernel):
    launch = "%launch line(1) global=1"
    cell = kernel.ok(f"%buffer int a[1]\n{launch}\n%show a\n{launch}")
    outputs = [m["msg_type"] for m in cell.messages[2:-1] if "transient" not in m["content"]]
    assert outputs == ["stream", "display_data", "stream"]


def test_output_is_sent_while_the_cell_still_runs(kernel):
    kernel.ok(HAZARDS)
    msg_id = kernel.submit("%launch unfinished() global=1\n%launch spin(data) global=1")
    kernel.wait_for_stdout(msg_id, "no newline")
    kernel.manager.interrupt_kernel()
    cell = kernel.finish(msg_id)
    assert (cell.ename, cell.stdout) == ("interrupted", "no newline")


def test_many_lines_arrive_whole_in_few_messages(kernel):
    cell = kernel.ok("%launch each() global=100000 check=off")
    lines, wanted = cell.stdout.splitlines(), [f"item {i}" for i in range(100_000)]
    if kernel.driver == "NVIDIA":
        assert "printf-truncated" in cell.codes
        assert set(lines) < set(wanted)
    else:
        assert sorted(lines) == sorted(wanted)
    # jupyter_server drops output past 3,000 messages in its window.
    assert len(cell.messages) < 1000


def test_no_character_is_split_between_messages(kernel):
    lines = kernel.ok("%launch wide() global=20000 check=off").stdout.splitlines()
    assert (len(lines), set(lines)) == (20_000, {"é€😀"})


def test_a_byte_that_is_not_utf8_is_replaced(kernel):
    assert kernel.ok("%launch byte(255) global=1").stdout == "a\ufffdb\n"


def test_past_the_cap_the_cell_says_how_much_was_left_out(kernel):
    floods = "%launch flood() global=10000 check=off\n" * 10
    cell = kernel.ok(f"{floods}%buffer int end[1]\n%show end")
    assert 2_000_000 < len(cell.stdout.encode()) <= 2_500_000
    note = cell.diagnostic("output-limit")
    assert note.severity == "note"
    assert re.search(r"\d", note.message)
    assert note.message in cell.text
    assert any("<table" in display.get("text/html", "") for display in cell.displays)
    assert kernel.ok("%launch line(1) global=1").stdout == "line 1\n"


@pytest.mark.parametrize(
    ("statement", "text"),
    [
        (r'printf("%d: %.1v4hlf\n", 7, (float4)(1, 2, 3, 4));', "7: 1.0,2.0,3.0,4.0\n"),
        (
            r'SAY("%s=%v2hhx|%3v3hld|%v2ld|%d%%\n", "v", (uchar2)(255, 1), (int3)(n++),'
            r"(long2)(-1), 9);"
            r'printf("%d\n", n);',
            "v=ff,1|  5,  5,  5|-1,-1|9%\n6\n",
        ),
    ],
)
def test_a_vector_prints_beside_other_values(kernel, statement, text):
    program = f"#define SAY printf\nkernel void mixed() {{ int n = 5; {statement} }}"
    assert kernel.ok(f"%%opencl\n{program}\n%launch mixed() global=1").stdout == text


@pytest.mark.parametrize(("items", "rounds"), [(1_000_000, 1), (1000, 1000)])
def test_a_million_lines_end_and_what_is_lost_is_said(kernel, items, rounds):
    cell = kernel.ok(rf"""%%opencl
kernel void flood(global int *n) {{
    for (int j = 0; j < {rounds}; j++) printf("%d\n", atomic_inc(n) % 10);
}}
%buffer int n[1]
%launch flood(n) global={items}
%expect n == {{1000000}}""")
    lines = cell.stdout.splitlines()
    assert set(lines) == set("0123456789")
    assert len(lines) == 1_000_000 or {"printf-truncated", "output-limit"} & set(cell.codes), cell


@pytest.mark.parametrize("count", [16, 32])
def test_many_long_calls_arrive_whole_or_the_loss_is_said(new_kernel, count):
    format_, values = " ".join(["%.0f"] * count), ", ".join(["1.0f"] * count)
    cell = new_kernel().ok(rf"""%%opencl
kernel void wide() {{ printf("{format_}\n", {values}); }}
%launch wide() global=32768""")
    lines = cell.stdout.splitlines()
    assert set(lines) == {" ".join("1" * count)}
    assert len(lines) == 32768 or "printf-truncated" in cell.codes, cell
