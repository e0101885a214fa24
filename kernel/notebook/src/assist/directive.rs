//! What can stand at each place in a directive, by the operands and options that it declares.

use super::catalogue::OPENCL;
use super::cursor::Cursor;
use super::line::{Line, ends_value, open_brackets, outermost, text};
use super::numbers::{self, once_begun};
use super::{Entry, Known, Offer, files, names};
use crate::directives::{self, Directive, help};
use crate::operands::Kind;
use clbook_language::cell::IN_SYCL;
use clbook_language::lexer::{self, Token};
use clbook_language::options::{Setting, Takes, Word};
use std::cmp::Ordering;

const LOCAL: Word =
    Word("local(N)", "For a `local` pointer: sets aside N elements for each work-group.");
const NULL: Word = Word("NULL", "For a pointer that the kernel does not follow: no buffer at all.");
const PRINTED: Word = Word("printed", "The lines that the last launch printed, in any order.");
const IN: Word =
    Word("in", "The values follow: `A..B`, which leaves B out, or a list such as `{8, 16}`.");
const SIGNS: [&str; 6] = ["==", "!=", "<", "<=", ">", ">="];

struct Asked<'a> {
    line: &'a Line<'a>,
    known: Known<'a>,
    cursor: &'a Cursor<'a>,
}

pub fn offer(line: &Line, known: Known, cursor: &Cursor) -> Option<Offer> {
    if cursor.follows(&["load", "("]) {
        return files::offer(cursor, &clbook_load::EXTENSIONS);
    }
    let (asked, mut words) = (Asked { line, known, cursor }, line.words);
    for kind in line.directive.operands() {
        match asked.length(kind, words) {
            Some(length) => words = &words[length..],
            None => return asked.operand(kind, words),
        }
    }
    let typed = cursor.name()?;
    // `-D` is two tokens.
    if let [before @ .., minus] = words
        && minus.text == "-"
        && minus.end() == typed.start
        && cursor.after_blank() == minus.start
        && matches!(typed.text, "" | "D")
        && let entries = asked.options(before)
        && entries.iter().any(|it| it.name.starts_with(&cursor.text[minus.start..cursor.at]))
    {
        return Some(Offer { start: minus.start, entries });
    }
    Some(Offer { start: typed.start, entries: asked.options(words) })
}

/// After a `%` that begins a line.
pub fn names(cursor: &Cursor) -> Option<Offer> {
    let sign = cursor.before.last().filter(|token| token.starts_line && token.text == "%")?;
    let entry = |directive: &Directive| {
        Entry::new(&format!("%{}", directive.name), Entry::PAGE, directive.usage(), "")
    };
    let entries = directives::ALL.iter().map(entry).collect();
    (cursor.name()?.start == sign.end()).then_some(Offer { start: sign.start, entries })
}

/// Those of the names that a SYCL cell can hold.
pub fn marks(cursor: &Cursor) -> Option<Offer> {
    let mut offer = names(cursor)?;
    offer.entries.retain(|it| IN_SYCL.contains(&&it.name[1..]));
    offer.entries.iter_mut().for_each(|it| it.signature.clear());
    Some(offer)
}

