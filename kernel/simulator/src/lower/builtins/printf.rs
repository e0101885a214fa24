//! `printf`, by OpenCL's rules.

use super::{Lowered, mask};
use crate::Number;
use crate::lanes::Word;
use crate::lower::Lowering;
use crate::module::Instruction;
use crate::program::{Op, Printed};
use rspirv::spirv::OpenclStd100Op as Function;

/// Of one number's width and precision.
const WIDEST: usize = 4096;

pub fn extended(lowering: &mut Lowering, name: Function, it: &Instruction) -> Lowered {
    if name != Function::printf {
        return Ok(None);
    }
    let (mut ins, mut printed) = (vec![lowering.scalar(it, 2)?], Vec::new());
    for value in lowering.operands(it.rest(3))? {
        printed.push(Printed { lanes: value.registers.len(), number: lowering.number(value.ty)? });
        ins.extend(value.registers);
    }
    lowering.code.push(Op::Print(printed), &ins, &[]);
    Ok(Some(vec![lowering.code.constant(0)]))
}

#[derive(Default)]
struct Conversion<'a> {
    flags: &'a [u8],
    width: usize,
    precision: Option<usize>,
    length: &'a [u8],
    letter: u8,
}

/// `values` are each one's type and lanes, and `string` gives the text that a pointer leads to.
pub fn format<'a>(
    mut format: &[u8],
    mut values: impl Iterator<Item = (Number, &'a [u64])>,
    string: &mut dyn FnMut(u64) -> Vec<u8>,
) -> Vec<u8> {
    let mut text = Vec::new();
    loop {
        text.extend(take(&mut format, |byte| byte != b'%'));
        if format.split_off_first().is_none() {
            return text;
        }
        let conversion = Conversion::read(&mut format);
        if conversion.letter == b'%' {
            text.push(b'%');
            continue;
        }
        let (number, lanes) = values.next().unwrap_or((Number::Unsigned(32), &[]));
        let lanes: Vec<Vec<u8>> =
            lanes.iter().map(|word| conversion.write(number, *word, string)).collect();
        text.extend(lanes.join(&b','));
    }
}

fn take<'a>(rest: &mut &'a [u8], wanted: impl Fn(u8) -> bool) -> &'a [u8] {
    rest.split_off(..rest.iter().take_while(|byte| wanted(**byte)).count()).unwrap_or_default()
}

fn count(rest: &mut &[u8]) -> usize {
    let digits = take(rest, |byte| byte.is_ascii_digit()).iter();
    digits.fold(0, |count, digit| (count * 10 + usize::from(digit - b'0')).min(WIDEST))
}

impl<'a> Conversion<'a> {
    fn read(rest: &mut &'a [u8]) -> Self {
        let (flags, width) = (take(rest, |byte| b"-+ #0".contains(&byte)), count(rest));
        let precision = (!take(rest, |byte| byte == b'.').is_empty()).then(|| count(rest));
        take(rest, |byte| byte == b'v' || byte.is_ascii_digit());
        let length = take(rest, |byte| b"hlzt".contains(&byte));
        Conversion {
            flags,
            width,
            precision,
            length,
            letter: rest.split_off_first().copied().unwrap_or(b'%'),
        }
    }

    fn has(&self, flag: u8) -> bool {
        self.flags.contains(&flag)
    }

