use super::*;
use clbook_language::{Buffer, Type};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::sync::Arc;

fn with_known<T>(ask: impl FnOnce(Known) -> T) -> T {
    let (programs, mut buffers) = (Programs::default(), Buffers::default());
    let (element, bytes) = (Type::named("float2").unwrap(), Arc::new(vec![0; 16]));
    buffers.put(Buffer::new("a", element, vec![2], bytes));
    let numbers = BTreeMap::from([("N".to_owned(), Number::Int(8))]);
    ask(Known { programs: &programs, buffers: &buffers, numbers: &numbers, totals: None })
}

/// The help at the `‸` in a program.
fn help_in(code: &str) -> String {
    let code = format!("%%opencl\n{code}");
    let (text, at) = (code.replace('‸', ""), code.find('‸').unwrap());
    with_known(|known| explanation(known, &text, at))
        .map_or(String::new(), |it| it.plain().to_owned())
}

#[test]
fn a_name_is_explained_by_its_nearest_declaration() {
    for (code, help) in [
        ("void f(int n) {}\nvoid g(global const float *n) { n‸", "global const float *n"),
        ("void f() { float x = 1, y[2] = {1, 2}, z; y‸", "float x = 1, y[2] = {1, 2}"),
        ("void f() { for (int i = 0, j = 1; j‸", "int i = 0, j = 1"),
        ("#define SQ(x) ((x) * (x))\nint y = SQ(‸", "#define SQ(x) ((x) * (x))"),
        (
            "typedef struct {\n  float mass; // kg\n} Body;\nBo‸dy",
            "typedef struct { float mass; } Body",
        ),
        ("typedef struct { float mass; } Body;\nvoid f(Body *b) { b->mass‸", "float mass"),
        ("typedef struct { float mass; } Body;\nvoid f(Body *b) { b‸", "Body *b"),
        ("float twice(float x) { return 2 * x; }\nvoid f() { twice(1 + ‸", "float twice(float x)"),
        ("void f() { int step = 2; step‸", "int step = 2"),
        ("void f(int a) { return a * b‸;", ""),
    ] {
        assert_eq!(help_in(code), help, "{code}");
    }
}

#[test]
fn a_directive_is_completed_by_what_it_declares() {
    for (text, expected) in [
        ("%launch k(", "a N local"),
        ("%launch k(a, N", "N NULL"),
        ("%launch k(a, 2 * (", "N a"),
        ("%launch k(a, local(", "N a"),
        ("%launch k(a) ", "global= local= check= -D"),
        ("%launch k(a, local(4)) global=(8, 8) ", "local= check= -D"),
        ("%launch k(a) global=(8, ", "N a"),
        ("%launch k(a) global=", "N a"),
        ("%launch k(a) global=N / ", "N a"),
        ("%launch k(a) global=N - ", "N a"),
        ("%launch k(a) global=le", "len"),
        ("%launch k(a) global=len(", "a"),
        ("%launch k(a) global ", ""),
        ("%launch k(a) global=N -", "-D"),
        ("%launch k(a) global=N -D A=1 ", "local= check= -D"),
        ("%launch k(a) global=N -D A=", "N a"),
        ("%%opencl\n#define W 4\n#define F(x) x\nkernel void k() {}\n%launch k() -D ", "W="),
        ("%%opencl\n#define W 4\n%launch other() -D ", ""),
        ("%time k(a) global=4 check=", "on off"),
        ("%trace k(a) local=2 g", "global= group="),
        ("%step k(a) global=8 i", "item="),
        ("%%sycl\nint main() {\n%st", "%step"),
        ("%buffer unsigned int b[2] = ", "i col N b a iota fill random load"),
        ("%buffer int b[N / 2][2] = 1 + ", "i col row N b a"),
        ("%buffer int b[2] = {1, ", "N b a"),
        ("%buffer int b[2] = random(", "N b a"),
        ("%buffer int b[2] = (int) M_P", "M_PI M_PI_F"),
        ("%buffer int b[N", "N"),
        ("%buffer int ", ""),
        ("%let M = 2\n%let K = ", "M N a"),
        ("%let K = sq", "sqrt"),
        ("%let K = 1 ", ""),
        ("%let K = a[a[0].x].", "x y"),
        ("%let K ", ""),
        ("%%opencl\n#define W 4\n%let K = ", "W N a"),
        ("%for t ", "in"),
        ("%for t in 0..", "N a"),
        ("%for t in {8, ", "N a"),
        ("%for t in 0..2\n%for u in 0..2\n%end\n%for v in 0..2\n%let K = ", "v t N a"),
        ("%swap a ", "a"),
        ("%save ", "a"),
        ("%save a.", "x y"),
        ("%save a[:1] \"a.npy\" ", "overwrite"),
        ("%show ", "a"),
        ("%show a[0:1] ", "as min= max= a"),
        ("%show a[0:", "N a"),
        ("%show a.", "x y"),
        ("%show a as ", "table plot heatmap image scatter animation"),
        ("%show a as plot min=max(a) ", "max="),
        ("cl::show(\"a as he", "heatmap"),
        ("%expect a ", ""),
        ("%expect su", "sum"),
        ("%expect pro", "profile"),
        ("%expect profile.most", "most_global_reads most_global_writes"),
        ("%expect profile.flops <= 2 * profile.a", "atomics active_lanes"),
        ("%expect profile.flops == ", "N a"),
        ("%let K = profile.b", "barriers"),
        ("%let K = a[0].profile.", ""),
        ("%profile k(a) global=4 check=", "on"),
        ("%%sycl\nint main() {\n%pr", "%profile"),
        ("%expect a == ", "i col N a iota fill random load"),
        ("%expect a[0].x == ", "N a"),
        ("%expect sum(a) < ", "N a"),
        ("%expect a == {1, ", "N a"),
        ("%expect a == fill(1) ", "within"),
        ("%expect a == a[i] + 1 w", "within"),
        ("%expect a == a within ", "N a"),
        ("%export my/o", ""),
        ("%export my/out ", "as overwrite"),
        ("%export \"my out\" overwrite as ", "rust c"),
        ("%device ", "cpu gpu"),
        ("%help may", "may-hang"),
    ] {
        let found = with_known(|known| completions(known, text, text.len())).unwrap();
        let found = Vec::from_iter(found.matches.into_iter().map(|it| it.text));
        assert_eq!(found.join(" "), expected, "{text}");
    }
}

