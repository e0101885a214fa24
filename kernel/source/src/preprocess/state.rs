//! What the preprocessor knows at a line: the macros, and which branch of each `#if` it is in.

use super::macros::{Fault, Macros};
use super::{Word, words};
use crate::{Place, constant};
use clbook_language::lexer::{self, Kind, Token};
use std::collections::{BTreeMap, BTreeSet, HashSet};

/// The macros that exist before a program's first line.
#[derive(Clone, Debug, Default)]
pub struct Defines {
    /// What follows each `-D`: `N`, `N=4` or `SQ(x)=x*x`.
    pub given: Vec<String>,
    /// The names among those that the program's own `#define`s and `#undef`s leave alone.
    pub fixed: Vec<String>,
    /// The driver's own, fully expanded. They count in conditions only.
    pub driver: BTreeMap<String, String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Branch {
    Taken,
    /// No branch of this `#if` has been taken yet.
    Waiting,
    Done,
}

struct Condition {
    branch: Branch,
    /// False once a test of this `#if` could not be worked out, and was taken to fail.
    is_sure: bool,
}

pub struct State<'a> {
    pub macros: Macros,
    pub fixed: &'a [String],
    driver: &'a BTreeMap<String, String>,
    undefined: HashSet<String>,
    conditions: Vec<Condition>,
    /// The names that a condition asked about, and that only the driver could have defined.
    pub asked: BTreeSet<String>,
    /// Each test that turned on those, from its `if` to its end, and whether it held.
    pub decided: Vec<(Place, bool)>,
    has_asked: bool,
}

impl<'a> State<'a> {
    pub fn new(defines: &'a Defines) -> Self {
        let mut macros = Macros::default();
        for define in &defines.given {
            let (name, body) = define.split_once('=').unwrap_or((define, "1"));
            macros.define(&lexer::tokens(&format!("{name} {body}")).collect::<Vec<_>>());
        }
        let (undefined, conditions, asked, decided, has_asked) = Default::default();
        State {
            macros,
            fixed: &defines.fixed,
            driver: &defines.driver,
            undefined,
            conditions,
            asked,
            decided,
            has_asked,
        }
    }

    pub fn is_active(&self) -> bool {
        self.conditions.last().is_none_or(|it| it.branch == Branch::Taken)
    }

    /// Whether the compiler is certain to pass over this line.
    pub fn is_skipped(&self) -> bool {
        self.conditions.last().is_some_and(|it| it.branch != Branch::Taken && it.is_sure)
    }

    pub fn is_unconditional(&self) -> bool {
        self.conditions.is_empty()
    }

    /// `line` begins with `#`.
    pub fn follow(&mut self, line: &[Token]) -> Result<(), Fault> {
        let [_, name, rest @ ..] = line else { return Ok(()) };
        let before = match name.text {
            "if" | "ifdef" | "ifndef" if self.is_active() => {
                Some(Condition { branch: Branch::Waiting, is_sure: true })
            }
            "if" | "ifdef" | "ifndef" => {
                Some(Condition { branch: Branch::Done, is_sure: self.is_skipped() })
            }
            "elif" | "else" => self.conditions.pop(),
            other => {
                match (other, rest) {
                    ("define", _) if self.is_active() => self.macros.define(rest),
                    ("undef", [name, ..]) if self.is_active() => {
                        self.macros.undefine(name.text);
                        self.undefined.insert(name.text.to_owned());
                    }
                    ("endif", _) => drop(self.conditions.pop()),
                    _ => {}
                }
                None
            }
        };
        let Some(Condition { branch, is_sure }) = before else { return Ok(()) };
        let now = match branch {
            Branch::Waiting => match self.decide(name, rest)? {
                Some(true) => Condition { branch: Branch::Taken, is_sure },
                holds => Condition { branch, is_sure: is_sure && holds.is_some() },
            },
            _ => Condition { branch: Branch::Done, is_sure },
        };
        self.conditions.push(now);
        Ok(())
    }

    fn decide(&mut self, directive: &Token, line: &[Token]) -> Result<Option<bool>, Fault> {
        self.has_asked = false;
        let holds = self.test(directive.text, line)?;
        let decided = holds.zip(line.last()).filter(|_| self.has_asked);
        self.decided.extend(decided.map(|(holds, last)| (directive.start..last.end(), holds)));
        Ok(holds)
    }

    fn test(&mut self, directive: &str, line: &[Token]) -> Result<Option<bool>, Fault> {
        if directive == "else" {
            return Ok(Some(true));
        }
        if directive.ends_with("def") {
            return Ok(line.first().map(|it| self.is_defined(it.text) == (directive == "ifdef")));
        }
        let (mut rest, mut plain) = (words(line).peekable(), Vec::new());
        while let Some(mut word) = rest.next() {
            if &*word.text == "defined" {
                let bracketed = rest.next_if(|next| &*next.text == "(").is_some();
                let known = rest.next().is_some_and(|name| self.is_defined(&name.text));
                rest.next_if(|_| bracketed);
                (word.kind, word.text) = (Kind::Number, u8::from(known).to_string().into());
            }
            plain.push(word);
        }
        let mut condition: Vec<Word> = Vec::new();
        for word in self.macros.expand(plain)? {
            match (word.kind == Kind::Name).then(|| self.of_driver(&word.text)).flatten() {
                Some(body) => condition.extend(words(&Vec::from_iter(lexer::tokens(body)))),
                None => condition.push(word),
            }
        }
        let value = constant::evaluate(&condition, &|word| {
            word.starts_with(|c: char| c.is_alphabetic() || c == '_').then_some(0)
        });
        Ok(value.map(|value| value != 0))
    }

    fn is_defined(&mut self, name: &str) -> bool {
        self.macros.has(name) || self.of_driver(name).is_some()
    }

    fn of_driver(&mut self, name: &str) -> Option<&'a str> {
        if self.undefined.contains(name) {
            return None;
        }
        if name.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_')
            && !name.starts_with(|c: char| c.is_ascii_digit())
        {
            self.asked.insert(name.to_owned());
            self.has_asked = true;
        }
        self.driver.get(name).map(String::as_str)
    }
}
