use crate::*;
use clbook_report::{Code, Result, Source};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

fn piece(name: &str, code: &str) -> Piece {
    let source = Source::new(name, code);
    Piece { code: source.text.clone(), source }
}

fn read(code: &str) -> Result<(Unit, Model)> {
    let header = |include: &Include| {
        (include.name == "h.h").then(|| piece("h.h", "#pragma once\n#include \"h.h\"\nint helper;"))
    };
    let driver = [("__VERSION".to_owned(), "(2 + 1)".to_owned())].into();
    let defines = Defines { fixed: Vec::new(), given: vec!["N=4".to_owned()], driver };
    let unit = Unit::new(&piece("cell", code), &header, &defines)?;
    Model::new(&unit).map(|model| (unit, model))
}

fn expanded(code: &str) -> String {
    read(code).unwrap().1.words.iter().map(|word| &*word.text).collect::<Vec<_>>().join(" ")
}

#[test]
fn macros_expand_as_in_c() {
    assert_eq!(expanded("#define SQ(x) x*x\nSQ(SQ(N)) SQ"), "4 * 4 * 4 * 4 SQ");
    assert_eq!(expanded("#define a a b\n#define ID(x) x\nID(a)"), "a b");
    assert_eq!(expanded("#define V(t, n) t##n #t\nV(float, 4) V(,x)"), "float4 \"float\" x \"\"");
    assert_eq!(
        expanded("#define P(f, ...) p(f, ##__VA_ARGS__)\nP(1) P(1, 2, 3)"),
        "p ( 1 ) p ( 1 , 2 , 3 )"
    );
    assert_eq!(
        expanded("#if defined(M) || N < 3\na\n#elif N == 4\nb\n#if 0\nc\n#endif\n#else\nd\n#endif"),
        "b"
    );
}