#[test]
fn a_word_in_a_directive_is_explained() {
    for (code, help) in [
        ("%launch k(N‸) global=1", "N = 8"),
        (
            "%let N = 2 * 8\n%buffer int b[N‸]",
            "%let N = 2 * 8\n\nA number that this cell sets. It is now 8.",
        ),
        ("%for t in 0..N\n%show a[t‸]", "%for t in 0..N"),
        ("%for t i‸n 0..N", "leaves B out"),
        ("%buffer int b[2][2] = ro‸w", "the element's row"),
        ("%let K = hypot(1, ‸", "hypot(x, y)"),
        ("%expect su‸m(a) == 1", "sum(BUFFER)"),
        ("%launch k(NU‸LL)", "no buffer"),
        ("%expect profile.bar‸riers > 1", "The most barriers"),
        ("%expect pro‸file.barriers > 1", "the last `%profile`"),
        ("%%sycl\n%pro‸file", "would cost a GPU"),
        ("%launch k() global=1 -D‸ W=1", "-D NAME=EXPRESSION"),
        ("%launch k() global=1 ‸-D W=1", "-D NAME=EXPRESSION"),
        ("%show a as plot mi‸n=0", "min=LOW"),
    ] {
        let (text, at) = (code.replace('‸', ""), code.find('‸').unwrap());
        let found = with_known(|known| explanation(known, &text, at)).unwrap();
        assert!(found.plain().contains(help), "{code}: {}", found.plain());
    }
}

#[test]
fn each_function_and_constant_is_explained() {
    for entry in numbers::built_in() {
        assert!(entry.about.ends_with('.'), "{}", entry.signature);
    }
}

#[test]
fn each_word_is_listed_once_and_explained() {
    for (catalogue, text) in
        [(&OPENCL, include_str!("opencl.txt")), (&SYCL, include_str!("sycl.txt"))]
    {
        for (place, _) in text.lines().filter_map(|line| line.strip_prefix('[')?.split_once(' ')) {
            let mut seen = HashSet::new();
            for entry in catalogue.at(place) {
                assert!(entry.about.ends_with('.'), "{}", entry.signature);
                assert!(!entry.name.is_empty() && !entry.name.contains('{'), "{}", entry.signature);
                assert!(seen.insert(entry.name), "{}", entry.signature);
            }
        }
    }
}

const STARTS: [&str; 6] =
    ["", "%%opencl\n", "%%sycl\r\n", "\u{feff}%show ", "%launch k", "%%opencl "];
const PIECES: &str = "%|%%|%launch |%show |%expect |%buffer |%help |%export |#define |#include |a|.|x|\
    ==|=|as| |\n|\r\n|\r|\t|(|)|[|]|{|}|,|;|*|\"|'|\\|//|/*|*/|😀|é|\u{a0}|1e|struct |typedef |kernel void |\
    %let |%for |%end|%save |%swap |..|-|D|in|load(|sum(|global=|cl::show(|.define(|\
for|sycl::|cl::launch(|:dep |!|>|check";

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 200,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_cursor_gets_an_answer_that_fits(
        start in prop::sample::select(&STARTS[..]),
        pieces in prop::collection::vec(prop::sample::select(PIECES.split('|').collect::<Vec<_>>()), 0..14),
    ) {
        let code = format!("{start}{}", pieces.concat());
        let text = cursor::plain(&code);
        let shown = rust::without_commands(&text);
        prop_assert_eq!((text.len(), shown.len()), (code.len(), code.len()));
        prop_assert!(!shown.lines().any(|line| line.trim_start().starts_with(":dep")));
        for at in (0..=code.len()).filter(|at| code.is_char_boundary(*at)) {
            with_known(|known| explanation(known, &text, at));
            let Some(found) = with_known(|known| completions(known, &text, at)) else { continue };
            let typed = &code[found.replace.clone()];
            prop_assert_eq!(found.replace.end, at);
            prop_assert!(found.matches.iter().all(|it| it.text.starts_with(typed)));
        }
    }
}
