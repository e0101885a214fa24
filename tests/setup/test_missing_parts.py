"""Without a driver, Oclgrind or Rust, the rest works and the kernel names the cure."""

import os
import subprocess

from cells import ADD, HELLO, HELLO_LINES
from client import BINARY, TIMEOUT


def doctor(**env):
    return subprocess.run(
        [BINARY, "doctor"], env=os.environ | env, capture_output=True, text=True, timeout=TIMEOUT
    )


def test_without_a_driver_a_cell_gives_the_cure(new_kernel, tmp_path):
    kernel = new_kernel(env={"OCL_ICD_VENDORS": str(tmp_path)})
    for _ in range(2):
        assert "pocl-opencl-icd" in kernel.fails(HELLO, "no-device").help
    assert "%launch" in kernel.ok("%help").text


def test_without_a_driver_doctor_fails_with_the_cure(tmp_path):
    report = doctor(OCL_ICD_VENDORS=str(tmp_path))
    assert report.returncode == 1
    assert "pocl-opencl-icd" in report.stdout


def test_without_oclgrind_launches_run_and_the_kernel_says_so_once(new_kernel, tmp_path):
    kernel = new_kernel(env={"CLBOOK_OCLGRIND": str(tmp_path / "liboclgrind-rt.so")})
    first = kernel.ok(HELLO)
    assert sorted(first.stdout.splitlines()) == HELLO_LINES
    note = first.diagnostic("not-checked")
    assert note.severity == "note"
    assert "oclgrind" in note.help.lower()
    assert first.stderr == ""
    assert kernel.ok(ADD).diagnostics == []


def test_the_checker_can_be_turned_off(new_kernel):
    kernel = new_kernel(env={"CLBOOK_OCLGRIND": "off"})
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
