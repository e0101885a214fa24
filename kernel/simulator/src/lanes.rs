//! Doing one thing for many work-items. A lane is a work-item's number in its group, and a set of
//! them is a sorted slice.

use half::f16;
use std::cell::Cell;
use std::ops::Range;

pub type Lane = u32;
/// One register: a word for each lane. Integers are extended with zeros, and floats are their bits.
pub type Column = [Cell<u64>];
/// Fills the first column from the others, and says whether any lane met its operation's hazard.
pub type Lanewise = fn(&[Lane], &Column, [&Column; 3]) -> bool;

/// If there are no gaps, so that a loop needs no indices and can be vectorised.
#[inline]
pub fn span(lanes: &[Lane]) -> Option<Range<usize>> {
    let (first, last) = (*lanes.first()? as usize, *lanes.last()? as usize);
    (last - first + 1 == lanes.len()).then_some(first..last + 1)
}

#[inline(always)]
pub fn apply(
    lanes: &[Lane],
    out: &Column,
    [a, b, c]: [&Column; 3],
    work: impl Fn([u64; 3]) -> (u64, bool),
) -> bool {
    let mut any = false;
    let mut one = |out: &Cell<u64>, words| {
        let (word, is_hazard) = work(words);
        out.set(word);
        any |= is_hazard;
    };
    match span(lanes) {
        Some(all) => {
            let (a, b, c) = (&a[all.clone()], &b[all.clone()], &c[all.clone()]);
            for (((out, a), b), c) in out[all].iter().zip(a).zip(b).zip(c) {
                one(out, [a.get(), b.get(), c.get()]);
            }
        }
        None => {
            for lane in lanes.iter().map(|lane| *lane as usize) {
                one(&out[lane], [a[lane].get(), b[lane].get(), c[lane].get()]);
            }
        }
    }
    any
}

/// What a register's word can stand for.
pub trait Word: Copy {
    fn from_word(word: u64) -> Self;
    fn word(self) -> u64;
}

macro_rules! words {
    ($($ty:ty: $bits:ty, $from:expr, $to:expr;)*) => {$(
        impl Word for $ty {
            #[inline(always)]
            fn from_word(word: u64) -> Self {
                $from(word as $bits)
            }

            #[inline(always)]
            fn word(self) -> u64 {
                u64::from($to(self))
            }
        }
    )*};
}

words! {
    u8: u8, u8::from, u8::from;
    u16: u16, u16::from, u16::from;
    u32: u32, u32::from, u32::from;
    u64: u64, u64::from, u64::from;
    i8: u8, u8::cast_signed, i8::cast_unsigned;
    i16: u16, u16::cast_signed, i16::cast_unsigned;
    i32: u32, u32::cast_signed, i32::cast_unsigned;
    i64: u64, u64::cast_signed, i64::cast_unsigned;
    f16: u16, f16::from_bits, f16::to_bits;
    f32: u32, f32::from_bits, f32::to_bits;
    f64: u64, f64::from_bits, f64::to_bits;
    bool: u64, |word| word != 0, bool::from;
}

/// A result, alone or with whether it met a hazard.
pub trait Answer {
    fn parts(self) -> (u64, bool);
}

impl<T: Word> Answer for T {
    #[inline(always)]
    fn parts(self) -> (u64, bool) {
        (self.word(), false)
    }
}

impl<T: Word> Answer for (T, bool) {
    #[inline(always)]
    fn parts(self) -> (u64, bool) {
        (self.0.word(), self.1)
    }
}

/// A [`Lanewise`] from what looks like a closure of up to three typed numbers.
macro_rules! lanewise {
    (|$($name:ident: $ty:ty),*| $body:expr) => {{
        let run: $crate::lanes::Lanewise = |lanes, out, ins| {
            $crate::lanes::apply(lanes, out, ins, |words| {
                let [$($name,)* ..] = words;
                $(let $name = <$ty as $crate::lanes::Word>::from_word($name);)*
                $crate::lanes::Answer::parts($body)
            })
        };
        run
    }};
}

/// An expression for the integers of so many bits, in which `U` and `S` are their two types.
macro_rules! by_width {
    ($bits:expr, $body:expr) => {
        $crate::lanes::by_width!($bits, $body, 8: u8 i8, 16: u16 i16, 32: u32 i32, _: u64 i64)
    };
    ($bits:expr, $body:expr, $($width:tt: $unsigned:ident $signed:ident),*) => {
        match $bits {$(
            #[allow(dead_code, clippy::unnecessary_cast, reason = "one text serves every width")]
            $width => {
                type U = $unsigned;
                type S = $signed;
                $body
            }
        )*}
    };
}

/// Likewise for floats, with `F`.
macro_rules! by_float {
    ($bits:expr, $body:expr) => {
        match $bits {
            16 => {
                type F = half::f16;
                $body
            }
            32 => {
                type F = f32;
                $body
            }
            _ => {
                type F = f64;
                $body
            }
        }
    };
}

pub(crate) use {by_float, by_width, lanewise};

/// An operation for a single work-item.
pub fn once(run: Lanewise, words: [u64; 3]) -> u64 {
    let (out, [a, b, c]) = ([Cell::new(0)], words.map(|word| [Cell::new(word)]));
    run(&[0], &out, [&a, &b, &c]);
    out[0].get()
}
