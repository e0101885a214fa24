//! A 2-D buffer as a picture: one number an element is grey, three are RGB and four are RGBA.

use crate::raster::{self, Raster};
use crate::scale::{self, Extent, Limits, Scale, Shared};
use crate::series::{self, Series};
use crate::{picture, sheet};
use clbook_language::{Scalar, View};
use clbook_report::{Bundle, Code, Diagnostic, Result, Span, words};
use maud::html;

const MOST_LAYERS: usize = 9;

pub fn show(views: &[(View, Span)], limits: Limits) -> Result<Vec<Bundle>> {
    let (mut shared, mut images) = (Shared::default(), Vec::new());
    for (view, at) in views {
        check(view).map_err(|error| error.at(at.clone()))?;
        let channels = Series::all(view, 4);
        let kind = format!("{} {}", full(channels[0].scalar()), channels.len() == 1);
        shared.add(&kind, sheet::label(view), extent(&channels));
        images.push((view, channels, kind));
    }
    let shown = |(view, channels, kind): &(&View, Vec<Series>, String)| {
        let tones = Tones::new(channels[0].scalar(), shared.extent(kind), limits);
        let is_clear =
            channels.get(3).and_then(|it| it.extent).is_some_and(|(_, most)| most <= 0.0);
        let remarks = std::iter::once(tones.remark())
            .chain(shared.remark(kind))
            .chain(limits.clipping(extent(channels)))
            .chain(is_clear.then(|| INVISIBLE.to_owned()));
        one(view, channels, tones, Vec::from_iter(remarks).join("; "))
    };
    Ok(images.iter().map(shown).collect())
}

pub(crate) const INVISIBLE: &str = "every alpha is 0, so the picture is invisible";

fn check(view: &View) -> Result<()> {
    let (numbers, name) = (view.ty.leaf_count(), &view.buffer.name);
    if !view.is_2d() {
        let element = &view.buffer.element;
        return Err(Diagnostic::error(
            Code::BadValue,
            format!("`{name}` has no rows, so it is no image"),
        )
        .help(format!("make it 2-D, as in `%buffer {element} {name}[HEIGHT][WIDTH]`")));
    }
    if ![1, 3, 4].contains(&numbers) {
        let message =
            format!("a `{}` has {}, so it is no pixel", view.ty, words::count(numbers, "number"));
        return Err(Diagnostic::error(Code::BadValue, message).help(format!(
            "a pixel has 1 (grey), 3 (RGB) or 4 (RGBA); try `%show {} as image`",
            view.leaf_name(0)
        )));
    }
    Ok(())
}

fn extent(channels: &[Series]) -> Extent {
    scale::union(channels.iter().take(3).map(|channel| channel.extent))
}

fn full(scalar: Scalar) -> f64 {
    match scalar {
        Scalar::UShort => 65535.0,
        scalar if scalar.is_float() => 1.0,
        _ => 255.0,
    }
}

/// How an element's numbers become a pixel.
#[derive(Clone, Copy)]
pub(crate) struct Tones {
    scalar: Scalar,
    pub scale: Scale,
}

impl Tones {
    /// The scale is stretched for values beyond it, so that none is clipped unasked.
    pub fn new(scalar: Scalar, extent: Extent, limits: Limits) -> Tones {
        Tones { scalar, scale: limits.scale(scale::union([extent, Some((0.0, full(scalar)))])) }
    }

    pub fn rgba(self, numbers: &[f64]) -> [u8; 4] {
        let level =
            |nth: usize| self.scale.share(numbers[nth % numbers.len()].clamp(f64::MIN, f64::MAX));
        let alpha = numbers.get(3).map_or(1.0, |alpha| alpha / full(self.scalar));
        // The cast saturates, and takes NaN to 0.
        [level(0), level(1), level(2), alpha].map(|x| (x * 255.0 + 0.5) as u8)
    }

    pub fn remark(self) -> String {
        let [black, white] =
            [self.scale.least, self.scale.most].map(|x| series::format(self.scalar, x));
        format!("black is {black} and white is {white}")
    }
}

fn one(view: &View, channels: &[Series], tones: Tones, remark: String) -> Bundle {
    let (is_layer, (layers, omission)) = (sheet::is_solid(view), sheet::layers(view, MOST_LAYERS));
    let (mut plain, mut panels, mut largest) = (vec![view.caption()], Vec::new(), 1);
    for layer in &layers {
        let own = is_layer.then(|| Series::all(layer, 4));
        let channels = Vec::from_iter(own.as_deref().unwrap_or(channels));
        let (raster, label) = (Raster::new(layer), is_layer.then(|| sheet::label(layer)));
        let (image, block) =
            raster.image(&channels, is_layer, &layer.caption(), |it| tones.rgba(it));
        // Green stands for a colour's lightness.
        let lightness = channels[1 % channels.len()];
        plain.extend(label.clone());
        plain.push(raster.text(|take| lightness.each(take), |x| tones.scale.share(x)));
        panels.push((label, image));
        largest = largest.max(block);
    }
    let closer = raster::closer(&layers[layers.len() / 2], "image", largest);
    let remarks = Vec::from_iter([remark].into_iter().chain(omission).chain(closer));
    let markup = html! {
        (picture::title(&view.caption()))
        div style="display:flex;flex-wrap:wrap" {
            @for (label, image) in &panels {
                div style="margin-right:16px" {
                    @if let Some(label) = label { (picture::remark(label)) }
                    div style="display:flex" { div style="display:flex;border:1px solid #888888" { (image) } }
                }
            }
        }
        @for remark in &remarks { (picture::remark(remark)) }
    };
    crate::bundle([plain, remarks].concat().join("\n"), markup)
}
