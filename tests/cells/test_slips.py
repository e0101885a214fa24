"""A slip of the fingers gets an error at the slip, and advice that mends it."""

import re

import pytest

import slips

SUM = """%%opencl
kernel void sum(global int *a) {
    for (int i = 1; i < 4; i++) {
        a[0] += a[i];
    }
    a[1] = 0;
}
%buffer int a[4] = {1, 2, 3, 4}
%launch sum(a) global=1
%expect a == {10, 0, 3, 4}
%show a"""


@pytest.mark.parametrize(
    ("language", "sample"),
    [("opencl", 150), ("rust", 6), pytest.param("sycl", 4, marks=pytest.mark.sycl)],
)
def test_a_sample_of_slips_in_the_lessons(kernel, language, sample):
    results = list(slips.trials(kernel, slips.choose(language, sample, seed=1)))
    bad = [f"{v}: {slip}: {error}" for slip, v, error in results if v not in ("good", "accepted")]
    assert bad == []
    assert sum(verdict == "good" for _, verdict, _ in results) > 0.8 * sample


@pytest.mark.parametrize(("deleted", "opened"), [(7, 2), (5, 3)], ids=["kernel", "loop"])
@pytest.mark.parametrize("indent", ["    ", "\t"], ids=["spaces", "tabs"])
def test_a_missing_brace_is_traced_to_its_partner(kernel, deleted, opened, indent):
    lines = SUM.replace("    ", indent).split("\n")
    del lines[deleted - 1]
    cell = kernel.run("\n".join(lines))
    [error] = cell.diagnostics
    assert (error.message, error.line) == ("this `{` is never closed", opened)
    before = re.search(r"before line (\d+)", error.help)
    lines.insert(int(before[1]) - 1 if before else 6, "}")
    kernel.ok("\n".join(lines))


@pytest.mark.parametrize(
    ("right", "typed", "line", "message"),
    [
        ("i++) {", "i++)", 3, "a `{` is missing here"),
        ("a[i]", "ai]", 4, "this `]` closes nothing"),
        ("a[i]", "a[i)", 4, "this `[` is closed by a `)`"),
        ("*a) {", "*a {", 2, "this `(` is never closed"),
        ("a[1] = 0;", 'printf("done);', 6, 'this `"` is never closed'),
        ("a[1] = 0;", "a[1] = 'x;", 6, "this `'` is never closed"),
        ("0;\n}", "0;\n}\n}", 8, "this `}` closes nothing"),
        ("{1, 2, 3, 4}", "{1,\n  2,\n  3, 4", 8, "this `{` is never closed"),
        ("{1, 2, 3, 4}", "1,\n  2,\n  3, 4}", 8, "a list of values needs braces"),
    ],
)
def test_other_brackets_without_a_partner(kernel, right, typed, line, message):
    [error] = kernel.run(SUM.replace(right, typed)).diagnostics
    assert (error.line, error.message) == (line, message)


@pytest.mark.parametrize(
    ("code", "line", "words"),
    [
        ("#define TWICE(x) (2 * (x)\n\n\nint f() { return TWICE(1); }", 2, "`(` is never closed"),
        ("#define TWICE(x) (2 * (x))\nint f() {\n  return TWICE(1;\n}", 4, "`(` is never closed"),
        ("#ifdef NOT_SET\n(\n#endif\nint f() { return 1 }", 5, "expected ';'"),
        ("#define FOREVER for (;;) {\nint f() { FOREVER } return 1 }", 3, "expected ';'"),
        ("int f() {\n  return 1; /* one\n}", 3, "unterminated /* comment"),
        ("int f();\n\nint g(int n)\n\n%who", 4, "expected"),
    ],
)
def test_the_preprocessor_and_comments_hide_no_slip_and_invent_none(kernel, code, line, words):
    error = kernel.fails(f"%%opencl\n{code}", "compile-error")
    assert error.line == line
    assert words in error.message


@pytest.mark.parametrize(
    ("code", "line", "message"),
    [
        ("for c in ['(', '['] {\n    drop c);\n}", 2, "this `)` closes nothing"),
        ('fn f<\'a>() {\n    if true {\n        let _ = "}";\n}', 2, "this `{` is never closed"),
        ("if true {\n} ellse {\n    println!();\n}", 2, "`ellse` is not a keyword of Rust"),
        ("unsaf {\n    let n = 1;\n}", 1, "`unsaf` is not a keyword of Rust"),
    ],
)
def test_a_rust_cell_names_its_slip_too(kernel, code, line, message):
    error = kernel.fails(code, "compile-error")
    assert (error.line, error.message) == (line, message)


@pytest.mark.sycl
def test_a_sycl_cell_names_the_open_brace_too(kernel):
    code = "%%sycl\nint main() {\n  for (;;) {\n    break;\n  return 0;\n}"
    error = kernel.fails(code, "compile-error")
    assert (error.message, error.line) == ("this `{` is never closed", 3)


