"""Jupyter's own conformance suite, which validates every message against the specification."""

import jupyter_kernel_test

from client import TIMEOUT


class TestConformance(jupyter_kernel_test.KernelTests):
    kernel_name = "clbook"

    code_hello_world = r"""%%opencl
kernel void hello() { printf("hello, world\n"); }
%launch hello() global=1"""
    code_stderr = 'eprintln!("oops");'
    code_generate_error = "%show nothing"
    code_execute_result = ({"code": "6 * 7", "result": "42"},)
    code_display_data = ({"code": "%buffer int a[4] = iota\n%show a", "mime": "text/html"},)
    code_history_pattern = "6 ?*"
    supported_history_operations = ("tail", "range", "search")
    completion_samples = ({"text": "%laun"},)
    code_inspect_sample = "%launch"
    complete_code_samples = ("%who", "let x = 1;", code_hello_world)
    incomplete_code_samples = ("fn f() {", "%%opencl\nkernel void k() {")

    # clbook has no pager and no cell that clears its output. These would skip themselves.
    test_pager = None
    test_clear_output = None

    def execute_helper(self, code, timeout=TIMEOUT, **options):
        """The suite allows 15 s, which a first Rust cell can exceed on a busy machine."""
        return super().execute_helper(code, timeout, **options)
