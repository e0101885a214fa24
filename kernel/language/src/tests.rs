mod expressions;

use crate::cell::{self, Cell};
use crate::launch::{Argument, CHECK, Call, GLOBAL, LOCAL, Launch};
use crate::options::Options;
use crate::*;
use clbook_report::{Code, Result, Source};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::sync::Arc;

const KNOWN: [&str; 3] = ["buffer", "launch", "show"];

/// `N` is 4, `a` holds the `int`s 0 to 3, and `m` is a grid of bodies.
struct Known([Buffer; 2]);

impl Scope for Known {
    fn number(&self, name: &str) -> Option<Result<Number>> {
        (name == "N").then_some(Ok(Number::Int(4)))
    }

    fn outline(&self, name: &str) -> Option<&Buffer> {
        self.0.iter().find(|it| it.name == name)
    }
}

fn parse<T>(text: &str, with: impl Fn(&mut Parser) -> Result<T>) -> Result<T> {
    let source = Source::new("cell", text);
    let counting = Vec::from_iter((0..4i32).flat_map(i32::to_le_bytes));
    let known = Known([
        Buffer::new("a", named("int"), vec![4], counting),
        Buffer::new("m", body(), vec![2, 2], vec![0; 48]),
    ]);
    let mut parser = Parser::new(&source, 0..source.text.len(), "usage", &known)?;
    let parsed = with(&mut parser)?;
    parser.finish().map(|()| parsed)
}

fn launch(parser: &mut Parser) -> Result<Launch> {
    let call = Call::parse(parser)?;
    Ok(Launch::new(call, &Options::parse(parser, &[GLOBAL, LOCAL, CHECK])?))
}

fn filled(element: &Type, count: usize, text: &str) -> String {
    let whole = Type::Array(Box::new(element.clone()), count);
    match parse(text, |p| Contents::parse(p, &[count])).and_then(|contents| match contents {
        Contents::Values(values) => values.to_bytes(&whole, element),
        Contents::Copy(view, _) => view.converted(element),
        Contents::File(file) => panic!("{}", file.path),
    }) {
        Ok(bytes) => whole.format(&bytes),
        Err(error) => format!("{}: {} ({})", error.code, error.message, error.help),
    }
}

fn named(name: &str) -> Type {
    Type::named(name).unwrap()
}

fn body() -> Type {
    let field =
        |name: &str, offset, ty| Field { name: name.into(), offset, ty, spelling: String::new() };
    let fields =
        vec![field("mass", 0, named("float")), field("at", 4, Type::Array(named("int").into(), 2))];
    Type::Struct(Arc::new(Struct {
        name: "Body".into(),
        size: 12,
        align: 4,
        is_union: false,
        fields,
    }))
}

#[test]
fn lists_follow_the_rules_of_c() {
    assert_eq!(filled(&named("int"), 4, "{1, -0x10, 'a',}"), "{1, -16, 97, 0}");
    assert_eq!(filled(&named("int"), 4, "{[2] = 5, 6}"), "{0, 0, 5, 6}");
    assert_eq!(filled(&named("int"), 3, "{08, 010, 09}"), "{8, 8, 9}");
    assert_eq!(filled(&named("int2"), 2, "{[0][0] = 1, 2, 3}"), "{{1, 2}, {3, 0}}");
    assert_eq!(filled(&body(), 2, "{[0].at[0] = 1, 2, 3}"), "{{0, {1, 2}}, {3, {0, 0}}}");
    assert_eq!(filled(&named("float3"), 2, "{1, 2, 3, .5f}"), "{{1, 2, 3}, {0.5, 0, 0}}");
    assert_eq!(filled(&named("int2"), 2, "{(int2)(7), {.y = 1}}"), "{{7, 7}, {0, 1}}");
    assert_eq!(
        filled(&body(), 2, "{{.at[1] = 3, .mass = 2}, 1, 2, 3}"),
        "{{2, {0, 3}}, {1, {2, 3}}}"
    );
}

#[test]
fn a_negative_zero_is_shown_as_it_must_be_typed() {
    for ty in ["half", "float", "double"] {
        assert_eq!(filled(&named(ty), 3, "{-0.0, -0, -1.0}"), "{-0.0, 0, -1}");
    }
}

#[test]
fn generated_values_never_change() {
    assert_eq!(filled(&named("short2"), 2, "iota"), "{{0, 1}, {2, 3}}");
    assert_eq!(filled(&body(), 1, "fill(2)"), "{{2, {2, 2}}}");
    // SplitMix64's first outputs for seed 0 are e220a8397b1dcdaf and 6e789e6aa1b965f4.
    assert_eq!(filled(&named("int"), 2, "random(0)"), "{35, 0}");
    assert_eq!(filled(&named("float"), 1, "random(0)"), "{0.8833108}");
}

