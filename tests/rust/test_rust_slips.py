"""A slip in a Rust cell is never silent, and the advice about it is in Rust."""

import pytest

from client import has_ended, wait_until


@pytest.fixture(scope="module", autouse=True)
def _kernels(kernel):
    kernel.ok("""%%opencl
kernel void k(global int *n) { n[get_global_id(0)] += 1; }
kernel void tiles(local int *tile) {}
%buffer int n[4]""")
    kernel.ok('let n = cl::get::<i32>("n")?;')


@pytest.mark.parametrize(
    ("call", "code"),
    [("n.write(&[1, 2, 3]);", "bad-value"), ('cl::get::<i32>("absent");', "unknown-name")],
)
def test_a_dropped_refusal_fails_the_cell_at_its_line(kernel, call, code):
    assert kernel.fails(f"let first = 1;\n{call}\nlet last = 2;", code).line == 2


def test_a_result_may_be_dropped_if_it_is_ok_or_on_purpose(kernel):
    code = "n.write(&[1, 2, 3, 4]);\nlet _ = n.write(&[0]);\nn.write(&[0]).is_err()"
    cell = kernel.ok(code)
    assert (cell.result, cell.diagnostics) == ("true", [])
    kernel.ok("%expect n == {1, 2, 3, 4}")


def test_any_other_dropped_error_is_a_warning(kernel):
    assert kernel.ok('\nstd::fs::read("absent");').diagnostic("rust-error").line == 2


@pytest.mark.parametrize(
    "code",
    [
        'let size = 4;\ncl::launch("k").global(size).arg(&n);',
        'for _ in 0..2 {\n    cl::launch("k").global(4).arg(&n);\n}',
    ],
)
def test_a_launch_that_is_never_run_is_an_error(kernel, code):
    error = kernel.fails(code, "compile-error")
    assert (error.message, error.line) == ("this launch is never run", 2)
    assert "`.run()?;`" in error.help
    kernel.ok(code.replace("(&n);", "(&n).run()?;"))


def test_a_launch_as_the_cells_value_is_pointed_out(kernel):
    warning = kernel.ok('\ncl::launch("k").global(4)').diagnostic("compile-warning")
    assert (warning.message, warning.line) == ("this launch is never run", 2)


@pytest.mark.parametrize(
    "code",
    [
        "let x = 2; assert_eq!(x, 3);",
        'let x: i32 = "two".parse()?;',
        'drop(x); panic!("moved");',
        "let x = 2; n.write(&[x])?;",
    ],
)
def test_a_failed_cell_names_the_variable_that_it_loses(kernel, code):
    kernel.ok('let x = String::from("one"); let spared = 7;')
    cell = kernel.run(code)
    assert cell.status == "error"
    assert any("went the variable `x`" in it.message for it in cell.diagnostics), cell
    assert not any("variables from earlier cells are kept" in it.help for it in cell.diagnostics)
    assert "`x` existed" in kernel.fails("x", "compile-error").help
    assert kernel.ok("spared").result == "7"


@pytest.mark.parametrize("pattern", ["[a, _] = [2, 3]", "&a = &2"])
def test_any_pattern_makes_a_variable_anew(kernel, pattern):
    kernel.ok("let a = 1;")
    kernel.ok(f"let {pattern};")
    assert kernel.ok("a").result == "2"


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (
            "struct In { v: i32 } struct Out { i: In } let held = Out { i: In { v: 1 } };",
            "struct In { v: f32 }",
        ),
        ("struct Own(u8); let held = vec![Own(1)];", "struct Own(u64);"),
        (
            "type Id = u8; struct Tag { id: Id } let held = Some(Tag { id: 1 });",
            "type Id = [u64; 4];",
        ),
        (
            "const N: usize = 1; struct Row([u8; N]); let held = Row([1; N]);",
            "const N: usize = 64;",
        ),
    ],
)
def test_a_new_definition_drops_the_variables_that_hold_the_old(kernel, before, after):
    kernel.ok(f"{before} let spared = 7;")
    kernel.fails(f'{after} let wrong: i32 = "";', "compile-error")
    assert kernel.ok(before.split(" let held")[0] + " let _ = &held;").diagnostics == []
    assert "the variable `held`" in kernel.ok(after).diagnostic("variables-lost").message
    kernel.fails("let _ = &held;", "compile-error")
    assert kernel.ok("spared").result == "7"


