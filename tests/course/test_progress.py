"""An exercise's checks, the line that says it is solved, and `%progress`."""

import os
import re

import nbformat
import pytest

from client import SYCL_CXX
from test_exercises import EXERCISES
from test_lessons import SMALL_LESSON, succeeds

RECORD = ".clbook-progress"
GREETING = r"""%%opencl
kernel void hi(int n) {
    int i = get_global_id(0);
    if (i < n) printf("hi \"%d\"\n", i / 2);
}
"""


def solution(name):
    return EXERCISES[name].metadata.clbook.solution


def last_line(cell):
    outputs = ("stream", "display_data", "execute_result")
    shown = [m["content"] for m in cell.messages if m["msg_type"] in outputs]
    return shown[-1].get("text") or shown[-1]["data"]["text/plain"]


def solved(kernel):
    return set(re.findall(r"✓ ([\w-]+)", kernel.ok("%progress").text))


@pytest.mark.parametrize("device", ["", "%device simulator\n"])
def test_printed_lines_are_compared_in_any_order(new_kernel, device):
    kernel = new_kernel()
    assert "launch" in kernel.fails("%expect printed == {}", "unknown-name").help
    kernel.ok(f"{GREETING}{device}%launch hi(3) global=4")
    kernel.ok(r'%expect printed == {"hi \"1\"\n", "hi \"0\"", "hi \"0\"",}')
    wrong = kernel.run(r'%expect printed == {"hi \"0\"", "hi \"1\"", "bye"}')
    assert 'missing: "bye"' in wrong.traceback
    assert r'extra: "hi \"0\""' in wrong.traceback
    kernel.fails("%expect printed == {}", "expectation-failed")
    kernel.fails("%expect printed == {1}", "directive-syntax")
    kernel.ok("%launch hi(0) global=4\n%expect printed == {}")
    kernel.ok("%buffer int printed[2] = iota\n%expect printed == {0, 1}")


def test_too_much_printing_is_refused_not_kept(kernel):
    loud = f'%%opencl\nkernel void loud() {{ printf("{"x" * 999}\\n"); }}\n'
    kernel.ok(f"{loud}%launch loud() global=1100 check=off")
    kernel.fails("%expect printed == {}", "output-limit")


def test_a_rust_exercise_reads_what_was_printed_and_ends_solved(kernel):
    kernel.ok(GREETING)
    cell = kernel.ok(r"""// exercise: own-rust
cl::launch("hi").global(4).arg(3i32).run()?;
assert_eq!(cl::printed()?, ["hi \"0\"", "hi \"0\"", "hi \"1\""]);
42""")
    assert cell.result == "42"
    assert last_line(cell) == "✓ Exercise `own-rust` is solved."


def test_a_sycl_exercise_checks_what_it_printed(new_kernel):
    kernel = new_kernel(env={"CLBOOK_SYCL_CXX": SYCL_CXX})
    cell = """%%sycl
// exercise: own-sycl
%expect printed == {"b", "WORD"}
#include <cstdio>
int main() { std::puts("a"); std::puts("b"); }"""
    kernel.fails(cell.replace("WORD", "c"), "expectation-failed")
    assert last_line(kernel.ok(cell.replace("WORD", "a"))) == "✓ Exercise `own-sycl` is solved."


def test_ticks_wait_until_the_exercise_passes(kernel):
    cell = "// exercise: own\n%expect 1 == 1\n%for n in 0..2\n%expect n < 5\n%end\n%expect 2 == "
    assert "✓" not in kernel.run(cell + "3").text
    assert kernel.ok(cell + "2").text.count("✓") == 4


def test_only_a_clean_pass_of_the_own_checks_counts(new_kernel):
    kernel, answer = new_kernel(), solution("mirror")
    check = re.findall(r"^%expect.*", answer, re.MULTILINE)[-1]
    kernel.ok("%solution mirror")
    for other in ("", f"// {check}", "%expect 1 == 1", f"#if 0\n{check}\n#endif"):
        text = kernel.ok(answer.replace(check, other)).text
        assert "does not count" in text
        assert "solved" not in text
    racing = "\nkernel void race(global int *r) { r[0] = get_global_id(0); }\n%buffer int r[1]"
    raced = kernel.run(f"{answer}{racing}\n%launch race(r) global=2")
    assert (raced.ename, "solved" in raced.text) == ("data-race", False)
    assert solved(kernel) == set()
    tidied = answer.replace(check, check.replace("==", "  ==  ") + " // mine\n%expect 1 == 1")
    assert last_line(kernel.ok(tidied)) == "✓ Exercise `mirror` is solved."


def test_two_kernels_share_a_record_that_outlasts_them(new_kernel, tmp_path):
    succeeds("write", tmp_path)
    one, other = new_kernel(cwd=tmp_path), new_kernel(cwd=tmp_path)
    sent = one.submit(solution("gaps"))
    other.ok(solution("mirror"))
    one.finish(sent)
    later = new_kernel(cwd=tmp_path)
    assert solved(later) == {"gaps", "mirror"}
    name, file = re.search(
        r"Next: \*\*(.+)\*\*, in \[.*\]\((.+)\)", later.ok("%progress").text
    ).groups()
    assert name not in solved(later)
    assert f"// exercise: {name}" in (tmp_path / file).read_text()


def test_a_teachers_lessons_are_listed_and_stay_text(new_kernel, tmp_path):
    (tmp_path / "mine.md").write_text(SMALL_LESSON)
    succeeds("build", tmp_path, tmp_path)
    cells = [nbformat.v4.new_markdown_cell("# <b>|"), nbformat.v4.new_code_cell("// exercise: <i>")]
    nbformat.write(nbformat.v4.new_notebook(cells=cells), tmp_path / "week (2).ipynb")
    assert not (tmp_path / RECORD).exists()
    page = new_kernel(cwd=tmp_path).ok("%progress").text
    assert "Next: **copy**" in page
    assert "(week%20%282%29.ipynb)" in page
    assert "<" not in page
    assert "mirror" in page


@pytest.mark.parametrize(
    ("damage", "notes"),
    [
        (lambda path: path.write_bytes(b"\xff\0{" * 500_000), 0),
        (os.mkdir, 1),
        (os.mkfifo, 1),
        (lambda path: path.symlink_to("elsewhere"), 1),
    ],
)
def test_a_bad_record_costs_one_note_at_most(new_kernel, tmp_path, damage, notes):
    damage(tmp_path / RECORD)
    kernel = new_kernel(cwd=tmp_path)
    cells = [kernel.ok(f"// exercise: {name}\n%expect 1 == 1") for name in ("one", "two")]
    cells.append(kernel.ok(solution("mirror")))
    assert all("solved" in last_line(cell) for cell in cells)
    assert sum(cell.text.count(RECORD) for cell in cells) == notes
    assert solved(kernel) == {"mirror"}
    assert not (tmp_path / "elsewhere").exists()


def test_grading_leaves_no_record(new_kernel, tmp_path):
    new_kernel(cwd=tmp_path, env={"NBGRADER_EXECUTION": "autograde"}).ok(solution("mirror"))
    assert not (tmp_path / RECORD).exists()
