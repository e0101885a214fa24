//! A request to run a kernel, as a directive or a Rust cell words it.

use crate::lexer::Kind;
use crate::{Number, Parser, Type, Value};
use clbook_report::{Result, Span};

#[derive(Clone, Debug, PartialEq)]
pub struct Launch {
    pub kernel: String,
    pub arguments: Vec<(Argument, Option<Span>)>,
    pub global: Vec<usize>,
    pub local: Option<Vec<usize>>,
    /// `None` checks within the time budget.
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

impl Launch {
    /// `extra` is the directive's third option, `check` or `group`. `is_buffer` lets a buffer be
    /// called `inf` or `nan`.
    pub fn parse(
        parser: &mut Parser,
        extra: &'static str,
        is_buffer: impl Fn(&str) -> bool,
    ) -> Result<Launch> {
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
        let call_span = Some(parser.since(&name));
        let (start, mut seen) = (parser.here(), Vec::new());
        let (mut global, mut local, mut check, mut group) = (None, None, None, None);
        while !parser.at_end() {
            let at = parser.here();
            let option = parser.choice("a launch option", &["global", "local", extra])?;
            if seen.contains(&option) {
                return Err(parser.error(format!("`{option}=` is given twice"), at));
            }
            seen.push(option);
            parser.expect("=")?;
            match option {
                "global" => global = Some(work_size(parser)?),
                "local" => local = Some(work_size(parser)?),
                "group" => group = Some(work_size(parser)?),
                _ => check = Some(parser.choice("a setting", &["on", "off"])? == "on"),
            }
            parser.eat(",");
        }
        let global =
            global.ok_or_else(|| parser.expected("`global=`, the number of work-items to run"))?;
        let (kernel, size_span) = (name.text().to_owned(), Some(parser.since(&start)));
        Ok(Launch { kernel, arguments, global, local, check, group, call_span, size_span })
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

/// `8`, `8x8` or `4x4x4`; also with spaces, `×`, or commas, and inside brackets.
fn work_size(parser: &mut Parser) -> Result<Vec<usize>> {
    let bracketed = ["(", "{", "["].into_iter().any(|opener| parser.eat(opener));
    let (start, mut text) = (parser.here(), String::new());
    loop {
        let word = parser.peek(0).replace(['X', '×'], "x");
        let next_is_digit = parser.peek(1).starts_with(|c: char| c.is_ascii_digit());
        let continues = text.is_empty() || text.ends_with('x') || word.starts_with('x');
        if word == "," && next_is_digit {
            // `1,024` is one number to some and two to others.
            if !bracketed && parser.peek(1).len() == 3 {
                let message = "a comma here could separate thousands or dimensions".to_owned();
                return Err(parser
                    .error(message, parser.here())
                    .help("write `1024` for one number and `8x128` for two"));
            }
            text.push('x');
        } else if continues && !word.is_empty() {
            text.push_str(&word);
        } else {
            break;
        }
        parser.take();
    }
    let side = |digits: &str| {
        let valid = !digits.is_empty() && digits.bytes().all(|byte| byte.is_ascii_digit());
        valid.then(|| digits.parse().unwrap_or(usize::MAX))
    };
    let sides: Option<Vec<usize>> = text.split('x').map(side).collect();
    let sides = sides.ok_or_else(|| {
        parser.error(
            "expected a work size such as `8`, `8x8` or `4x4x4`".to_owned(),
            parser.since(&start),
        )
    })?;
    if bracketed && ![")", "}", "]"].into_iter().any(|closer| parser.eat(closer)) {
        return Err(parser.expected("a closing bracket"));
    }
    Ok(sides)
}

/// `8x8`.
pub fn format_size(sides: &[usize]) -> String {
    sides.iter().map(usize::to_string).collect::<Vec<_>>().join("x")
}
