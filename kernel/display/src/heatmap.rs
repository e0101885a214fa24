//! A buffer's values as colours, which grow lighter with the value and so also work in grey.

use crate::grid::Entry;
use crate::panels::{self, Panel};
use crate::raster::{self, Raster};
use crate::scale::{Limits, Scale};
use crate::{picture, series, sheet, table};
use clbook_language::{Scalar, View};
use clbook_report::Bundle;
use maud::{Markup, html};

/// Up to this many rows and columns, the values are written in their places.
const MOST_LABELLED: usize = 16;
/// The same, for each of several layers.
const MOST_LABELLED_IN_LAYER: usize = 8;
const NOT_FINITE: [u8; 4] = [0xe5, 0x39, 0x35, 0xff];

pub fn show(views: &[View], limits: Limits) -> Vec<Bundle> {
    panels::show(views, limits, |panel| {
        let [rows, columns] = sheet::sides(&panel.series.view).map(|side| side.len());
        let most = if panel.is_layer { MOST_LABELLED_IN_LAYER } else { MOST_LABELLED };
        let widest = if panel.series.view.is_2d() { most } else { most * most };
        if rows <= most && columns <= widest { labelled(panel) } else { pixels(panel) }
    })
}

pub(crate) fn colour(share: f64) -> [u8; 4] {
    if share.is_nan() {
        return NOT_FINITE;
    }
    let colour = colorous::VIRIDIS.eval_continuous(share);
    [colour.r, colour.g, colour.b, 0xff]
}

fn css([red, green, blue, _]: [u8; 4]) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}

fn labelled(Panel { series, scale, .. }: Panel) -> (String, Markup) {
    let grid = table::by_place(&series.view, |index| {
        let (x, share) = (series.at(index), scale.share(series.at(index)));
        Entry::from(series::brief(series.scalar(), x))
            .painted(&css(colour(share)), if share > 0.55 { "#000000" } else { "#ffffff" })
    });
    (grid.plain(), grid.markup())
}

pub(crate) fn legend(scalar: Scalar, scale: Scale) -> Markup {
    let one = scale.least == scale.most;
    let [least, most] = series::ends(scalar, (scale.least, scale.most));
    html! {
        div style="display:flex;font-size:90%;margin-top:3px" {
            span style="margin-right:4px" { (least) }
            @for step in 0..if one { 2 } else { 16 } {
                @let share = if one { 0.5 } else { f64::from(step) / 15.0 };
                span style={ "width:8px;background-color:" (css(colour(share))) } {}
            }
            @if !one { span style="margin-left:4px" { (most) } }
        }
    }
}

fn pixels(Panel { series, scale, is_layer }: Panel) -> (String, Markup) {
    let (view, raster) = (&series.view, Raster::new(&series.view));
    let (image, block) =
        raster.image(&[series], is_layer, &series.summary(), |x| colour(scale.share(x[0])));
    let fold = (!view.is_2d()).then(|| format!("in rows of {}", raster.width));
    let reduction =
        if is_layer { raster::reduction(block) } else { raster::closer(view, "heatmap", block) };
    let markup = html! {
        div { (image) }
        @if series.extent.is_some() { (legend(series.scalar(), scale)) }
        @for remark in fold.into_iter().chain(reduction) { (picture::remark(&remark)) }
    };
    (raster.text(|take| series.each(take), |x| scale.share(x)), markup)
}