#[test]
fn bad_values_are_named() {
    for (ty, text, expected) in [
        (named("uchar"), "{256}", "`uchar` holds 0 to 255"),
        (named("uint"), "{-1}", "use `int` in place of `uint`"),
        (named("int"), "{1.5}", "whole numbers only"),
        (named("float"), "{1e39}", "up to about 3.4e38"),
        (named("int"), "{1, 2, 3}", "room for 2 values, and this list has 1 more"),
        (named("int"), "{[0][0] = 1}", "`int` has no elements"),
        (named("int"), "{1 2}", "expected `,` or `}`"),
        (named("int"), "{−1}", Code::TypographicCharacter.name()),
        (named("int"), "itoa", "did you mean `iota`?"),
        (body(), "{{.mas = 1}}", "did you mean `mass`?"),
        (named("int"), &"{".repeat(100_000), Code::LimitExceeded.name()),
    ] {
        let message = filled(&ty, 2, text);
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn each_leaf_has_its_name_and_a_long_value_is_abridged() {
    let bodies = Type::Array(body().into(), 2);
    let names = Vec::from_iter((0..bodies.leaf_count()).map(|leaf| bodies.leaf_name(leaf)));
    assert_eq!(names.join(" "), "[0].mass [0].at[0] [0].at[1] [1].mass [1].at[0] [1].at[1]");
    let cube = (0..4).fold(named("int"), |inner, _| Type::Array(inner.into(), 32));
    assert!(cube.format(&vec![0; cube.size()]).len() < 5000);
}

#[test]
fn work_sizes_may_be_spelt_in_several_ways() {
    for size in
        ["8x4", "8 x 4", "8X4", "8×4", "8,4", "(8, 4)", "8x 4", "(2 * N, N)", "8xN", "2*N x len(a)"]
    {
        let text = format!("k(a, local(2)) global = {size} check=off;");
        let launch = parse(&text, self::launch).unwrap();
        assert_eq!((launch.global, launch.check), (vec![8, 4], Some(false)), "{size}");
        assert!(matches!(launch.arguments[1].0, Argument::Local(2)));
    }
    assert!(parse("k() global=1,024", launch).is_err());
}

#[test]
fn only_lines_that_name_a_directive_leave_the_program() {
    let text = "\u{feff}\r\n %%opencl -D N=2 // why\r\nx = a\r\n% 2\r\n%n;\r\n/*\r\n%show a\r\n*/\r\n\t%buffer int a[2] = {1,\r\n2}\r\ny;";
    let Ok(Cell::Program { options, body }) = cell::parse(&Source::new("cell", text), &KNOWN)
    else {
        panic!()
    };
    assert_eq!(options, ["-D", "N=2"]);
    assert_eq!(body.code.split_whitespace().collect::<String>(), "x=a%2%n;/*%showa*/y;");
    assert_eq!(body.directives.iter().map(|d| d.span().line()).collect::<Vec<_>>(), [9]);
}

fn cell_text() -> impl Strategy<Value = String> {
    let pieces = "%%opencl|%%sycl| --header |%buffer |iota|random|load|mass|at|\\(int2\\)|:|%launch |k\\(|global=|a|m|N|i|row|sum\\(|==|<<|[+?!%<&]|fill|local|[-{}()\\[\\],.=x\"'/*\\\\ \n]|[0-9]{1,22}|\\PC";
    proptest::string::string_regex(&format!("({pieces}){{0,30}}")).unwrap()
}

/// Lists that parse, with any designators and nesting.
fn list_text() -> impl Strategy<Value = String> {
    let items =
        |item| proptest::collection::vec(("((\\[[0-2]\\]|\\.at|\\.mass){1,3}=)?", item), 0..5);
    let number = "[0-9]".prop_map(String::from);
    number.prop_recursive(4, 24, 4, move |item| {
        let spell = |(path, value): (String, String)| path + &value;
        items(item).prop_map(move |all| {
            format!("{{{}}}", Vec::from_iter(all.into_iter().map(spell)).join(","))
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_text_parses_or_gets_help(text in cell_text()) {
        let results = [
            cell::parse(&Source::new("cell", &text), &KNOWN).map(drop),
            parse(&text, launch).map(drop),
            parse(&text, Value::parse).and_then(|value| value.to_bytes(&body())).map(drop),
            parse(&text, |p| Contents::parse(p, &[2, 2])).map(drop), parse(&text, claim::Claim::parse).map(drop),
            parse(&text, |p| p.type_name().and(p.string("a name"))).map(drop),
            parse(&format!("m{text}"), View::parse).map(drop),
        ];
        for error in results.into_iter().filter_map(Result::err) {
            prop_assert!(error.render().contains("help: "));
        }
    }

    #[test]
    fn a_list_fills_its_type_as_its_own_format_does_or_gets_help(text in list_text()) {
        let first = filled(&body(), 2, &format!("{{{text}}}"));
        match first.starts_with('{') {
            true => prop_assert_eq!(filled(&body(), 2, &first), first),
            false => prop_assert!(!first.ends_with("()")),
        }
    }

    #[test]
    fn a_program_keeps_every_byte_in_its_place(text in cell_text()) {
        let source = Source::new("cell", &format!("%%opencl\n{text}"));
        let Ok(Cell::Program { body, .. }) = cell::parse(&source, &KNOWN) else { panic!() };
        prop_assert_eq!(body.code.len(), source.text.len());
        prop_assert!(body.code.bytes().zip(source.text.bytes()).all(|(kept, was)| kept == was || kept == b' '));
    }

    #[test]
    fn a_formatted_value_reads_back_the_same(bytes: [u8; 8], scalar in proptest::sample::select(&Scalar::ALL[..])) {
        let ty = Type::Scalar(scalar);
        let again = parse(&ty.format(&bytes), Value::parse).unwrap().to_bytes(&ty).unwrap();
        prop_assert_eq!(ty.format(&again), ty.format(&bytes));
    }
}