impl Asked<'_> {
    /// How many of the words make up an operand. `None` while the cursor is in it.
    fn length(&self, kind: Kind, words: &[Token]) -> Option<usize> {
        // The places where an operand could end.
        let ends = || {
            let last = (self.line.depth <= 0).then_some(words.len());
            outermost(words).chain(last).filter(|at| ends_value(&words[..*at]))
        };
        let length = match kind {
            Kind::Type => {
                1 + usize::from(matches!(
                    (text(words, 0), text(words, 1)),
                    ("struct" | "union" | "enum", _)
                        | ("unsigned" | "signed", "char" | "short" | "int" | "long")
                ))
            }
            Kind::Buffer => 1 + usize::from(text(words, 0) == ","),
            Kind::Call => ends().find(|at| *at > 1)?,
            Kind::View => ends().find(|at| !["[", "."].contains(&text(words, *at)))?,
            Kind::Views => outermost(words)
                .skip(1)
                .find(|at| text(words, at - 1) != "." && self.option_at(words, *at).is_some())?,
            Kind::Claim => {
                let sign = sign_in(words)?;
                ends().find(|at| {
                    *at > sign && (*at == words.len() || self.option_at(words, *at).is_some())
                })?
            }
            Kind::Folder | Kind::File => {
                let start =
                    |at: usize| words.get(at).or(self.cursor.word.as_ref()).map(|it| it.start);
                (1..=words.len()).find(|at| start(*at) != Some(words[at - 1].end()))?
            }
            Kind::Declarator | Kind::Binding | Kind::Range | Kind::Text(_) | Kind::Topic => {
                return None;
            }
        };
        (length <= words.len()).then_some(length)
    }

    /// What goes on from the operand's first `words`.
    fn operand(&self, kind: Kind, words: &[Token]) -> Option<Offer> {
        let Asked { known, cursor, line: Line { depth, .. } } = *self;
        match kind {
            Kind::Topic => {
                let entries = help::topics().map(|topic| Entry::new(topic, Entry::PAGE, "", ""));
                return Some(Offer { start: cursor.after_blank(), entries: entries.collect() });
            }
            Kind::File => return files::offer(cursor, &clbook_save::EXTENSIONS),
            _ => {}
        }
        let (typed, last) = (cursor.name()?, words.last().map_or("", |token| token.text));
        let expression = |from: usize| numbers::expression(known, cursor, &words[from..]);
        let equals = outermost(words).find(|at| words[*at].text == "=");
        let entries = match (kind, depth, last) {
            (Kind::Type, ..) => names::types(known, cursor),
            (Kind::Declarator, ..) => match equals {
                Some(at) => numbers::values(
                    known,
                    cursor,
                    &words[at + 1..],
                    names::declared_rank(&words[..at]),
                ),
                None if *depth > 0 => expression(0),
                None => Vec::new(),
            },
            (Kind::Call, _, "") => names::kernels(known, cursor),
            (Kind::Call, 1, "|") if words[words.len() - 2].text.starts_with("CLK_") => {
                OPENCL.at("sampler")
            }
            (Kind::Call, 1, "(" | ",") => [
                names::buffers(known, cursor),
                expression(1),
                Entry::all(&[LOCAL], "function"),
                once_begun(cursor, || {
                    [Entry::all(&[NULL], "constant"), OPENCL.at("sampler")].concat()
                }),
            ]
            .concat(),
            (Kind::Call, 1.., _) => expression(1),
            (Kind::View | Kind::Views, 1.., _) | (Kind::View | Kind::Views, _, ".") => {
                expression(0)
            }
            (Kind::Buffer, ..) | (Kind::View | Kind::Views, _, "") => names::buffers(known, cursor),
            (Kind::Views, ..) => [self.options(&[]), names::buffers(known, cursor)].concat(),
            (Kind::Claim, ..) => {
                match sign_in(words).and_then(|at| Some((at, self.rank(&words[..at])?))) {
                    Some((at, rank)) => numbers::values(known, cursor, &words[at + 1..], rank),
                    None if words.is_empty() => {
                        let printed = || Entry::all(&[PRINTED], "constant");
                        [expression(0), numbers::once_begun(cursor, printed)].concat()
                    }
                    None => expression(0),
                }
            }
            (Kind::Binding, _, "") => names::numbers(known, cursor),
            (Kind::Binding, ..) => equals.map_or(Vec::new(), |at| expression(at + 1)),
            (Kind::Range, ..) if words.len() == 1 => Entry::all(&[IN], "keyword"),
            (Kind::Range, ..) if words.len() > 1 => expression(2),
            (Kind::Text(choices), _, "") => Entry::all(choices, "keyword"),
            _ => Vec::new(),
        };
        Some(Offer { start: typed.start, entries })
    }

    /// How many sides the words leave of a buffer, if they name more of it than one element.
    fn rank(&self, words: &[Token]) -> Option<usize> {
        let whole = names::rank(self.known, self.cursor, text(words, 0))?;
        let parts = Vec::from_iter(outermost(words).skip(1).chain([words.len()]));
        let mut picked = 0;
        for part in parts.windows(2).map(|ends| &words[ends[0]..ends[1]]) {
            match part[0].text {
                "[" => picked += usize::from(part.iter().all(|token| token.text != ":")),
                sign if sign != "." && part[0].kind == lexer::Kind::Punctuation => return None,
                _ => {}
            }
        }
        whole.checked_sub(picked).filter(|left| *left > 0)
    }

    /// The option whose name begins at that word, and the number of words in its name and sign.
    fn option_at(&self, words: &[Token], at: usize) -> Option<(&Setting, usize)> {
        self.line.directive.options.iter().find_map(|option| {
            let length = option.name_in(text(words, at), text(words, at + 1))?;
            // `max(a)` is no `max=`.
            let is_signed = ["=", ""].contains(&text(words, at + length));
            (is_signed || !option.has_sign())
                .then_some((option, length + usize::from(option.has_sign())))
        })
    }

    /// After these words of the options: the last one's value, or the options not yet given.
    fn options(&self, words: &[Token]) -> Vec<Entry> {
        let Asked { known, cursor, line } = *self;
        let mut unused = Vec::from_iter(line.directive.options);
        for at in outermost(words) {
            let Some((option, length)) = self.option_at(words, at) else { continue };
            match ((at + length).cmp(&words.len()), &option.takes) {
                (Ordering::Greater, _) => return Vec::new(),
                (Ordering::Equal, Takes::Choice(_, choices)) => {
                    return Entry::all(choices, "keyword");
                }
                (Ordering::Equal, Takes::Macro) => {
                    let macros = names::macros(known, cursor, text(line.words, 0)).into_iter();
                    return macros.map(|it| Entry { name: it.name + "=", ..it }).collect();
                }
                (Ordering::Equal, Takes::Size(_) | Takes::Number(_) | Takes::Tolerance) => {
                    return numbers::expression(known, cursor, &[]);
                }
                (_, Takes::Macro) => {}
                _ => unused.retain(|other| *other != option),
            }
        }
        let is_between = words.last().is_none_or(|it| it.text == ",") || ends_value(words);
        if !is_between || !open_brackets(words).is_empty() {
            return numbers::expression(known, cursor, words);
        }
        let entry = |option: &Setting| {
            let (Word(name, about), kind) =
                (option.word, if option.has_sign() { "param" } else { "keyword" });
            Entry::new(name, kind, option.form(), about)
        };
        unused.into_iter().map(entry).collect()
    }
}

/// The place of a claim's comparison.
fn sign_in(words: &[Token]) -> Option<usize> {
    outermost(words).find(|at| SIGNS.contains(&words[*at].text))
}
