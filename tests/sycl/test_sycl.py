"""`%%sycl` cells, on the real compiler."""

import os

import pytest

pytestmark = pytest.mark.sycl

HEAD = "%%sycl\n#include <sycl/sycl.hpp>\n#include <iostream>\n"


def program(body, before=""):
    """A cell whose `before` starts on line 4, with `main` after it."""
    return f"{HEAD}{before}int main() {{\n{body}\n}}\n"


def member(declaration, prepare, captures, value):
    return program(
        "sycl::queue q; S().run(q);",
        f"""struct S {{ {declaration} = {{1, 2, 3}}; void run(sycl::queue &q) {{ {prepare}
  q.submit([&](sycl::handler &h) {{ sycl::stream out(1024, 64, h);
    h.single_task([{captures}] {{
      out << {value} << sycl::endl; }}); }}).wait(); }} }};
""",
    )


def compiled(cell):
    return any("Compiling" in str(message["content"].get("data")) for message in cell.messages)


def test_buffers_usm_and_marray_work_and_an_unchanged_cell_is_not_compiled_again(kernel):
    code = program(f"""sycl::queue q; int host[2] = {{1, 2}};
int *shared = sycl::malloc_shared<int>(1, q);
sycl::marray<int, 2> m{{10, 20}};
{{ sycl::buffer b(host, sycl::range(2));
  q.submit([&](sycl::handler &h) {{ sycl::accessor a(b, h);
    h.single_task([=] {{ a[1] += m[1]; *shared = 7; }}); }}); }}
std::cout << host[1] << " " << *shared; // {os.getpid()}""")
    first, again = kernel.ok(code), kernel.ok(code)
    assert (first.stdout, first.stderr, first.diagnostics) == ("22 7", "", [])
    assert (again.stdout, compiled(first), compiled(again)) == ("22 7", True, False)


def test_older_spellings_work(kernel):
    cell = kernel.ok("""%%sycl\r
#include <CL/sycl.hpp>\r
int main() { cl::sycl::queue q(cl::sycl::default_selector{});
  q.submit([&](cl::sycl::handler &h) { cl::sycl::stream out(256, 64, h);
    h.single_task<class old>([=] { out << "old" << cl::sycl::endl; }); }); q.wait(); }""")
    assert (cell.stdout, cell.diagnostics) == ("old\n", [])


def test_the_old_alias_is_to_be_deleted(kernel):
    code = (
        "%%sycl\n#include <CL/sycl.hpp>\nnamespace sycl = cl::sycl;\nint main() { sycl::queue q; }"
    )
    cell = kernel.run(code)
    [found] = cell.diagnostics
    assert (found.line, found.help.split(":")[0]) == (3, "delete this line")


@pytest.mark.parametrize("statement", ["std::cout << 1 << std::endl;", 'printf("%d", 1);'])
def test_host_output_in_a_kernel_is_one_short_error(kernel, statement):
    cell = kernel.run(program(f"sycl::queue q; q.single_task([=] {{\n{statement}\n}}).wait();"))
    [found] = cell.diagnostics
    assert (found.code, found.line) == ("host-io", 6)
    assert "sycl::stream" in found.help
    assert len(f"{cell.text}\n{cell.traceback}".splitlines()) <= 15
    assert "<details>" in cell.displays[0]["text/html"]


def test_implicit_this_is_a_host_pointer(kernel):
    assert kernel.fails(member("int ls[3]", "", "=", "ls[1]"), "host-pointer").line == 7


def test_a_decayed_array_is_a_host_pointer_even_when_it_works(kernel):
    cell = kernel.run(member("int ls[3]", "", "=, p = this->ls", "p[1]"))
    [found] = cell.diagnostics
    assert (found.code, found.line, found.related_lines) == ("host-pointer", 6, [5])
    assert cell.stdout == "2\n"


@pytest.mark.parametrize(
    "form",
    [("int ls[3]", "auto &p = this->ls;", "="), ("std::array<int, 3> ls", "", "=, p = this->ls")],
)
def test_copied_members_are_quiet(kernel, form):
    cell = kernel.ok(member(*form, "p[1]"))
    assert (cell.stdout, cell.diagnostics) == ("2\n", [])


def test_output_is_never_lost_for_want_of_a_wait(kernel):
    code = program("""sycl::queue q; q.submit([&](sycl::handler &h) { sycl::stream out(256, 64, h);
h.single_task([=] { out << "late" << sycl::endl; }); });""")
    for _ in range(20):
        cell = kernel.ok(code)
        assert (cell.stdout, cell.codes) == ("late\n", ["missing-wait"])


@pytest.mark.parametrize(
    ("ending", "cause"),
    [
        ("return 3;", "status 3"),
        ('throw std::runtime_error("oh <no>");', "oh <no>"),
        ("*(volatile int *)8 = 1;", "segmentation fault"),
    ],
)
def test_a_bad_end_fails_only_the_cell(kernel, ending, cause):
    kernel.ok("%buffer int kept[1] = {5}")
    cell = kernel.run(program(f'std::cout << "so far"; {ending}'))
    assert (cell.ename, cell.stdout) == ("program-failed", "so far")
    assert cause in cell.diagnostic("program-failed").message
    kernel.ok("%expect kept == {5}")


