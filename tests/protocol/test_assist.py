"""Completion and Shift-Tab help. `‸` marks the cursor."""

import pytest


@pytest.fixture(scope="module", autouse=True)
def state(kernel):
    kernel.ok("""%%opencl
typedef struct { float mass; } Body;
#define TILE 4
kernel void scale(global float *values, float by) {}
%let width = 6 * 7
%buffer float prices[4]
%buffer Body bodies[2]""")


def ask(kernel, request, code):
    sent = getattr(kernel.client, request)(code.replace("‸", ""), code.index("‸"))
    return kernel.finish(sent).reply["content"]


def completed(kernel, code):
    """The cell after each completion."""
    reply, text = ask(kernel, "complete", code), code.replace("‸", "")
    start, end = reply["cursor_start"], reply["cursor_end"]
    return [text[:start] + match + text[end:] for match in reply["matches"]]


@pytest.mark.parametrize(
    ("code", "rest"),
    [
        ("%%opencl\nkernel void k() { get_global_‸", "id"),
        ("%%opencl\r\n// 😀😀 é\r\nkernel void k() { barrier(CLK_LOC‸); }", "AL_MEM_FENCE"),
        ("%%opencl\nkernel void k(int width) { wid‸ }", "th"),
        ("%%opencl\nkernel void fresh() {}\n%launch fr‸", "esh"),
        ("%%sycl\nint main() { sycl::que‸", "ue"),
        ("%%op‸", "encl"),
        ("%tr‸", "ace"),
        ("%launch sc‸", "ale"),
        ("%launch scale(pr‸", "ices"),
        ("%launch scale(prices, 2) gl‸", "obal="),
        ("%time scale(prices, 2) global=4 -D T‸", "ILE="),
        ("%launch scale(prices, 2) global=(4, wi‸", "dth"),
        ("%for step in 0..4\n%show prices[st‸", "ep"),
        ("%buffer Bo‸", "dy"),
        ("%show bodies.m‸", "ass"),
        ("%show prices as he‸", "atmap"),
        ("%help data-‸", "race"),
        ('cl::launch("sc‸")', "ale"),
        ('cl::launch("scale").define("T‸")', "ILE"),
        ("// 😀\nlet measured = 1; measu‸", "red"),
    ],
)
def test_completion(kernel, code, rest):
    if not code.startswith("%"):
        kernel.ok("1")
    assert code.replace("‸", rest) in completed(kernel, code)


@pytest.mark.parametrize(
    ("typed", "rests"),
    [
        ('%buffer float a[][] = load("ph', ["ases.CSV", "oto é.png", "oto.jpg", "ysics/"]),
        ('%save prices[:2] "ph', ["ases.CSV", "oto é.png", "ysics/"]),
        ("%%opencl\nkernel void k() {}\n%expect a == load( 'physics/", ["mass.npy"]),
        ('%buffer float a[] = load("./physics/.', ["hidden.npy"]),
        ('%buffer float a[] = load("nowhere/', []),
    ],
)
def test_load_and_save_complete_the_names_of_data_files(kernel, typed, rests):
    (kernel.cwd / "physics").mkdir(exist_ok=True)
    for name in ("photo é.png", "photo.jpg", "phases.CSV", "phone.ipynb", "physics/mass.npy"):
        (kernel.cwd / name).touch()
    (kernel.cwd / "physics/.hidden.npy").touch()
    assert completed(kernel, f'{typed}‸")') == [f'{typed}{rest}")' for rest in rests]


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("%%opencl\n/* 😀 */ get_glo‸bal_id(0)", "size_t get_global_id(uint dimension)"),
        ("%%opencl\nvoid f() { barrier(‸", "Waits until every work-item"),
        ("%%sycl\nsycl::stream‸", "stream"),
        ("%launch scale(‸", "scale(global float *values, float by)"),
        ("%show prices‸", "float prices[4]"),
        ("%buffer int b[wid‸th]", "width = 42"),
        ("%time scale(prices, 2) -D TI‸LE=8", "#define TILE 4"),
        ("%layout Body‸", "float mass"),
        ("%tra‸ce", "Draws which work-item"),
        ("cl::launch‸", "launch"),
    ],
)
def test_help(kernel, code, words):
    if not code.startswith("%"):
        kernel.ok("1")
    assert words in ask(kernel, "inspect", code)["data"]["text/plain"]


@pytest.mark.parametrize("request_", ["complete", "inspect"])
def test_neither_runs_any_of_the_cell(kernel, request_):
    kernel.ok("let kept = 7;")
    for code in (":clear\nke‸", " :clear‸", "!touch ran\nke‸", "!touch ran‸", "%reset\n%show pr‸"):
        assert ask(kernel, request_, code)["status"] == "ok"
    assert not (kernel.cwd / "ran").exists()
    assert kernel.ok("kept").result == "7"
    kernel.ok("%show prices")


def test_a_question_before_the_first_rust_cell_leaves_rust_in_step(new_kernel):
    kernel = new_kernel()
    assert ask(kernel, "complete", "Strin‸")["status"] == "ok"
    assert kernel.ok("6 * 7").result == "42"


@pytest.mark.parametrize(
    ("code", "status"),
    [
        ("%for t in 0..4\n%for u in {1, 2}\n%who\n%end", "incomplete"),
        ("%for t in 0..4\n%who\n%end", "complete"),
        ("// %for t in 0..4\nlet a = 7\n%format;", "complete"),
    ],
)
def test_a_console_waits_for_the_end_of_a_loop(kernel, code, status):
    assert kernel.request("shell", "is_complete_request", {"code": code})["status"] == status