#[test]
fn a_quoted_argument_keeps_its_blanks() {
    assert_eq!(expanded("#define S(x) #x\nS(a  + b[1]) S( \"q\" )"), r#""a + b[1]" "\"q\"""#);
    assert_eq!(expanded("#define S(x) #x\n#define T(x) S(- x*2)\nT(N)"), "\"- 4*2\"");
}

#[test]
fn the_drivers_macros_count_in_conditions_only() {
    assert_eq!(expanded("#if __VERSION * 2 == 6\n__VERSION\n#endif"), "__VERSION");
    assert_eq!(expanded("#undef __VERSION\n#ifdef __VERSION\na\n#endif"), "");
    let (unit, _) = read("#define A B\n#if A || N || defined C\n#ifdef D\n#endif\n#endif").unwrap();
    assert_eq!(Vec::from_iter(unit.asked), ["B", "C", "D"]);
}

#[test]
fn a_macro_can_name_a_header() {
    assert_eq!(expanded("#define H \"h.h\"\n#include H"), "int helper ;");
    assert_eq!(
        expanded("#define S(x) #x\n#include S(h.h)\n#define H <h.h>\n#include H"),
        "int helper ;"
    );
}

#[test]
fn only_a_condition_that_is_sure_to_fail_skips() {
    let code = "a\n#if 0\nb\n#if 1\nc\n#endif\n#else\nd\n#endif\n#if 'z' > 1\ne\n#endif\nf";
    let (unit, _) = read(code).unwrap();
    let is_skipped =
        |name: &char| unit.skips(code.find(&format!("\n{name}")).map_or(0, |at| at + 1));
    assert_eq!(String::from_iter("abcdef".chars().filter(is_skipped)), "bc");
}

fn rewritten(code: &str) -> String {
    let (unit, model) = read(code).unwrap();
    let backwards = |operands: Vec<rewrite::Operand>| {
        format!("g({})", Vec::from_iter(operands.into_iter().rev().map(|it| it.text)).join(","))
    };
    rewrite::replace_calls(&unit, &model, "f", &backwards).replace(' ', "").trim_end().to_owned()
}

#[test]
fn calls_are_replaced_where_they_stand() {
    assert_eq!(
        rewritten("int f(int, int); { N; f(a[1, 2],\n f(N, b)); }"),
        "intf(int,int);{N;g(g(b,4),a[1,2])\n;}"
    );
    assert_eq!(
        rewritten("#define P(x) if (x) f(#x, x)\n{ P(a); }"),
        "#defineP(x)if(x)f(#x,x)\n{if(a)g(a,\"a\");}"
    );
    assert_eq!(rewritten("#define F f\n{ F(1, 2); }"), "#defineFf\n{g(2,1);}");
    assert_eq!(rewritten("#define T(x) x; x\n{ T(f(1, 2)); }"), "#defineT(x)x;x\n{g(2,1);g(2,1);}");
    assert_eq!(rewritten("#define I(x) x\n{ I(f(1, 2)); }"), "#defineI(x)x\n{I(g(2,1));}");
    assert_eq!(rewritten("#define f(x) f(0, x)\n{ f(1); }"), "#definef(x)f(0,x)\n{f(1);}");
}

#[test]
fn runaway_macros_are_refused() {
    let doubling: String = (1..40).map(|n| format!("#define M{n} M{0} M{0}\n", n - 1)).collect();
    assert_eq!(read(&format!("{doubling}M39")).unwrap_err().code, Code::LimitExceeded);
    let quoting =
        format!("#define S(x) #x\n#define T(x) S(x)\n{}\"\"{}", "T(".repeat(40), ")".repeat(40));
    assert_eq!(read(&quoting).unwrap_err().code, Code::LimitExceeded);
    assert_eq!(read(&"{".repeat(100_000)).unwrap_err().code, Code::LimitExceeded);
}

#[test]
fn a_type_too_deep_to_follow_is_unknown() {
    let chain: String = (1..=250).map(|n| format!("typedef t{} *t{n};", n - 1)).collect();
    let (_, model) = read(&format!("typedef int t0; {chain}")).unwrap();
    assert_eq!(
        (model.spell(&model.types["t2"]), &model.types["t250"]),
        ("int * *".into(), &CType::Unknown)
    );
}

#[test]
fn places_lead_back_to_their_own_cell() {
    let (unit, model) =
        read("#include \"h.h\"\n#include \"h.h\"\n/* #include \"h.h\" */\nint own;").unwrap();
    let spans = model.variables.iter().map(|variable| unit.span(&variable.at));
    let found: Vec<String> =
        spans.map(|s| format!("{}:{}:{}", s.source.name, s.line(), s.text())).collect();
    assert_eq!(found, ["h.h:3:helper", "cell:4:own"]);
}

#[test]
fn expressions_have_their_opencl_types() {
    let (_, model) = read(
        "typedef struct { float4 at; global long *ids; unsigned char tag[N][2]; } Body;
         __kernel __attribute__((reqd_work_group_size(1, 1, 1))) void k(Body global *restrict b, local uint t[]) {
             f(b->at.xy, b[0].ids, b->tag, *b->ids + 1, (uint)(t), t, get_global_id(0) * 2, 1 < 2, 2.f,
               (float4)(1, 2, 3, 4).w, convert_int2(b->at.lo), sqrt(b->at.x), pow(2.f, b->at), mystery(), 3000000000);
         }",
    )
    .unwrap();
    let call = model.calls.last().unwrap();
    let types: Vec<String> =
        call.arguments.iter().map(|argument| model.spell(&argument.ty)).collect();
    assert_eq!(
        types.join(", "),
        "float2, global long *, uchar[4][2], long, uint, local uint *, size_t, int, float, float, int2, float, TYPE, TYPE, long"
    );
    assert!(model.functions[0].is_kernel);
    assert_eq!(model.spell(&model.variables[0].ty), "global Body *");
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn any_text_has_a_model_with_real_places(
        code in "(#define |#include \"h\\.h\"\n|#pragma once|#if |#else|#endif|##|defined|struct |typedef |kernel void |global |int |float4 |return |[abN]|[-(){}\\[\\],;=*.&#\"' \n]|\\PC){0,60}"
    ) {
        let (unit, model) = read(&code).unwrap();
        let kept = rewrite::replace_calls(&unit, &model, "a", &|_| String::new());
        prop_assert_eq!(kept.lines().count(), unit.text().lines().count());
        let places = model.uses.iter().map(|u| &u.at).chain(model.variables.iter().map(|v| &v.at));
        for place in places {
            prop_assert!(unit.text().get(place.clone()).is_some());
            prop_assert!(!unit.span(place).text().contains('\n'));
        }
    }
}
