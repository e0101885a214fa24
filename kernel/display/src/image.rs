//! A 2-D buffer as a picture: one number an element is grey, three are RGB and four are RGBA.

use crate::picture;
use crate::raster::{self, Raster};
use crate::series::Series;
use clbook_language::{Scalar, View};
use clbook_report::{Bundle, Code, Diagnostic, Result, words};
use maud::html;

pub fn show(view: &View) -> Result<Bundle> {
    let (leaves, name) = (view.leaves(), &view.buffer.name);
    if !view.is_2d() {
        return Err(Diagnostic::error(
            Code::BadValue,
            format!("`{name}` has no rows, so it is no image"),
        )
        .help(format!(
            "make it 2-D, as in `%buffer {} {name}[HEIGHT][WIDTH]`",
            view.buffer.element
        )));
    }
    if ![1, 3, 4].contains(&leaves.len()) {
        let numbers = words::count(leaves.len(), "number");
        return Err(Diagnostic::error(
            Code::BadValue,
            format!("a `{}` has {numbers}, so it is no pixel", view.ty),
        )
        .help(format!(
            "a pixel has 1 (grey), 3 (RGB) or 4 (RGBA); try `%show {} as image`",
            view.leaf_name(0)
        )));
    }
    let full = match leaves[0].scalar {
        Scalar::UShort => 65535.0,
        scalar if scalar.is_float() => 1.0,
        _ => 255.0,
    };
    let channels: Vec<Series> =
        (0..leaves.len()).map(|place| Series::new(view, &leaves, place)).collect();
    // The scale is stretched for values beyond it, so that none is clipped.
    let ranges = channels.iter().take(3).flat_map(|channel| channel.range);
    let (black, white) =
        ranges.fold((0.0, full), |(a, b): (f64, f64), (c, d)| (a.min(c), b.max(d)));
    let unit = |x: f64| if x.is_nan() { 0.0 } else { x.clamp(0.0, 1.0) };
    let rgba = |index: usize| {
        let level = |channel: usize| {
            unit((channels[channel % channels.len()].at(index) - black) / (white - black))
        };
        let alpha = channels.get(3).map_or(1.0, |alpha| unit(alpha.at(index) / full));
        [level(0), level(1), level(2), alpha]
    };
    let raster = Raster::new(view);
    let (image, block) =
        raster.image(&view.caption(), rgba, |pixel| pixel.map(|x| (x * 255.0).round() as u8));
    let [black, white] = [black, white].map(|x| channels[0].format(x));
    let is_clear =
        channels.get(3).and_then(|alpha| alpha.range).is_some_and(|(_, most)| most <= 0.0);
    let remarks = std::iter::once(format!("black is {black} and white is {white}"))
        .chain(is_clear.then(|| "every alpha is 0, so the picture is invisible".to_owned()))
        .chain(raster::reduction(block));
    let remark = Vec::from_iter(remarks).join("; ");
    let text = raster.text(|index| rgba(index)[..3].iter().sum::<f64>() / 3.0);
    let markup = html! {
        (picture::title(&view.caption()))
        div style="display:flex" { div style="display:flex;border:1px solid #888888" { (image) } }
        (picture::remark(&remark))
    };
    Ok(crate::bundle(format!("{}\n{text}\n{remark}", view.caption()), markup))
}
