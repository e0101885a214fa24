//! What a buffer is to hold: values, a copy, or a file's contents.

use crate::lexer::Kind;
use crate::options::Word;
use crate::parser::Formula;
use crate::{Parser, Slice, Value, Values, View};
use clbook_report::{Result, Span};

#[derive(Clone)]
pub enum Contents {
    Values(Values),
    Copy(View, Span),
    File(File),
}

/// `load("a.csv", "x", "y")[:10]`.
#[derive(Clone)]
pub struct File {
    pub path: String,
    pub at: Span,
    /// With none, the whole table is loaded.
    pub columns: Vec<Column>,
    pub slices: Vec<Slice>,
}

#[derive(Clone, Debug)]
pub enum Column {
    Named(String),
    /// Counted from 1, as a spreadsheet's user would.
    Numbered(usize),
}

impl Contents {
    pub const FORMS: [Word; 4] = [
        Word("iota", "0, 1, 2 and so on, counting on through lanes and members."),
        Word(
            "fill(VALUE)",
            "One number in every lane and member, or one braced value in every element.",
        ),
        Word(
            "random(SEED, LOW, HIGH)",
            "Numbers from LOW up to HIGH, which is left out. With SEED alone, floats from 0 to 1 or integers from 0 to 99. The same seed gives the same values.",
        ),
        Word(
            "load(\"FILE\")",
            "The contents of a .npy, .csv, .png or .jpg file. Names after the file's choose a table's columns.",
        ),
    ];

    /// `sides` are the buffer's, which a formula's indices run over.
    pub fn parse(parser: &mut Parser, sides: &[usize]) -> Result<Contents> {
        parser.formula = Some(Formula { sides: sides.to_vec(), is_bare: true });
        let contents = Self::read(parser);
        parser.formula = None;
        contents
    }

    fn read(parser: &mut Parser) -> Result<Contents> {
        let (start, word) = (parser.here(), parser.peek(0).to_ascii_lowercase());
        if View::is_next(parser, &[]) {
            let view = View::parse(parser)?;
            return Ok(match view.number() {
                Some(number) => {
                    Contents::Values(Values::Fill(Value::Number(number, parser.since(&start))))
                }
                None => Contents::Copy(view, parser.since(&start)),
            });
        }
        let is_called = parser.peek(1) == "(";
        let values = match word.as_str() {
            "{" => Values::List(without_formula(parser, Value::parse)?),
            "iota" if is_called || !parser.knows(parser.peek(0)) => {
                parser.take();
                if parser.eat("(") {
                    parser.expect(")")?;
                }
                Values::Iota
            }
            "fill" | "random" | "load" if is_called || !parser.knows(parser.peek(0)) => {
                parser.take();
                parser.expect("(")?;
                let values = match word.as_str() {
                    "load" => return without_formula(parser, File::parse).map(Contents::File),
                    "random" => without_formula(parser, random)?,
                    _ => {
                        parser.formula.iter_mut().for_each(|it| it.is_bare = false);
                        Values::Fill(Value::parse(parser)?)
                    }
                };
                parser.expect(")").map(|()| values)?
            }
            _ if parser.at_end() || parser.next_is(Kind::String) || word == "[" => {
                let help = "write a list in braces, such as `{1, 2, 3}`, a formula such as `2 * i`, or `load(\"FILE\")`";
                return Err(parser.expected("values").help(help));
            }
            _ => {
                let value = Value::parse(parser)?;
                if parser.peek(0) == "," {
                    return Err(parser
                        .error("a list of values needs braces".to_owned(), start)
                        .help("begin it with `{` and end it with `}`, as in `{1, 2, 3}`"));
                }
                Values::Fill(value)
            }
        };
        Ok(Contents::Values(values))
    }
}

fn without_formula<T>(parser: &mut Parser, read: fn(&mut Parser) -> Result<T>) -> Result<T> {
    parser.formula = None;
    read(parser)
}

fn random(parser: &mut Parser) -> Result<Values> {
    let seed = parser.count("a seed")? as u64;
    if !parser.eat(",") {
        return Ok(Values::Random(seed, None));
    }
    let low = parser.number("LOW, the least number")?;
    if !parser.eat(",") {
        return Err(parser
            .expected("`,` and HIGH")
            .help("write `random(SEED)` or `random(SEED, LOW, HIGH)`"));
    }
    Ok(Values::Random(seed, Some([low, parser.number("HIGH, the end of the range")?])))
}

impl File {
    /// What follows `load(`.
    fn parse(parser: &mut Parser) -> Result<File> {
        let (at, path, mut columns) = (parser.here(), parser.string("a file's name")?, Vec::new());
        while parser.eat(",") {
            let is_bare_name = parser.next_is(Kind::Name) && !parser.knows(parser.peek(0));
            columns.push(match parser.peek(0).starts_with(['"', '\'']) || is_bare_name {
                true => Column::Named(parser.string("a column's name")?),
                false => Column::Numbered(parser.count("a column's name or number")?),
            });
        }
        parser.expect(")")?;
        Ok(File { path, at, columns, slices: Slice::parse_all(parser, crate::shape::MOST_SIDES)? })
    }
}
