//! Plots and heatmaps: a panel for each layer and each member or lane.

use crate::grid::abridged;
use crate::scale::{Limits, Scale, Shared};
use crate::series::Series;
use crate::{picture, sheet};
use clbook_language::View;
use clbook_report::{Bundle, words};
use maud::{Markup, html};

const MOST_MEMBERS: usize = 8;
/// For elements of one number, and of several.
const MOST_LAYERS: (usize, usize) = (9, 3);

pub struct Panel<'a> {
    pub series: &'a Series,
    pub scale: Scale,
    /// It is one of several layers.
    pub is_layer: bool,
}

/// `draw` gives a panel's plain text and its picture. Members of one name share a scale.
pub fn show(
    views: &[View],
    limits: Limits,
    draw: impl Fn(Panel) -> (String, Markup),
) -> Vec<Bundle> {
    let mut shared = Shared::default();
    let mut members = |view: &View| {
        let leaves = view.leaves();
        let places = abridged(0..leaves.len(), MOST_MEMBERS).into_iter().flatten();
        Vec::from_iter(places.map(|place| {
            let series = Series::new(view, &leaves, place);
            shared.add(&view.ty.leaf_name(place), sheet::label(view), series.extent);
            (place, series)
        }))
    };
    let members = Vec::from_iter(views.iter().map(&mut members));
    let shown = |(view, members): (&View, &Vec<_>)| one(view, members, limits, &shared, &draw);
    views.iter().zip(&members).map(shown).collect()
}

fn one(
    view: &View,
    members: &[(usize, Series)],
    limits: Limits,
    shared: &Shared,
    draw: impl Fn(Panel) -> (String, Markup),
) -> Bundle {
    let (leaves, is_layer) = (view.leaves(), sheet::is_solid(view));
    let (layers, omission) =
        sheet::layers(view, if leaves.len() == 1 { MOST_LAYERS.0 } else { MOST_LAYERS.1 });
    let (mut panels, mut remarks) = (Vec::new(), Vec::from_iter(omission));
    for (place, whole) in members {
        let kind = view.ty.leaf_name(*place);
        let scale = limits.scale(shared.extent(&kind));
        for layer in &layers {
            let part = is_layer.then(|| {
                let mut part = Series::new(layer, &leaves, *place);
                part.name = sheet::label(layer) + &kind;
                part
            });
            let series = part.as_ref().unwrap_or(whole);
            panels.push((series.summary(), draw(Panel { series, scale, is_layer })));
        }
        let sharing = is_layer.then(|| "the layers share one scale".to_owned());
        for remark in
            shared.remark(&kind).or(sharing).into_iter().chain(limits.clipping(whole.extent))
        {
            if !remarks.contains(&remark) {
                remarks.push(remark);
            }
        }
    }
    if leaves.len() > members.len() {
        remarks.push(format!(
            "{} left out",
            words::count(leaves.len() - members.len(), "more member")
        ));
    }
    let texts = panels.iter().map(|(summary, (plain, _))| format!("{summary}\n{plain}"));
    let plain = std::iter::once(view.caption()).chain(texts).chain(remarks.clone());
    let style = if is_layer { "margin:0 16px 8px 0" } else { "margin-right:16px" };
    let markup = html! {
        (picture::title(&view.caption()))
        div style="display:flex;flex-wrap:wrap" {
            @for (summary, (_, drawn)) in &panels {
                div style=(style) { (picture::remark(summary)) (drawn) }
            }
        }
        @for remark in &remarks { (picture::remark(remark)) }
    };
    crate::bundle(Vec::from_iter(plain).join("\n"), markup)
}
