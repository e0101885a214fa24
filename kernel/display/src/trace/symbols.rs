//! The signs for accesses and faults.

use super::step::Mark;
use crate::picture;
use maud::{Markup, html};

pub const RED: &str = "#d32f2f";

pub fn look(mark: Mark) -> (&'static str, [u8; 3]) {
    match mark.kinds {
        [_, _, true] => ("A", [0x2e, 0x7d, 0x32]),
        [true, true, _] => ("RW", [0x8e, 0x44, 0xad]),
        [true, ..] => ("R", [0x24, 0x71, 0xc8]),
        _ => ("W", [0xb8, 0x5c, 0x00]),
    }
}

/// The letter tells the kind of access and the shape tells a fault, so colour is never needed.
pub fn symbol(x: usize, y: usize, mark: Mark, is_outside: bool) -> Markup {
    let (letters, [red, green, blue]) = look(mark);
    let colour = format!("#{red:02x}{green:02x}{blue:02x}");
    html! {
        @if is_outside {
            path d={ "M" (x + 2) " " (y + 2) "l12 12m0-12l-12 12" } stroke=(RED) stroke-width="3" {}
        } @else {
            @if mark.races { path d={ "M" (x + 8) " " (y) "m0-2l10 10l-10 10l-10-10z" } fill=(RED) {} }
            @else { path d={ "M" (x + 1) " " (y + 1) "h14v14h-14z" } fill=(colour) {} }
            text x=(x + 8) y=(y + 12) fill="#fff" text-anchor="middle" font-weight="bold"
                font-size=[(letters.len() > 1).then_some(10)] { (letters) }
        }
    }
}

pub fn legend() -> Markup {
    let mark = |kinds, races| Mark { kinds, races };
    let entries = [
        ("read", mark([true, false, false], false), false),
        ("written", mark([false, true, false], false), false),
        ("both", mark([true, true, false], false), false),
        ("atomic", mark([false, false, true], false), false),
        ("race", mark([false, true, false], true), false),
        ("outside", Mark::default(), true),
    ];
    let body = html! {
        @for (place, (meaning, mark, is_outside)) in entries.into_iter().enumerate() {
            (symbol(2 + 84 * place, 4, mark, is_outside))
            text x=(23 + 84 * place) y="16" { (meaning) }
        }
    };
    let meaning =
        "R is a read, W a write and A an atomic; a diamond is a race and a cross is out of bounds";
    html! { div { (picture::drawing((504, 24), meaning, body)) } }
}