def test_errors_name_the_line_or_the_cause(kernel):
    assert kernel.fails(program("int x = 1;\nnope(x);"), "compile-error").line == 6
    assert "no `main`" in kernel.fails("%%sycl\nint f() { return 1; }", "compile-error").message


def test_options_are_arguments_and_never_reach_a_shell(kernel):
    code = '#include <cstdio>\nint main() { std::printf("%s", TEXT); }'
    cell = kernel.ok(f"%%sycl '-DTEXT=\"$(touch made); a\"'\n{code}")
    assert cell.stdout == "$(touch made); a"
    assert not (kernel.cwd / "made").exists()


def test_the_compiler_and_the_program_can_be_interrupted(kernel):
    code = program(f'std::cout << "go"; for (volatile int i = {os.getpid()};;) i = i + 0;')
    request = kernel.submit(code, stop_on_error=False)
    kernel.wait_for(request, lambda message: message["msg_type"] == "display_data")
    kernel.manager.interrupt_kernel()
    assert "the compiler" in kernel.finish(request).diagnostic("interrupted").message
    request = kernel.submit(code, stop_on_error=False)
    kernel.wait_for_stdout(request, "go")
    kernel.manager.interrupt_kernel()
    assert "the program" in kernel.finish(request).diagnostic("interrupted").message


def test_two_kernels_share_a_new_cache(new_kernel, tmp_path):
    kernels = [new_kernel(env={"XDG_CACHE_HOME": str(tmp_path)}) for _ in range(2)]
    requests = [kernel.submit(program('std::cout << "shared";')) for kernel in kernels]
    cells = [kernel.finish(request) for kernel, request in zip(kernels, requests, strict=True)]
    assert [cell.stdout for cell in cells] == ["shared", "shared"]
    assert len(list(tmp_path.glob("clbook/sycl/programs/*"))) == 1


def test_a_damaged_header_falls_back_to_the_plain_command(new_kernel, tmp_path):
    kernel = new_kernel(env={"XDG_CACHE_HOME": str(tmp_path)})
    kernel.ok(program(""))
    [header] = tmp_path.glob("clbook/sycl/headers-*/device.pch")
    header.write_bytes(b"damaged")
    assert kernel.ok(program('std::cout << "plain";')).stdout == "plain"


def test_a_failed_assertion_is_reported_at_its_line(kernel):
    found = kernel.fails(program("assert(1 > 2);", "#include <cassert>\n"), "program-failed")
    assert (found.line, found.message) == (6, "the assertion `1 > 2` does not hold")


def test_the_log_names_no_folder_of_the_user(kernel):
    cell = kernel.run(program('sycl::queue().single_task([] { std::cout << "x"; });'))
    assert cell.ename == "host-io"
    assert os.environ["XDG_CACHE_HOME"] not in cell.displays[0]["text/html"]


def test_a_programs_own_macros_are_left_alone(kernel):
    assert kernel.ok(program("std::cout << a;", "#define a 2\n")).stdout == "2"


def test_a_header_named_by_a_macro_is_read_again(kernel):
    code = program("std::cout << N;", f'#define NAME "{kernel.cwd}/n.h"\n#include NAME\n')
    for n in "12":
        (kernel.cwd / "n.h").write_text(f"#define N {n}\n")
        assert kernel.ok(code).stdout == n


@pytest.mark.parametrize("include", ["#include <n.h>", '#/**/include "{folder}/n.h"'])
def test_a_cached_program_ends_with_any_header_that_it_read(new_kernel, tmp_path, include):
    (tmp_path / "n.h").write_text('#include "inner.h"\n')
    (inner := tmp_path / "inner.h").write_text("#define N 1\n")
    kernel = new_kernel(env={"CPATH": str(tmp_path)})
    code = program("std::cout << N;", include.format(folder=tmp_path) + "\n")
    first, again = kernel.ok(code), kernel.ok(code)
    assert (first.stdout, again.stdout, compiled(again)) == ("1", "1", False)
    # The size and the date stay, as they may when a file is copied.
    before = inner.stat()
    inner.write_text("#define N 2\n")
    os.utime(inner, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert kernel.ok(code).stdout == "2"


@pytest.mark.parametrize(
    ("name", "lines"),
    [("fenv.h", '#include "fenv.h"'), ("n.h", '#if __has_include("n.h")\n#define N 3\n#endif')],
)
def test_a_header_that_appears_later_is_read(new_kernel, tmp_path, name, lines):
    kernel = new_kernel(cwd=tmp_path)
    code = f"%%sycl\n{lines}\n#ifndef N\n#define N 0\n#endif\nint main() {{ return N; }}"
    kernel.ok(code)
    (tmp_path / name).write_text("#define N 3\n")
    assert "status 3" in kernel.fails(code, "program-failed").message