@pytest.mark.parametrize(
    ("code", "typed", "meant"),
    [
        ("kernel void q(globl float *a) {}", "globl", "global"),
        ("kernel void q(const __golbal int *a, int *b) {}", "__golbal", "__global"),
        ("kernel void q(float locl *a) {}", "locl", "local"),
        ("kernel void q(constnat float4 *a) {}", "constnat", "constant"),
        ("kernel void q(global unsigned itn *a) {}", "itn", "int"),
        ("kernel void q() { fro (int i = 0; i < 2; i++) {} }", "fro", "for"),
        ("void q(int n) { fi (n) n = 0; }", "fi", "if"),
        ("void q(int n) { if (n) {} esle { n = 1; } }", "esle", "else"),
        ("typedef strcut { int n; } S;", "strcut", "struct"),
        ("#defien N 4", "#defien", "#define"),
    ],
)
def test_a_misspelt_keyword_gets_the_right_one(kernel, code, typed, meant):
    error = kernel.fails(f"%%opencl\n{code}", "compile-error")
    assert f"`{typed}`" in error.message
    assert (error.line, error.help) == (2, f"did you mean `{meant}`?")
    kernel.ok("%%opencl\n" + code.replace(typed, meant).replace(", int *b", ""))


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("printf", "\nvoid printf(int n) {}"),
        ("as_float", "\nfloat as_float(uint n) { return n; }"),
        ("dot", "\nint dot(float a, float b) { return 1; }\nint f() { return dot(1, 2); }"),
        ("M_PI", "\nconstant float M_PI = 3.14f;"),
        ("step", "\nconstant float step = 0.5f;"),
    ],
)
def test_a_name_that_a_built_in_has(kernel, name, code):
    error = kernel.fails(f"%%opencl\n{code}", "compile-error")
    assert (error.line, error.message) == (3, f"a built-in already has the name `{name}`")
    kernel.ok("%%opencl\n" + code.replace(name, re.search("`(.*)`", error.help)[1]))


@pytest.mark.parametrize(
    ("name", "call", "value"),
    [("dot", "dot(v, v)", 25), ("length", "length(v)", 5)],
)
def test_a_kernel_may_call_the_built_in_of_its_own_name(kernel, name, call, value):
    kernel.ok(
        f"%%opencl\nkernel void {name}(global float *a) {{ float2 v = {{3, 4}}; *a = {call}; }}\n"
        f"%buffer float a[1]\n%launch {name}(a) global=1\n%expect a == {{{value}}}"
    )


def test_a_misspelt_as_is_not_taken_for_a_buffer(kernel):
    error = kernel.fails("%buffer int a[2]\n%show a sa plot", "unknown-name")
    assert error.help == "did you mean `as`?"


def test_a_second_definition_is_not_blamed_on_a_built_in(kernel):
    error = kernel.fails("%%opencl\nvoid f() {}\nvoid f() {}", "compile-error")
    assert error.message == "redefinition of 'f'"


def test_a_call_is_not_taken_for_a_keyword(kernel):
    error = kernel.fails("%%opencl\nvoid q(int n) { fi(n); }", "compile-error")
    assert "did you mean" not in error.help


@pytest.mark.parametrize(
    ("code", "spelt"),
    [
        ("kernel void k() { event_t e[2] = {}; }", "`event_t e[2] = {0}`"),
        ("typedef event_t E;\nkernel void k() { E e; max(&e, 1); }", "(event_t *, int)"),
        ("kernel void k(global int *a) { cl_mem_fence_flags *p = a; }", "cl_mem_fence_flags *p"),
    ],
)
def test_a_type_that_clbook_does_not_know_keeps_its_name(kernel, code, spelt):
    first = kernel.run(f"%%opencl\n{code}").diagnostics[0]
    assert spelt in first.message + first.help


@pytest.mark.parametrize("declaration", ["event_t e", "cl_mem_fence_flags e"])
def test_the_cure_for_an_unset_variable_names_its_type(kernel, declaration):
    use = "wait_group_events(1, &e)" if "event" in declaration else "a[e] = 1"
    code = f"%%opencl\nkernel void k(global int *a) {{ {declaration}; {use}; }}\n"
    cell = kernel.run(code + "%buffer int a[4]\n%launch k(a) global=1")
    assert f"`{declaration} = 0" in cell.diagnostics[0].help


@pytest.mark.parametrize(
    "code", ["%repeat", "%rest 3", "%result", "% reset", "%%opencl\n%preset x", "%help repeat"]
)
def test_no_guess_erases_the_notebook(kernel, code):
    assert "reset" not in kernel.fails(code, "unknown-name").help


def test_the_advice_on_memory_frees_one_buffer_and_keeps_the_rest(new_kernel):
    kernel = new_kernel(env={"CLBOOK_BUFFER_MIB": "1"})
    kernel.ok("%buffer int kept[1] = {7}\n%buffer char old[1000000]")
    error = kernel.fails("%buffer char new[1000000]", "limit-exceeded")
    assert "%reset" not in error.help
    kernel.ok(re.search("`(%buffer .*?)`", error.help)[1])
    kernel.ok("%buffer char new[1000000]\n%expect kept == {7}")
