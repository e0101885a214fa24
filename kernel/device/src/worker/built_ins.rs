//! PoCL's header of built-in functions, cut down to those that a program names.
//!
//! PoCL spends most of a build on the header's 13,000 declarations. Here it is told that the header
//! has been read, and the program is given the few that it needs, from the driver's own file.

use crate::Code;
use clbook_language::lexer::{self, Kind, Token};
use std::collections::{HashMap, HashSet};
use std::path::Path;

/// The variable that, set to `off`, makes every build a plain one.
const SWITCH: &str = "CLBOOK_QUICK_BUILD";
/// `tests/cells/test_quick_build.py` has compared the two kinds of build on these.
const PROVEN: [&str; 2] = ["PoCL 3.1", "PoCL 7.1"];
/// The warning about this statement names the file that defines the macro.
pub const PROBE: &str = "char small = INT_MAX;";
const GUARD: &str = "_OPENCL_H_";
/// PoCL renames most built-ins with a macro.
const RENAMED: &str = "_cl_";
/// The declarations are numbered from here, so that a log shows if it speaks of them.
const FIRST_LINE: &str = "900000000";

enum Line {
    Directive(String),
    /// With the function's index in [`BuiltIns::functions`].
    Declaration(usize, String),
}

pub struct BuiltIns {
    lines: Vec<Line>,
    functions: HashMap<String, usize>,
    /// Every name in the header, parameters included.
    names: HashSet<String>,
}

/// The functions to declare.
#[derive(PartialEq)]
pub struct Selection(HashSet<usize>);

impl BuiltIns {
    /// `probe_log` is the log of a program that holds [`PROBE`].
    pub fn find(platform_version: &str, probe_log: &str) -> Option<BuiltIns> {
        let is_off = std::env::var(SWITCH).is_ok_and(|it| it.trim().eq_ignore_ascii_case("off"));
        let has_other_options = std::env::var_os("POCL_EXTRA_BUILD_FLAGS").is_some();
        if is_off
            || has_other_options
            || !PROVEN.iter().any(|version| platform_version.contains(version))
        {
            return None;
        }
        let (base, _) = probe_log.split_once("<Spelling=")?.1.split_once(".h:")?;
        let header = Path::new(base).with_file_name("opencl-c.h");
        BuiltIns::parse(&std::fs::read_to_string(header).ok()?)
    }

    /// `None` unless the header is all directives and prototypes.
    fn parse(header: &str) -> Option<BuiltIns> {
        let (lines, functions, names) = Default::default();
        let mut all = BuiltIns { lines, functions, names };
        let mut tokens = lexer::tokens(header).peekable();
        while let Some(first) = tokens.next() {
            let is_directive = first.text == "#";
            let mut item = vec![first];
            while let Some(token) = tokens.next_if(|next| match is_directive {
                true => !next.starts_line,
                false => item[item.len() - 1].text != ";",
            }) {
                item.push(token);
            }
            for token in item.iter().filter(|token| token.kind == Kind::Name) {
                if !all.names.contains(token.text) {
                    all.names.insert(token.text.to_owned());
                }
            }
            let text = header[first.start..item[item.len() - 1].end()].to_owned();
            if !is_directive {
                let next = all.functions.len();
                let index = *all.functions.entry(declared(&item)?.to_owned()).or_insert(next);
                all.lines.push(Line::Declaration(index, text));
            } else if item.get(1)?.text != "include" {
                // The one include is of the types and constants, which PoCL still reads itself.
                all.lines.push(Line::Directive(text));
            }
        }
        all.names.contains(GUARD).then_some(all)
    }

    /// The functions that a program names. `None` if it might reach others, or change the header.
    pub fn select(&self, code: &Code) -> Option<Selection> {
        let text = code.text.replace("\\\n", "");
        let hides_names = |token: Token| {
            token.kind == Kind::Stray || matches!(token.text, "##" | "\\" | "include" | "import")
        };
        let has_odd_spelling = |text: &str| ["??", "%:"].iter().any(|odd| text.contains(odd));
        let mut selection = Selection(HashSet::new());
        for token in lexer::tokens(&text) {
            if hides_names(token) {
                return None;
            }
            selection.0.extend(self.function(token.text));
        }
        // A macro from the options is in force in the header too.
        for word in code.options.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '-') {
            let name = word.strip_prefix("-D").or(word.strip_prefix("-U")).unwrap_or(word);
            if name.split('-').any(|name| self.names.contains(name) || name.starts_with('_'))
                && !word.starts_with("-cl-")
            {
                return None;
            }
        }
        let is_odd = has_odd_spelling(&text) || has_odd_spelling(&code.options);
        (!is_odd && !code.options.contains('#')).then_some(selection)
    }

    /// The same program, with its lines numbered as they were.
    pub fn shorten(&self, code: &Code, selection: &Selection) -> Code {
        let mut text = format!("#line {FIRST_LINE}\n#undef {GUARD}\n");
        for line in &self.lines {
            match line {
                Line::Declaration(function, _) if !selection.0.contains(function) => {}
                Line::Declaration(_, kept) | Line::Directive(kept) => text.extend([kept, "\n"]),
            }
        }
        text.extend(["#line 1\n", &code.text]);
        Code { text, options: format!("-D{GUARD} {}", code.options) }
    }

    /// The selection that would give a plain build's log: the compiler offers the nearest name for
    /// one that it does not know. `None` if no selection is sure to.
    pub fn widen(&self, selection: &Selection, log: &str) -> Option<Selection> {
        if log.contains(&format!(":{}", &FIRST_LINE[..4])) {
            return None;
        }
        let is_of_unknown_name = |line: &&str| {
            ["undeclared", "unknown type name", "implicit declaration"]
                .iter()
                .any(|phrase| line.contains(phrase))
        };
        let unknown: HashSet<&str> =
            log.lines().filter(is_of_unknown_name).flat_map(|l| l.split('\'').nth(1)).collect();
        let is_near = |function: &str| {
            let renamed = format!("{RENAMED}{function}");
            unknown.iter().any(|name| resembles(name, function) || resembles(name, &renamed))
        };
        let near = self.functions.iter().filter(|(name, _)| !unknown.is_empty() && is_near(name));
        Some(Selection(near.map(|(_, index)| *index).chain(selection.0.iter().copied()).collect()))
    }

    fn function(&self, name: &str) -> Option<usize> {
        self.functions.get(name.strip_prefix(RENAMED).unwrap_or(name)).copied()
    }
}

