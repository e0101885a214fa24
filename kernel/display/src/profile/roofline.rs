//! A kernel's flops for each byte, under the most that a GPU can do with so many.

use super::part::{self, EXTRA, Part, USED, label};
use crate::picture::INK;
use clbook_profile::Profile;
use clbook_profile::roofline::{BYTES_A_SECOND, FLOPS_A_SECOND, GPU, SOURCE, flops_and_bytes};
use maud::{Markup, html};

const SIZE: (usize, usize) = (480, 160);
const LEFT: f64 = 56.0;
const RIGHT: f64 = 460.0;
const TOP: f64 = 20.0;
const BOTTOM: f64 = 126.0;
const TERA: f64 = 1e12;
/// The flops for each byte at which the two bounds meet.
const RIDGE: f64 = FLOPS_A_SECOND / BYTES_A_SECOND;

/// In TFLOP/s.
fn roof(intensity: f64) -> f64 {
    (intensity * BYTES_A_SECOND).min(FLOPS_A_SECOND) / TERA
}

fn rounded(value: f64) -> String {
    let text = format!("{value:.*}", (2.0 - value.log10().floor()).max(0.0) as usize);
    if text.contains('.') {
        text.trim_end_matches('0').trim_end_matches('.').to_owned()
    } else {
        text
    }
}

pub fn show(profile: &Profile) -> Part {
    let ((flops, bytes), is_estimate) =
        (flops_and_bytes(&profile.totals), profile.subject.is_estimate());
    let [done, moved] = [flops, bytes].map(|it| part::sum(it as u64, is_estimate));
    let gpu = format!(
        "{GPU}: {} TB/s and {} TFLOP/s, {SOURCE}",
        rounded(BYTES_A_SECOND / TERA),
        rounded(FLOPS_A_SECOND / TERA)
    );
    let off_the_roof = match (flops > 0.0, bytes > 0.0) {
        (true, true) => None,
        (false, true) => {
            Some(format!("It moves {moved} bytes and does no flops, so memory bounds it"))
        }
        (true, false) => {
            Some(format!("It does {done} flops and moves no sectors, so arithmetic bounds it"))
        }
        (false, false) => Some("It does no flops and moves no sectors".to_owned()),
    };
    if let Some(sentence) = off_the_roof {
        return Part::remark(format!(
            "{sentence}, and it has no place on the roofline of the {gpu}."
        ));
    }
    let intensity = flops / bytes;
    let bound = match intensity < RIDGE {
        true => format!("Below {}, memory bounds a kernel, not arithmetic", rounded(RIDGE)),
        false => format!("From {} up, arithmetic bounds a kernel, not memory", rounded(RIDGE)),
    };
    let about = if is_estimate { "≈" } else { "" };
    let lead = format!(
        "It does {about}{} flops for each byte: {done} operations on floats, and {moved} bytes of sectors. {bound}.",
        rounded(intensity)
    );
    let key = format!(
        "The roofline is the most that a GPU can do, here the {gpu}. It allows this kernel {about}{} TFLOP/s.",
        rounded(roof(intensity))
    );
    Part::figure(&lead, SIZE, draw(intensity), &key, &key)
}

fn draw(intensity: f64) -> Markup {
    let power = intensity.log10();
    let (first, last) = ((power.floor() as i32).min(-2), (power.ceil() as i32).max(3));
    let (least, most) = (10f64.powi(first), 10f64.powi(last));
    let (low, high) = (roof(least).log10().floor(), roof(most).log10().ceil());
    let x = |it: f64| {
        (LEFT + (RIGHT - LEFT) * (it.log10() - first as f64) / (last - first) as f64).round()
    };
    let y = |it: f64| (BOTTOM - (BOTTOM - TOP) * (it.log10() - low) / (high - low)).round();
    let decades = |from: i32, to: i32| {
        (from..=to).step_by((to - from) as usize / 7 + 1).map(|it| match it {
            -3..=4 => (10f64.powi(it), rounded(10f64.powi(it))),
            _ => (10f64.powi(it), format!("1e{it}")),
        })
    };
    let corners = [least, RIDGE, most].map(|it| format!("{},{}", x(it), y(roof(it))));
    let (across, up) = (x(intensity), y(roof(intensity)));
    // The name keeps clear of the roof and of the edges.
    let (beside, anchor) = if across > RIGHT - 90.0 { (-8.0, "end") } else { (8.0, "start") };
    html! {
        @for (value, name) in decades(first, last) {
            path d={ "M" (x(value)) " " (TOP) "V" (BOTTOM) } stroke=(INK) stroke-opacity="0.2" {}
            (label(x(value), BOTTOM + 13.0, "middle", name))
        }
        @for (value, name) in decades(low as i32, high as i32) {
            path d={ "M" (LEFT) " " (y(value)) "H" (RIGHT) } stroke=(INK) stroke-opacity="0.2" {}
            (label(LEFT - 6.0, y(value) + 4.0, "end", name))
        }
        (label(0.0, 10.0, "start", format!("TFLOP/s, {GPU}")))
        (label((LEFT + RIGHT) / 2.0, BOTTOM + 29.0, "middle", "flops for each byte (log scales)"))
        polyline points=(corners.join(" ")) fill="none" stroke=(USED) stroke-width="2" {}
        (label(x(RIDGE / 8.0), y(roof(RIDGE / 8.0)) - 10.0, "end", "memory bounds it"))
        (label(RIGHT, y(roof(most)) - 10.0, "end", "arithmetic bounds it"))
        path d={ "M" (across) " " (up) "V" (BOTTOM) } stroke=(EXTRA) stroke-dasharray="3 2" {}
        circle cx=(across) cy=(up) r="5" fill="#e07000" {}
        g fill="#d06800" font-weight="bold" { (label(across + beside, (up + 15.0).min(BOTTOM - 2.0), anchor, "this kernel")) }
    }
}
