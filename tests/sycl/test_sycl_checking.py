"""What the layer adds to a SYCL cell besides findings: traces, notes, and a word on a long run."""

from contextlib import suppress

import psutil
import pytest

pytestmark = pytest.mark.sycl


def program(body, options=""):
    """`body` starts on line 5."""
    head = f"%%sycl {options}\n#include <sycl/sycl.hpp>\n#include <iostream>\n"
    return (
        f"{head}int main() {{ sycl::queue q; int *v = sycl::malloc_shared<int>(64, q);\n{body}\n}}"
    )


STRAY = "q.parallel_for(65, [=](sycl::id<1> i) { v[i] = 7; }).wait(); std::cout << v[0];"
FINE = STRAY.replace("65", "64")


def says(kernel, request, text):
    kernel.wait_for(request, lambda message: text in str(message["content"].get("data")))


def test_host_data_under_a_live_buffer_is_not_right_by_luck(kernel):
    cell = kernel.ok(
        program("""alignas(4096) static int host[1024] = {1};
{ sycl::buffer b(host, sycl::range(1024));
  q.submit([&](sycl::handler &h) { sycl::accessor a(b, h); h.single_task([=] { a[0] = 2; }); });
  q.wait(); std::cout << host[0]; }
std::cout << host[0];""")
    )
    assert cell.stdout == "12"


def test_a_trace_is_of_the_launch_below_its_line(kernel):
    cell = kernel.ok(
        program("""q.parallel_for(64, [=](sycl::id<1> i) { v[i] = i; }).wait();
q.submit([&](sycl::handler &h) { sycl::local_accessor<int> tile(4, h); sycl::stream out(64, 8, h);
%trace group=1
h.parallel_for(sycl::nd_range<1>(8, 4), [=](sycl::nd_item<1> it) { int me = it.get_local_id(0);
  tile[me] = v[it.get_global_id(0)]; it.barrier();
  v[it.get_global_id(0)] = tile[3 - me]; if (me == 9) out << me; }); }).wait();
%trace
q.single_task([=] { v[0] += 1; }).wait(); std::cout << v[0] << v[4];""")
    )
    first, second = (it["text/plain"] for it in cell.displays if "trace of" in it["text/plain"])
    assert (cell.stdout, cell.diagnostics) == ("47", [])
    assert first.startswith("trace of the kernel on line 6: global=8 local=4")
    assert "only work-group 1 of 2" in first
    assert "tile" in first
    assert "_arg" not in first
    assert second.startswith("trace of the kernel on line 12: global=1 local=1")


def test_a_trace_that_meets_no_launch_or_is_miswritten_says_so(kernel):
    found = kernel.ok(program(f"{FINE}\n%trace")).diagnostic("no-trace")
    assert (found.line, "just above" in found.help) == (6, True)
    assert kernel.fails(program("%trace k(v) global=4"), "directive-syntax").line == 5


def test_a_large_launch_is_sampled_unless_all_is_asked_for(kernel):
    body = """float *f = sycl::malloc_shared<float>(4096, q);
q.parallel_for(4096, [=](sycl::id<1> i) { float x = i[0];
  for (int k = 0; k < 40000; k++) x = x * 0.5f + 1; f[i] = x; }).wait(); std::cout << f[9];"""
    [note] = kernel.ok(program(body)).diagnostics
    assert (note.code, note.line, "`check=on`" in note.help) == ("not-checked", 6, True)
    for option in ("check=on", "--check"):
        cell = kernel.ok(program(body, option))
        assert (cell.stdout, cell.diagnostics) == ("2", [])


def test_a_long_loop_of_launches_is_checked_at_its_start(kernel):
    body = """*v = 0; for (int k = 0; k < 5000; k++) q.single_task([=] { ++*v; }).wait();
std::cout << *v;"""
    cell = kernel.ok(program(body))
    assert cell.stdout == "5000"
    assert [it.message for it in cell.diagnostics] == [
        "only the program's first 2,000 launches are checked"
    ]


def test_without_the_checker_a_program_runs_and_says_so(kernel, new_kernel):
    for cell in (
        kernel.ok(program(FINE, "check=off")),
        new_kernel(env={"CLBOOK_CHECKER": "off"}).ok(program(FINE)),
    ):
        assert (cell.stdout, cell.codes) == ("7", ["not-checked"])


def test_a_layer_that_does_not_load_costs_only_the_check(kernel):
    hide = 'static int hidden = unsetenv("OPENCL_LAYERS");\nint main'
    cell = kernel.ok(program(FINE).replace("int main", hide))
    assert (cell.stdout, cell.codes) == ("7", ["not-checked"])


def test_a_simulator_that_dies_costs_only_the_check(new_kernel):
    kernel = new_kernel()
    slow = "for (int k = 0; k < 300000000; k++) v[0] = k; v[0] = 7;"
    code = program(f"q.single_task([=] {{ {slow} }}).wait(); std::cout << v[0];", "check=on")
    request = kernel.submit(code)
    says(kernel, request, "still being checked")
    for worker in kernel.processes():
        with suppress(psutil.NoSuchProcess):
            if "simulator" in worker.cmdline():
                worker.kill()
    cell = kernel.finish(request)
    assert (cell.status, cell.stdout, cell.codes) == ("ok", "7", ["not-checked"])
    assert kernel.fails(program(STRAY), "out-of-bounds").line == 5


def test_an_idle_program_is_told_of_its_host_accessor(kernel):
    code = program("""sycl::buffer<int> b(4);
sycl::host_accessor held(b); held[0] = 1;
q.submit([&](sycl::handler &h) { sycl::accessor a(b, h); h.single_task([=] { a[0]++; }); }).wait();
std::cout << sycl::host_accessor(b)[0];""")
    request = kernel.submit(code, stop_on_error=False)
    says(kernel, request, "idle. The usual cause is a `host_accessor`")
    kernel.manager.interrupt_kernel()
    found = kernel.finish(request).diagnostic("interrupted")
    assert (found.line, "braces of their own" in found.help) == (6, True)
    held = code.splitlines()[5]
    assert kernel.ok(code.replace(held, f"{{ {held} }}")).stdout == "2"


def test_a_busy_program_is_only_said_to_be_running(kernel):
    code = program(
        "sycl::buffer<int> b(1); sycl::host_accessor a(b); for (volatile int i = 0;;) i = 1;"
    )
    request = kernel.submit(code, stop_on_error=False)
    says(kernel, request, "The program is still running. ")
    kernel.manager.interrupt_kernel()
    assert "host_accessor" not in kernel.finish(request).diagnostic("interrupted").help


def test_a_kernel_may_wait_for_the_host(kernel):
    flag = "sycl::atomic_ref<int, sycl::memory_order::relaxed, sycl::memory_scope::system>{*v}"
    cell = kernel.ok(
        program(f"""*v = 0; auto done = q.single_task([=] {{ while ({flag} == 0) {{}} v[1] = 5; }});
{flag} = 1; done.wait(); std::cout << v[1];""")
    )
    assert (cell.stdout, cell.codes) == ("5", ["not-checked"])
