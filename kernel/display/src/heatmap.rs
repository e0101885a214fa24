//! A buffer's values as colours, which grow lighter with the value and so also work in grey.

use crate::grid::Entry;
use crate::raster::{self, Raster};
use crate::series::{self, Series};
use crate::{picture, table};
use clbook_language::View;
use clbook_report::Bundle;
use maud::{Markup, html};

/// Up to this many rows and columns, the values are written in their places.
const MOST_LABELLED: usize = 16;
const NOT_FINITE: [u8; 4] = [0xe5, 0x39, 0x35, 0xff];

pub fn show(view: &View) -> Bundle {
    let widest = if view.is_2d() { MOST_LABELLED } else { MOST_LABELLED * MOST_LABELLED };
    let is_small = view.rows.len() <= MOST_LABELLED && view.columns.len() <= widest;
    series::panels(view, if is_small { labelled } else { pixels })
}

fn colour(share: f64) -> [u8; 4] {
    if share.is_nan() {
        return NOT_FINITE;
    }
    let colour = colorous::VIRIDIS.eval_continuous(share);
    [colour.r, colour.g, colour.b, 0xff]
}

fn css([red, green, blue, _]: [u8; 4]) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

fn labelled(series: &Series) -> (String, Markup) {
    let grid = table::by_place(series.view, |index| {
        let (x, share) = (series.at(index), series.share(series.at(index)));
        let full = series.format(x);
        let text = if full.len() > 6 && x.fract() != 0.0 { brief(x) } else { full };
        Entry::from(text)
            .painted(&css(colour(share)), if share > 0.55 { "#000000" } else { "#ffffff" })
    });
    (grid.plain(), grid.markup())
}

/// To three significant digits.
fn brief(x: f64) -> String {
    let rounded = format!("{x:.2e}");
    rounded.parse::<f64>().map_or(rounded, |x| format!("{x:?}"))
}

fn pixels(series: &Series) -> (String, Markup) {
    let (raster, share) = (Raster::new(series.view), |index| series.share(series.at(index)));
    let (image, block) = raster.image(&series.summary(), |index| [share(index)], |[x]| colour(x));
    let fold = (!series.view.is_2d()).then(|| format!("in rows of {}", raster.width));
    let markup = html! {
        div { (image) }
        @if let Some((least, most)) = series.range {
            div style="display:flex;font-size:90%;margin-top:3px" {
                span style="margin-right:4px" { (series.format(least)) }
                @for step in 0..16 {
                    span style={ "width:8px;background-color:" (css(colour(f64::from(step) / 15.0))) } {}
                }
                span style="margin-left:4px" { (series.format(most)) }
            }
        }
        @for remark in fold.into_iter().chain(raster::reduction(block)) { (picture::remark(&remark)) }
    };
    (raster.text(share), markup)
}
