//! Work sizes: `8`, `8x8`, `(W, H)`, or a buffer's name for a work-item to each element.

use crate::Parser;
use clbook_report::Result;

const TIMES: [&str; 3] = ["x", "X", "×"];
const WHAT: &str = "a work size such as `8`, `8x8` or `(W, H)`";
const LONGEST_WORD: usize = 200;

/// Sides may also be parted by `×` or commas, with blanks or none.
pub fn read(parser: &mut Parser) -> Result<Vec<usize>> {
    let is_alone = !["[", "."].contains(&parser.peek(1)) && parser.operator_at(1).is_none();
    if let Some(buffer) = parser.buffer_ahead().filter(|_| is_alone) {
        parser.take();
        return Ok(buffer.sides.iter().rev().copied().collect());
    }
    parser.cut_tokens(|parser, word| pieces(parser, word, 4).filter(|it| it.len() > 1));
    let closer = match parser.peek(0) {
        "(" if parser.lists_at(0, &[",", "x", "X", "×"]) => Some(")"),
        "{" => Some("}"),
        "[" => Some("]"),
        _ => None,
    };
    parser.skip(closer.iter().len());
    let mut sides = vec![parser.count(WHAT)?];
    loop {
        let is_option =
            parser.peek(2) == "=" || parser.peek(1).is_empty() || parser.is_define_at(1);
        let is_comma = parser.peek(0) == "," && !is_option;
        if !is_comma && !TIMES.contains(&parser.peek(0)) {
            return closer.map_or(Ok(()), |it| parser.expect(it)).map(|()| sides);
        }
        // `1,024` is one number to some and two to others.
        let is_group =
            parser.peek(1).len() == 3 && parser.peek(1).bytes().all(|it| it.is_ascii_digit());
        if is_comma && closer.is_none() && is_group {
            let message = "a comma here could separate thousands or dimensions".to_owned();
            return Err(parser
                .error(message, parser.here())
                .help("write `1024` for one number and `8x128` for two"));
        }
        parser.take();
        sides.push(parser.count(WHAT)?);
    }
}

/// The lengths of the sides and signs in a word such as `8x8`, `NxN` or `x4`.
fn pieces(parser: &Parser, word: &str, most_sides: usize) -> Option<Vec<usize>> {
    let is_side = |text: &str| text.bytes().all(|it| it.is_ascii_digit()) || parser.knows(text);
    let is_hexadecimal = word.starts_with("0x") && most_sides == 4 && word.len() > 3;
    if is_side(word) || is_hexadecimal {
        return Some(vec![word.len()]);
    }
    let signs =
        word.match_indices(['x', 'X']).filter(|_| most_sides > 1 && word.len() <= LONGEST_WORD);
    signs.filter(|(at, _)| is_side(&word[..*at])).find_map(|(at, _)| {
        Some([vec![at, 1], pieces(parser, &word[at + 1..], most_sides - 1)?].concat())
    })
}