    fn write(&self, number: Number, word: u64, string: &mut dyn FnMut(u64) -> Vec<u8>) -> Vec<u8> {
        let sign = |is_negative| match is_negative {
            true => "-",
            false if self.has(b'+') => "+",
            false if self.has(b' ') => " ",
            false => "",
        };
        let bits = match self.length {
            b"hh" => 8,
            b"h" => 16,
            b"" | b"hl" => 32,
            _ => 64,
        };
        let (unsigned, signed) = (word & mask(bits), (word << (64 - bits)) as i64 >> (64 - bits));
        let (prefix, digits, takes_zeros) = match self.letter.to_ascii_lowercase() {
            b'c' => return self.padded(b"", &[word as u8], false),
            b's' => {
                let text = string(word);
                return self.padded(
                    b"",
                    &text[..text.len().min(self.precision.unwrap_or(usize::MAX))],
                    false,
                );
            }
            b'p' => ("0x".to_owned(), format!("{word:x}"), false),
            b'd' | b'i' => (
                sign(signed < 0).to_owned(),
                self.digits(signed.unsigned_abs().to_string()),
                self.precision.is_none(),
            ),
            b'u' => (String::new(), self.digits(unsigned.to_string()), self.precision.is_none()),
            b'o' => {
                let digits = self.digits(format!("{unsigned:o}"));
                (
                    "0".repeat(usize::from(self.has(b'#') && !digits.starts_with('0'))),
                    digits,
                    self.precision.is_none(),
                )
            }
            b'x' => (
                "0x".repeat(usize::from(self.has(b'#') && unsigned != 0)),
                self.digits(format!("{unsigned:x}")),
                self.precision.is_none(),
            ),
            letter => {
                let float = match number {
                    Number::Float(16) => half::f16::from_word(word).into(),
                    Number::Float(32) => f32::from_word(word).into(),
                    _ => f64::from_word(word),
                };
                let base = if letter == b'a' && float.is_finite() { "0x" } else { "" };
                (
                    sign(float.is_sign_negative()).to_owned() + base,
                    self.float(letter, float.abs()),
                    float.is_finite(),
                )
            }
        };
        let text = self.padded(prefix.as_bytes(), digits.as_bytes(), takes_zeros);
        if self.letter.is_ascii_uppercase() { text.to_ascii_uppercase() } else { text }
    }

    fn digits(&self, digits: String) -> String {
        format!("{:0>1$}", digits.trim_start_matches('0'), self.precision.unwrap_or(1))
    }

    fn float(&self, letter: u8, size: f64) -> String {
        let places = self.precision.unwrap_or(6);
        let scientific = |places: usize| {
            let text = format!("{size:.places$e}");
            let (digits, exponent) = text.split_once('e').unwrap_or_default();
            (digits.to_owned(), exponent.parse::<i32>().unwrap_or(0))
        };
        let (mut digits, suffix) = match letter {
            _ if size.is_nan() => return "nan".to_owned(),
            _ if size.is_infinite() => return "inf".to_owned(),
            b'a' => self.hexadecimal(size),
            b'e' | b'g' => {
                let places = if letter == b'g' { places.max(1) - 1 } else { places };
                match scientific(places) {
                    (_, power) if letter == b'g' && (-4..=places as i32).contains(&power) => {
                        (format!("{size:.*}", (places as i32 - power) as usize), String::new())
                    }
                    (digits, power) => (digits, format!("e{power:+03}")),
                }
            }
            _ => (format!("{size:.places$}"), String::new()),
        };
        if self.has(b'#') && !digits.contains('.') {
            digits.push('.');
        } else if letter == b'g' && !self.has(b'#') && digits.contains('.') {
            digits.truncate(digits.trim_end_matches('0').trim_end_matches('.').len());
        }
        digits + &suffix
    }

    fn hexadecimal(&self, size: f64) -> (String, String) {
        let (power, fraction) = ((size.to_bits() >> 52) as i32, size.to_bits() & mask(52));
        let places = self.precision.unwrap_or(13 - fraction.trailing_zeros().min(52) as usize / 4);
        let (whole, kept) = (fraction | u64::from(power > 0) << 52, places.min(13));
        let rounded = libm::rint(libm::scalbn(whole as f64, 4 * kept as i32 - 52)) as u64;
        let digits = format!("{rounded:00$x}", kept + 1) + &"0".repeat(places - kept);
        let point = if places > 0 { "." } else { "" };
        let power = if size == 0.0 { 0 } else { power.max(1) - 1023 };
        (format!("{}{point}{}", &digits[..1], &digits[1..]), format!("p{power:+}"))
    }

    fn padded(&self, prefix: &[u8], digits: &[u8], takes_zeros: bool) -> Vec<u8> {
        let gap = |fill| vec![fill; self.width.saturating_sub(prefix.len() + digits.len())];
        match (self.has(b'-'), self.has(b'0') && takes_zeros) {
            (true, _) => [prefix, digits, &gap(b' ')].concat(),
            (_, true) => [prefix, &gap(b'0'), digits].concat(),
            _ => [&gap(b' '), prefix, digits].concat(),
        }
    }
}
