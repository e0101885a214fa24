"""Without a driver, clang or Rust, the rest works and the kernel names the cure."""

import os
import subprocess

from cells import ADD, HELLO, HELLO_LINES, REDUCTION
from client import BINARY, TIMEOUT


def doctor(**env):
    return subprocess.run(
        [BINARY, "doctor"], env=os.environ | env, capture_output=True, text=True, timeout=TIMEOUT
    )


def test_without_a_driver_the_simulator_stands_in_and_the_kernel_says_so_once(new_kernel, tmp_path):
    kernel = new_kernel(env={"OCL_ICD_VENDORS": str(tmp_path)})
    first = kernel.ok(HELLO)
    assert first.stdout.splitlines() == HELLO_LINES
    assert [(d.severity, d.code) for d in first.diagnostics] == [("note", "no-device")]
    assert "pocl-opencl-icd" in first.diagnostics[0].help
    assert kernel.ok(ADD).diagnostics == []


def test_without_a_driver_or_the_simulator_a_cell_gives_the_cure(new_kernel, tmp_path):
    kernel = new_kernel(env={"OCL_ICD_VENDORS": str(tmp_path), "CLBOOK_CHECKER": "off"})
    for _ in range(2):
        assert "pocl-opencl-icd" in kernel.fails(HELLO, "no-device").help
    assert "%launch" in kernel.ok("%help").text


def test_without_a_driver_doctor_fails_with_the_cure(tmp_path):
    report = doctor(OCL_ICD_VENDORS=str(tmp_path))
    assert report.returncode == 1
    assert "pocl-opencl-icd" in report.stdout


def test_without_clang_launches_run_and_the_kernel_says_so_once(new_kernel, tmp_path):
    kernel = new_kernel(env={"CLBOOK_CHECKER": str(tmp_path)})
    first = kernel.ok(HELLO)
    assert sorted(first.stdout.splitlines()) == HELLO_LINES
    note = first.diagnostic("not-checked")
    assert note.severity == "note"
    assert "llvm-spirv" in note.help
    assert first.stderr == ""
    assert kernel.ok(ADD).diagnostics == []


def test_without_clang_a_trace_says_what_to_install(new_kernel, tmp_path):
    kernel = new_kernel(env={"CLBOOK_CHECKER": str(tmp_path)})
    assert "llvm-spirv-" in kernel.fails(REDUCTION, "no-trace").help


def test_two_programs_of_different_versions_are_no_pair(new_kernel, tmp_path):
    for name in ("clang-15", "llvm-spirv-14"):
        (tmp_path / name).symlink_to("/bin/false")
    note = new_kernel(env={"CLBOOK_CHECKER": str(tmp_path)}).ok(ADD).diagnostic("not-checked")
    assert "one version" in note.help


def test_a_broken_clang_costs_the_check_and_not_the_result(new_kernel, tmp_path):
    for name in ("clang-15", "llvm-spirv-15"):
        (tmp_path / name).symlink_to("/bin/false")
    assert new_kernel(env={"CLBOOK_CHECKER": str(tmp_path)}).ok(ADD).codes == ["not-checked"]


def test_the_checker_can_be_turned_off(new_kernel):
    kernel = new_kernel(env={"CLBOOK_CHECKER": "off"})
    cell = kernel.ok("""%%opencl
kernel void unset(global int *out) { int values[2]; *out = values[*out]; }
%buffer int out[1]
%launch unset(out) global=1
""")
    assert cell.codes == ["not-checked"]


def test_without_rust_opencl_cells_still_run(new_kernel, tmp_path):
    # PoCL needs the system's linker, and nothing else from the PATH.
    tools = tmp_path / "bin"
    tools.mkdir()
    (tools / "ld").symlink_to("/usr/bin/ld")
    home = str(tmp_path)
    kernel = new_kernel(env={"PATH": str(tools), "HOME": home, "CARGO_HOME": home})
    assert kernel.ok(ADD).diagnostics == []
    cell = kernel.run("1 + 1")
    assert cell.status == "error"
    assert "rustup" in cell.diagnostics[0].help
    kernel.ok("%expect c == {10, 22, 34, 46}")
