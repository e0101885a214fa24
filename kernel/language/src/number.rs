//! Numbers, and the scalar types that hold them.

use half::f16;
use std::ops::Neg;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    Int(i128),
    Float(f64),
}

impl Number {
    /// Reads a C literal, suffixes included, or a name such as `INFINITY`.
    pub fn parse(text: &str) -> Option<Number> {
        let lower = text.to_ascii_lowercase();
        match lower.as_str() {
            "true" => return Some(Number::Int(1)),
            "false" => return Some(Number::Int(0)),
            "nan" => return Some(Number::Float(f64::NAN)),
            "inf" | "infinity" => return Some(Number::Float(f64::INFINITY)),
            _ if text.starts_with('\'') => return character(text),
            _ if !text.starts_with(|c: char| c.is_ascii_digit() || c == '.') => return None,
            _ => {}
        }
        let whole = lower.trim_end_matches(['u', 'l']);
        let (digits, radix) = match whole.split_at_checked(2) {
            Some(("0x", digits)) => (digits, 16),
            Some(("0b", digits)) => (digits, 2),
            // `08` is no octal number, and can only mean eight.
            _ if whole.starts_with('0') && !whole.contains(['8', '9']) => (whole, 8),
            _ => (whole, 10),
        };
        i128::from_str_radix(digits, radix).map(Number::Int).ok().or_else(|| {
            let float: f64 = lower.strip_suffix(['f', 'h']).unwrap_or(&lower).parse().ok()?;
            float.is_finite().then_some(Number::Float(float))
        })
    }

    #[inline]
    pub fn as_f64(self) -> f64 {
        match self {
            // Rust converts an `i128` in software.
            Number::Int(n) => i64::try_from(n).map_or_else(|_| wide(n), |n| n as f64),
            Number::Float(x) => x,
        }
    }
}

#[cold]
fn wide(n: i128) -> f64 {
    n as f64
}

fn character(text: &str) -> Option<Number> {
    let byte = match text.strip_prefix('\'')?.strip_suffix('\'')?.as_bytes() {
        [byte] | [b'\\', byte @ (b'\\' | b'\'' | b'"')] => *byte,
        br"\n" => b'\n',
        br"\t" => b'\t',
        br"\r" => b'\r',
        br"\0" => 0,
        _ => return None,
    };
    Some(Number::Int(byte.into()))
}

impl Neg for Number {
    type Output = Number;

    fn neg(self) -> Number {
        match self {
            Number::Int(n) => Number::Int(-n),
            Number::Float(x) => Number::Float(-x),
        }
    }
}

/// In order of rank, as C's arithmetic conversions have it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scalar {
    Char,
    UChar,
    Short,
    UShort,
    Int,
    UInt,
    Long,
    ULong,
    Half,
    Float,
    Double,
}

impl Scalar {
    pub const ALL: [Scalar; 11] = {
        use Scalar::*;
        [Char, UChar, Short, UShort, Int, UInt, Long, ULong, Half, Float, Double]
    };

    /// The OpenCL name, the Rust name and the size.
    fn facts(self) -> (&'static str, &'static str, usize) {
        match self {
            Scalar::Char => ("char", "i8", 1),
            Scalar::UChar => ("uchar", "u8", 1),
            Scalar::Short => ("short", "i16", 2),
            Scalar::UShort => ("ushort", "u16", 2),
            Scalar::Int => ("int", "i32", 4),
            Scalar::UInt => ("uint", "u32", 4),
            Scalar::Long => ("long", "i64", 8),
            Scalar::ULong => ("ulong", "u64", 8),
            Scalar::Half => ("half", "u16", 2),
            Scalar::Float => ("float", "f32", 4),
            Scalar::Double => ("double", "f64", 8),
        }
    }

    pub fn name(self) -> &'static str {
        self.facts().0
    }

    /// Rust has no stable `half`, so its bits travel as `u16`.
    pub fn rust_name(self) -> &'static str {
        self.facts().1
    }

    pub fn size(self) -> usize {
        self.facts().2
    }

    pub fn is_float(self) -> bool {
        self >= Scalar::Half
    }

    pub fn is_signed(self) -> bool {
        !self.name().starts_with('u')
    }

    /// The least and greatest values of an integer type.
    pub fn bounds(self) -> (i128, i128) {
        let values = 1i128 << (8 * self.size());
        if self.is_signed() { (-values / 2, values / 2 - 1) } else { (0, values - 1) }
    }

    /// Reads from the start of `bytes`. clbook runs on little-endian hosts and devices.
    #[inline]
    pub fn read(self, bytes: &[u8]) -> Number {
        // A copy of a fixed length is one instruction.
        let bits = match *bytes {
            [a, b, c, d, e, f, g, h, ..] if self.size() == 8 => {
                u64::from_le_bytes([a, b, c, d, e, f, g, h])
            }
            [a, b, c, d, ..] if self.size() == 4 => u32::from_le_bytes([a, b, c, d]).into(),
            _ => bytes[..self.size()].iter().rfold(0, |bits, byte| bits << 8 | u64::from(*byte)),
        };
        let unused = 64 - 8 * self.size();
        match self {
            Scalar::Half => Number::Float(f16::from_bits(bits as u16).into()),
            Scalar::Float => Number::Float(f32::from_bits(bits as u32).into()),
            Scalar::Double => Number::Float(f64::from_bits(bits)),
            Scalar::Char | Scalar::Short | Scalar::Int | Scalar::Long => {
                Number::Int((((bits << unused) as i64) >> unused).into())
            }
            _ => Number::Int(bits.into()),
        }
    }

    /// Writes to the start of `bytes`, or says why the number does not fit.
    pub fn write(self, number: Number, bytes: &mut [u8]) -> Result<(), String> {
        let (x, name) = (number.as_f64(), self.name());
        let (bits, stored) = match self {
            Scalar::Half => (f16::from_f64(x).to_bits().into(), f16::from_f64(x).into()),
            Scalar::Float => ((x as f32).to_bits().into(), f64::from(x as f32)),
            Scalar::Double => (x.to_bits(), x),
            _ => {
                let whole = match number {
                    Number::Int(n) => n,
                    Number::Float(_) if x.fract() == 0.0 => x as i128,
                    Number::Float(_) => return Err(format!("`{name}` holds whole numbers only")),
                };
                let (least, most) = self.bounds();
                if !(least..=most).contains(&whole) {
                    return Err(format!("`{name}` holds {least} to {most}"));
                }
                (whole as u64, x)
            }
        };
        if stored.is_infinite() && x.is_finite() {
            let most = if self == Scalar::Half { "65504" } else { "about 3.4e38" };
            return Err(format!("`{name}` holds numbers up to {most}"));
        }
        bytes[..self.size()].copy_from_slice(&u64::to_le_bytes(bits)[..self.size()]);
        Ok(())
    }

    /// The nearest number of this type, if it is a float's and has one.
    pub fn rounded(self, x: f64) -> f64 {
        let mut bytes = [0; 8];
        self.write(Number::Float(x), &mut bytes).map_or(x, |()| self.read(&bytes).as_f64())
    }

    /// The shortest text that reads back as the same value. A `half` is written as a `float`.
    pub fn format(self, number: Number) -> String {
        let text = match (self, number) {
            (_, Number::Int(n)) => n.to_string(),
            (Scalar::Double, Number::Float(x)) => format!("{x:?}"),
            (_, Number::Float(x)) => format!("{:?}", x as f32),
        };
        // As in C, `-0` is the integer zero, which has no sign.
        text.strip_suffix(".0").filter(|&whole| whole != "-0").unwrap_or(&text).to_owned()
    }
}
