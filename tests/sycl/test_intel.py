"""Where Intel's CPU runtime, which comes with DPC++, differs from PoCL."""

from pathlib import Path

import pytest

import cases
from client import SYCL_CXX, start_kernel

pytestmark = pytest.mark.sycl

RECURSION = cases.FOLDER / "mistakes" / "recursion"


@pytest.fixture(scope="module")
def intel(jupyter_path):
    vendors = Path(SYCL_CXX).parent.parent / "etc/OpenCL/vendors"
    with start_kernel(jupyter_path=jupyter_path, env={"OCL_ICD_VENDORS": str(vendors)}) as running:
        assert running.driver == "Intel(R)"
        yield running


def test_recursion_is_placed_though_the_log_names_no_line(intel):
    assert intel.fails((RECURSION / "bad.cell").read_text(), "recursion").line == 3


def test_kernels_that_the_vectoriser_breaks_give_the_right_results(intel):
    assert intel.ok((RECURSION / "good.cell").read_text()).diagnostics == []
    cell = intel.ok("""%%opencl
kernel void fold(global const float *in, int n, global float *out) {
    int row = get_global_id(0);
    float sums[4] = {0};
    for (int j = 0; j < n; j++) sums[j % 4] += in[row * n + j];
    for (int s = 0; s < 4; s++) out[row * 4 + s] = sums[s];
}
%buffer float in[2][8] = iota
%buffer float out[2][4]
%launch fold(in, 8, out) global=2
%expect out == {{4, 6, 8, 10}, {20, 22, 24, 26}}""")
    assert cell.diagnostics == []