def test_a_new_derive_or_a_remade_variable_needs_no_warning(kernel):
    kernel.ok("struct Dot { x: i32 } let dot = Dot { x: 1 };")
    assert kernel.ok("#[derive(Debug)] struct Dot { x: i32 }\ndot").result == "Dot { x: 1 }"
    cell = kernel.ok("struct Dot { x: f32 } let dot = Dot { x: 0.5 };\ndot.x")
    assert (cell.result, cell.diagnostics) == ("0.5", [])


@pytest.mark.parametrize("victim", [-1, 0], ids=["runtime", "host"])
def test_a_process_that_ended_while_idle_costs_no_cell(new_kernel, victim):
    kernel = new_kernel()
    kernel.ok("let gone = 1;")
    process = [it for it in kernel.processes() if "clbook-rust-host" in it.cmdline()[0]][victim]
    process.kill()
    wait_until(lambda: has_ended(process), "the process to end")
    cell = kernel.ok("6 * 7")
    assert cell.result == "42"
    assert "the variable `gone`" in cell.diagnostic("variables-lost").message


def answer(kernel, code, *lines):
    msg_id, questions = kernel.submit(code, allow_stdin=True), []
    for line in lines:
        questions.append(kernel.receive(kernel.client.get_stdin_msg))
        kernel.client.input(line)
    return kernel.finish(msg_id), questions


READ_LINE = "let mut line = String::new(); std::io::stdin().read_line(&mut line)?; line"


@pytest.mark.parametrize(
    ("code", "lines", "result"),
    [
        (READ_LINE, ["Zoë"], '"Zoë\\n"'),
        ("std::io::stdin().lines().flatten().collect::<String>()", ["a", "b", "\x04"], '"ab"'),
    ],
)
def test_reading_stdin_asks_the_user(kernel, code, lines, result):
    assert answer(kernel, code, *lines)[0].result == result


def test_reading_stdin_fails_when_the_front_end_takes_none(kernel):
    assert "nobody answered the prompt" in kernel.fails(READ_LINE, "rust-error").message


@pytest.mark.parametrize(
    "code", ['println!("menu"); cl::input("? ")?;', f'print!("menu"); {READ_LINE}']
)
def test_text_is_sent_before_the_prompt_that_follows_it(kernel, code):
    msg_id = kernel.submit(code, allow_stdin=True)
    question = kernel.receive(kernel.client.get_stdin_msg)
    text = kernel.wait_for(msg_id, lambda message: message["msg_type"] == "stream")
    kernel.client.input("1")
    assert kernel.finish(msg_id).stdout.strip() == "menu"
    assert text["header"]["date"] <= question["header"]["date"]


@pytest.mark.parametrize(
    ("code", "advice"),
    [
        ('cl::launch("k").global(4).arg(&n).check(false).run()?;', "remove `.check(false)`"),
        ('cl::launch("k").global(4).local(3).arg(&n).run()?;', "`.global(6).local(3)`"),
        ('cl::launch("tiles").global(4).run()?;', "`cl::local(N)`"),
        ('cl::get::<f32>("zzz")?;', '`cl::buffer("zzz", &vec![0f32; 8])?`'),
    ],
)
def test_advice_is_spelt_in_rust(kernel, code, advice):
    [diagnostic] = kernel.run(code).diagnostics
    assert advice in diagnostic.help


@pytest.mark.parametrize(
    "code", ['let v = cl::buffer("v", &[1])?;\n%show v', 'println!(r#"{}"#, \'"\');\n  %who']
)
def test_a_directive_is_sent_to_a_cell_of_its_own(kernel, code):
    error = kernel.fails(code, "wrong-cell-type")
    assert error.line == 2
    assert "a cell of its own" in error.help
    assert "%%opencl" not in error.help


def test_a_directive_inside_a_string_is_text(kernel):
    assert kernel.ok('print!("a\n%show v");').stdout == "a\n%show v"
