//! A request to run a kernel, as a directive or a Rust cell words it.

use crate::expression::CONSTANTS;
use crate::lexer::Kind;
use crate::options::{Define, Options, Setting, Takes, Word};
use crate::{Number, Parser, Type, Value};
use clbook_report::{Diagnostic, Result, Span, words};

#[derive(Clone, Debug, Default)]
pub struct Launch {
    pub kernel: String,
    pub arguments: Vec<(Argument, Option<Span>)>,
    pub global: Vec<usize>,
    pub local: Option<Vec<usize>>,
    /// `None` checks within the budget.
    pub check: Option<bool>,
    /// For a build of its own.
    pub defines: Vec<Define>,
    /// The call, `k(a, b)`.
    pub call_span: Option<Span>,
    /// The work sizes, `global=8 local=4`.
    pub size_span: Option<Span>,
}

#[derive(Clone, Debug)]
pub enum Argument {
    Null,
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

pub const GLOBAL: Setting = Setting::new(
    "global=",
    Takes::Size("G"),
    "How many work-items run: `8`, `8x8`, `(W, H)`, or a buffer's name for one to each element.",
)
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

pub const DEFINE: Setting = Setting::new(
    "-D",
    Takes::Macro,
    "Uses a build of the kernel in which that macro has this value, whatever its cell `#define`s.",
);

impl Launch {
    /// For a directive that declares [`GLOBAL`], and may declare [`LOCAL`], [`CHECK`] and [`DEFINE`].
    pub fn new(call: Call, options: &Options) -> Launch {
        Launch {
            kernel: call.kernel,
            arguments: call.arguments,
            global: options.size(&GLOBAL).expect("it is required"),
            local: options.size(&LOCAL),
            check: options.choice(&CHECK).map(|word| word == "on"),
            defines: options.defines(),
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
    pub fn parse(parser: &mut Parser) -> Result<Call> {
        let name = parser.name("a kernel's name")?;
        let mut arguments = Vec::new();
        parser.expect("(")?;
        while !parser.eat(")") {
            let start = parser.here();
            arguments.push((argument(parser)?, Some(parser.since(&start))));
            if !parser.eat(",") && parser.peek(0) != ")" {
                return Err(parser.expected("`,` or `)`"));
            }
        }
        Ok(Call { kernel: name.text().to_owned(), arguments, span: parser.since(&name) })
    }
}

fn argument(parser: &mut Parser) -> Result<Argument> {
    let word = parser.peek(0);
    let is_known = parser.knows(word)
        || Number::parse(word).is_some()
        || CONSTANTS.iter().any(|it| it.0 == word);
    let is_lone_name = parser.next_is(Kind::Name)
        && parser.operator_at(1).is_none()
        && !["(", "[", ".", "?"].contains(&parser.peek(1));
    if word == "local" && parser.peek(1) == "(" {
        parser.skip(2);
        let count = parser.count("the number of elements")?;
        parser.expect(")")?;
        Ok(Argument::Local(count))
    } else if parser.peek(1) == "(" && !is_known && words::differ_by_a_slip(word, "local") {
        Err(Diagnostic::unknown("function", word, ["local"], "write `local(N)`").at(parser.here()))
    } else if word.starts_with("CLK_") && !is_known {
        let mut flags = vec![parser.take()];
        while parser.eat("|") {
            flags.push(parser.name("a sampler's flag")?);
        }
        Ok(Argument::Sampler(flags))
    } else if word == "NULL" && parser.buffer_ahead().is_none() {
        parser.take();
        Ok(Argument::Null)
    } else if is_lone_name && (!is_known || parser.buffer_ahead().is_some()) {
        Ok(Argument::Buffer(parser.take().text().to_owned()))
    } else {
        Value::parse(parser).map(Argument::Value)
    }
}

/// `8x8`.
pub fn format_size(sides: &[usize]) -> String {
    sides.iter().map(usize::to_string).collect::<Vec<_>>().join("x")
}