/// The name before a prototype's last pair of brackets.
fn declared<'a>(prototype: &[Token<'a>]) -> Option<&'a str> {
    let [before @ .., close, end] = prototype else { return None };
    if (close.text, end.text) != (")", ";") || before.iter().any(|it| matches!(it.text, "#" | "{"))
    {
        return None;
    }
    let mut depth = -1;
    let open = before.iter().rposition(|token| {
        depth += token.nesting();
        depth == 0
    })?;
    let name = before[..open].last()?;
    (name.kind == Kind::Name && !name.text.starts_with("__")).then_some(name.text)
}

/// Whether clang would consider `candidate` as a correction.
fn resembles(typed: &str, candidate: &str) -> bool {
    let most = typed.len().div_ceil(3);
    typed.len().abs_diff(candidate.len()) <= most && strsim::levenshtein(typed, candidate) <= most
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    const HEADER: &str = "#ifndef _OPENCL_H_\n#include \"base.h\"\n#define __ovld /* ; */\n\
        float __ovld sqrt(float x);\n#ifdef cl_khr_fp64\ndouble __ovld\n  sqrt(double x);\n#endif\n\
        __attribute__((deprecated(\"old;\"))) int __ovld barrier(int flags); // sqrt(\n#endif\n";

    fn code(text: &str, options: &str) -> Code {
        Code { text: text.to_owned(), options: options.to_owned() }
    }

    #[test]
    fn only_the_named_functions_are_declared_each_under_its_conditions() {
        let (header, program) = (BuiltIns::parse(HEADER).unwrap(), code("y = sq\\\nrt(2);", "-w"));
        let short = header.shorten(&program, &header.select(&program).unwrap());
        assert_eq!(
            short.text,
            "#line 900000000\n#undef _OPENCL_H_\n#ifndef _OPENCL_H_\n#define __ovld\n\
             float __ovld sqrt(float x);\n#ifdef cl_khr_fp64\ndouble __ovld\n  sqrt(double x);\n\
             #endif\n#endif\n#line 1\ny = sq\\\nrt(2);"
        );
        assert_eq!(short.options, "-D_OPENCL_H_ -w");
    }

    #[test]
    fn a_program_that_may_hide_a_name_or_change_the_header_is_built_plainly() {
        let header = BuiltIns::parse(HEADER).unwrap();
        for text in
            ["sq ## rt", "#include <a.h>", "sq??/\nrt", "a %:%: b", "\\u0073qrt", "\u{feff}"]
        {
            assert!(header.select(&code(text, "")).is_none(), "{text}");
        }
        for options in ["-D x=1", "-Dflags", "-U cl_khr_fp64", "-DF=sqrt", "-DF=1-sqrt", "-D__a"] {
            assert!(header.select(&code("", options)).is_none(), "{options}");
        }
        assert!(header.select(&code("// ##", "-D N=8 -cl-std=CL2.0 -cl-mad-enable")).is_some());
    }

    #[test]
    fn an_unknown_name_brings_in_those_that_the_compiler_might_offer() {
        let header = BuiltIns::parse(HEADER).unwrap();
        let select = |text| header.select(&code(text, ""));
        let widen = |log| header.widen(&select("").unwrap(), log);
        assert!(widen("a.cl:1:2: use of undeclared identifier 'barier'") == select("barrier"));
        assert!(widen("a.cl:1:2: use of undeclared identifier 'total'") == select(""));
        assert!(widen("a.cl:900000004:2: expected ')'").is_none());
    }

    #[test]
    fn a_header_with_more_than_prototypes_is_not_used() {
        for more in ["typedef int a;", "int f() { g(); }", "int f(\n#if A\nint\n#endif\n);"] {
            assert!(BuiltIns::parse(&format!("{HEADER}{more}")).is_none(), "{more}");
        }
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn a_damaged_header_is_read_or_refused(at in 0..HEADER.len(), noise in "[#;() a\\n\"/*]{0,6}") {
            let damaged = format!("{}{noise}{}", &HEADER[..at], &HEADER[at..]);
            let functions = BuiltIns::parse(&damaged).map(|header| header.functions);
            prop_assert!(functions.iter().flatten().all(|(name, _)| damaged.contains(name)));
        }
    }
}
