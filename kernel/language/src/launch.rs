//! A request to run a kernel, as a directive or a Rust cell words it.

use crate::lexer::Kind;
use crate::options::{Options, Setting, Takes, Word};
use crate::{Number, Parser, Type, Value};
use clbook_report::{Result, Span};

#[derive(Clone, Debug, PartialEq)]
pub struct Launch {
    pub kernel: String,
    pub arguments: Vec<(Argument, Option<Span>)>,
    pub global: Vec<usize>,
    pub local: Option<Vec<usize>>,
    /// `None` checks within the budget.
    pub check: Option<bool>,
    /// The work-group that a trace is to show: its number, or its coordinates.
    pub group: Option<Vec<usize>>,
    /// The call, `k(a, b)`.
    pub call_span: Option<Span>,
    /// The work sizes, `global=8 local=4`.
    pub size_span: Option<Span>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Argument {
    Buffer(String),
    /// So many elements of local memory.
    Local(usize),
    /// Takes its type from the kernel's signature.
    Value(Value),
    /// `CLK_FILTER_LINEAR | CLK_ADDRESS_CLAMP`, flag by flag.
    Sampler(Vec<Span>),
    /// A Rust value, which has a type of its own.
    Host(Type, Vec<u8>),
}

pub const GLOBAL: Setting =
    Setting::new("global=", Takes::Size("G"), "How many work-items run: `8`, `8x8` or `4x4x4`.")
        .required("the number of work-items to run");
pub const LOCAL: Setting = Setting::new(
    "local=",
    Takes::Size("L"),
    "How many work-items make a work-group. Each side must divide that side of `global=`.",
);
pub const CHECK: Setting = Setting::new(
    "check=",
    Takes::Choice(
        "a setting",
        &[
            Word("on", "Checks all of it, however long that takes."),
            Word("off", "Runs it on the device alone."),
        ],
    ),
    "Whether the checker repeats the launch. Left out, it does as much as its budget allows.",
);

impl Launch {
    /// For a directive that declares [`GLOBAL`], and may declare [`LOCAL`] and [`CHECK`].
    pub fn new(call: Call, options: &Options) -> Launch {
        Launch {
            kernel: call.kernel,
            arguments: call.arguments,
            global: options.size(&GLOBAL).expect("it is required"),
            local: options.size(&LOCAL),
            check: options.choice(&CHECK).map(|word| word == "on"),
            group: None,
            call_span: Some(call.span),
            size_span: Some(options.span.clone()),
        }
    }
}

/// `k(a, b)`.
pub struct Call {
    kernel: String,
    arguments: Vec<(Argument, Option<Span>)>,
    span: Span,
}

impl Call {
    /// `is_buffer` lets a buffer be called `inf` or `nan`.
    pub fn parse(parser: &mut Parser, is_buffer: impl Fn(&str) -> bool) -> Result<Call> {
        let name = parser.name("a kernel's name")?;
        let mut arguments = Vec::new();
        parser.expect("(")?;
        while !parser.eat(")") {
            let start = parser.here();
            arguments.push((argument(parser, &is_buffer)?, Some(parser.since(&start))));
            if !parser.eat(",") && parser.peek(0) != ")" {
                return Err(parser.expected("`,` or `)`"));
            }
        }
        Ok(Call { kernel: name.text().to_owned(), arguments, span: parser.since(&name) })
    }
}

fn argument(parser: &mut Parser, is_buffer: impl Fn(&str) -> bool) -> Result<Argument> {
    let word = parser.peek(0);
    if word == "local" && parser.peek(1) == "(" {
        parser.take();
        parser.take();
        let count = parser.count("the number of elements")?;
        parser.expect(")")?;
        Ok(Argument::Local(count))
    } else if word.starts_with("CLK_") && !is_buffer(word) {
        let mut flags = vec![parser.take()];
        while parser.eat("|") {
            flags.push(parser.name("a sampler's flag")?);
        }
        Ok(Argument::Sampler(flags))
    } else if parser.next_is(Kind::Name) && (is_buffer(word) || Number::parse(word).is_none()) {
        Ok(Argument::Buffer(parser.take().text().to_owned()))
    } else {
        Value::parse(parser).map(Argument::Value)
    }
}

/// `8x8`.
pub fn format_size(sides: &[usize]) -> String {
    sides.iter().map(usize::to_string).collect::<Vec<_>>().join("x")
}
