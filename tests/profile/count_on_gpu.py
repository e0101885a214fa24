"""Counts the cases of gpu-counts.json on an NVIDIA GPU. It needs nvcc and Nsight Compute's ncu.

A case that is new, or that this GPU counts otherwise, is printed and rewritten under the GPU's
name. To add one, give it a name and a cell: one kernel, buffers of one dimension, and `%profile`.
"""

import csv
import json
import re
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).parent
CASES = HERE / "gpu-counts.json"
METRICS = {
    "local_read_passes": "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_ld.sum",
    "local_write_passes": "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_st.sum",
    "global_read_requests": "l1tex__t_requests_pipe_lsu_mem_global_op_ld.sum",
    "global_write_requests": "l1tex__t_requests_pipe_lsu_mem_global_op_st.sum",
    "global_read_sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_ld.sum",
    "global_write_sectors": "l1tex__t_sectors_pipe_lsu_mem_global_op_st.sum",
    # Without `pred_on_any`, a warp that skips a short `if` would be counted too.
    "local_read_requests": "smsp__inst_executed_op_shared_ld_pred_on_any.sum",
    "local_write_requests": "smsp__inst_executed_op_shared_st_pred_on_any.sum",
}
# Not macros, since CUDA's own `__global__` expands to the word `global`.
QUALIFIERS = {
    r"\bkernel\b": "__global__",
    r"\blocal (?=[\w ]+[\[;])": "__shared__ ",
    r"\b(global|local|constant) ": "",
}
BUFFER = re.compile(r"^%buffer (\w+) (\w+)\[(\d+)\]( = iota)?$", re.MULTILINE)
PROFILE = re.compile(r"^%profile (\w+)\((.*)\) global=([\dx]+) local=([\dx]+)$", re.MULTILINE)


def as_cuda(cell: str) -> str:
    """The cell's kernel, and a function `run` that launches it once."""
    launch = PROFILE.search(cell)
    if not launch or len(BUFFER.findall(cell)) != cell.count("%buffer"):
        sys.exit(f"this cell needs `%buffer TYPE NAME[N]`, and `global=` and `local=`:\n{cell}")
    source = "\n".join(line for line in cell.splitlines() if not line.startswith("%"))
    for qualifier, replacement in QUALIFIERS.items():
        source = re.sub(qualifier, replacement, source)
    buffers = "".join(
        f"auto {name} = {'iota' if iota else 'zeros'}<{element}>({length});\n"
        for element, name, length, iota in BUFFER.findall(cell)
    )
    kernel, arguments, items, group = launch.groups()
    sizes = [size.replace("x", ", ") for size in (items, group)]
    shape = f"groups(dim3({sizes[0]}), dim3({sizes[1]})), dim3({sizes[1]})"
    return f"{source}\nvoid run() {{\n{buffers}{kernel}<<<{shape}>>>({arguments});\n}}"


def output_of(*command: str | Path) -> str:
    try:
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    except FileNotFoundError:
        sys.exit(f"{command[0]} is not on PATH")
    if done.returncode:
        sys.exit(f"{command[0]} failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def build(cells: list[str], folder: Path) -> Path:
    cases = "".join(f"namespace case{n} {{\n{as_cuda(cell)}\n}}\n" for n, cell in enumerate(cells))
    calls = "".join(f"case{n}::run();\n" for n in range(len(cells)))
    main = f"int main() {{\n{calls}return cudaDeviceSynchronize();\n}}\n"
    source, program = folder / "cases.cu", folder / "cases"
    source.write_text(f'#include "opencl_as_cuda.cuh"\n{cases}{main}')
    output_of("nvcc", "-arch=native", "-I", HERE, "-o", program, source)
    return program


def count(program: Path) -> list[dict[str, str]]:
    """Nsight Compute's row for each launch."""
    metrics = ",".join(METRICS.values())
    options = ["--csv", "--page=raw", "--print-units=base", "--clock-control=none"]
    lines = output_of("ncu", *options, "--metrics", metrics, program).splitlines()
    rows = csv.DictReader(line for line in lines if line.startswith('"'))
    return [row for row in rows if row["ID"]]


def main() -> None:
    cases = json.loads(CASES.read_text())
    with tempfile.TemporaryDirectory() as folder:
        rows = count(build([case["cell"] for case in cases], Path(folder)))
    same = 0
    for case, row in zip(cases, rows, strict=True):
        counts = {name: int(row[metric].replace(",", "")) for name, metric in METRICS.items()}
        if counts == case.get("counts"):
            same += 1
        else:
            print(case["name"], *counts.values())
            case.update(gpu=row["device__attribute_display_name"], counts=counts)
    CASES.write_text(json.dumps(cases, indent=1) + "\n")
    print(f"{same} of {len(cases)} cases were counted as before")


if __name__ == "__main__":
    main()
