//! The frames of one view, thinned as they come, and the words around their picture.

use super::film::{self, Film, MOST_FRAMES};
use super::frame::{Frame, Kind};
use super::scene::{MOST_BARS, Scene};
use crate::image::{self, Tones};
use crate::scale::{self, Extent, Limits, Shared};
use crate::{heatmap, picture, points, raster, series, sheet};
use clbook_language::{Scalar, Type, View};
use clbook_report::{Bundle, Code, Diagnostic, Result, words};
use maud::html;

/// A last frame that takes up less of the scale than this looks empty.
const FAINT: f64 = 0.1;

pub struct Reel {
    /// As it was typed, since its slices may move with the loop.
    name: String,
    declaration: String,
    shape: (Type, [usize; 3]),
    /// The one that plays, of a view that has several.
    layer: Option<String>,
    scalar: Scalar,
    kind: Kind,
    limits: Limits,
    most_values: usize,
    rounds: usize,
    /// `frames` has one of every so many rounds.
    step: usize,
    frames: Vec<Frame>,
    /// The latest round, if it gave no frame. It may turn out to be the last.
    skipped: Option<(View, String)>,
}

fn shape(view: &View) -> (Type, [usize; 3]) {
    (view.ty.clone(), [&view.layers, &view.rows, &view.columns].map(|side| side.len()))
}

fn played(view: &View) -> View {
    match sheet::is_solid(view) && view.ty.leaf_count() != 2 {
        true => view.layer(view.layers.start + view.layers.len() / 2),
        false => view.clone(),
    }
}

impl Reel {
    pub fn new(view: &View, name: &str, limits: Limits, most_values: usize) -> Result<Reel> {
        let part = played(view);
        Ok(Reel {
            name: name.to_owned(),
            declaration: view.buffer.declaration(),
            shape: shape(view),
            layer: (part.layers != view.layers).then(|| sheet::label(&part)),
            kind: Kind::of(&part)?,
            scalar: view.leaves()[0].scalar,
            limits,
            most_values,
            rounds: 0,
            step: 1,
            frames: Vec::new(),
            skipped: None,
        })
    }

    pub fn add(&mut self, view: &View, label: &str) -> Result<()> {
        if shape(view) != self.shape {
            let describe = |(ty, sides): &(Type, [usize; 3])| {
                let first = sides[..2].iter().take_while(|side| **side == 1).count();
                format!(
                    "`{ty}{}`",
                    String::from_iter(sides[first..].iter().map(|it| format!("[{it}]")))
                )
            };
            let (name, now, before) = (&self.name, describe(&shape(view)), describe(&self.shape));
            let message = format!("`{name}` is now {now}, but its animation began with {before}");
            return Err(Diagnostic::error(Code::BadValue, message).help(
                "show the same size and type in every round, or leave out `as animation` to see each by itself",
            ));
        }
        let most = self.frames.first().map_or(MOST_FRAMES, |it| self.most_values / it.size());
        if self.rounds.is_multiple_of(self.step) && self.frames.len() >= most.clamp(2, MOST_FRAMES)
        {
            self.frames = std::mem::take(&mut self.frames).into_iter().step_by(2).collect();
            self.step *= 2;
        }
        self.skipped = Some((played(view), label.to_owned()));
        if self.rounds.is_multiple_of(self.step) {
            self.keep();
        }
        self.rounds += 1;
        Ok(())
    }

    fn keep(&mut self) {
        let frame =
            |(view, label): (View, String)| Frame::new(&view, self.kind, self.limits, &label);
        self.frames.extend(self.skipped.take().map(frame));
    }

    /// The kinds of its scales.
    fn scales(&self) -> Vec<String> {
        match self.kind {
            Kind::Points { .. } => vec!["x".to_owned(), "y".to_owned()],
            Kind::Grid { is_image: true, .. } => vec![self.scalar.name().to_owned()],
            _ => vec![String::new()],
        }
    }

    fn extent(&self) -> Extent {
        scale::union(self.frames.iter().map(Frame::extent))
    }

    pub fn close(&mut self, shared: &mut Shared) {
        self.keep();
        for (nth, kind) in self.scales().iter().enumerate() {
            let extent = match self.kind {
                Kind::Points { .. } => {
                    scale::union(self.frames.iter().map(|it| it.channels[nth].extent))
                }
                _ => self.extent(),
            };
            shared.add(kind, self.name.clone(), extent);
        }
    }

    fn scene(&self, shared: &Shared) -> Scene {
        let (limits, scalar, extent) = (self.limits, self.scalar, shared.extent(&self.scales()[0]));
        match self.kind {
            Kind::Grid { raster, is_image: true, .. } => {
                Scene::Image(raster, Tones::new(scalar, extent, limits))
            }
            Kind::Grid { raster, .. } => Scene::Heatmap(raster, limits.scale(extent)),
            Kind::Curve { count } => {
                // Bars stand on zero.
                let floor = (count <= MOST_BARS).then_some((0.0, 0.0));
                Scene::Curve { count, scalar, scale: limits.scale(scale::union([extent, floor])) }
            }
            Kind::Points { .. } => {
                Scene::Points(points::axes([extent, shared.extent("y")], limits).0)
            }
        }
    }

    pub fn show(&self, variables: &[String], shared: &Shared, most_bytes: usize) -> Bundle {
        let scene = self.scene(shared);
        let film = film::make(scene, &self.frames, most_bytes);
        let title = match self.declaration.contains(&format!(" {}[", self.name)) {
            true => self.declaration.clone(),
            false => format!("{} of {}", self.name, self.declaration),
        };
        let (variables, ends) =
            (variables.join(", "), [0, self.frames.len() - 1].map(|nth| &self.frames[nth]));
        let [all, from, to] = [&variables, &ends[0].label, &ends[1].label]
            .map(|text| if text.contains(',') { format!("({text})") } else { text.clone() });
        let mut caption =
            format!("{} for {all} from {from} to {to}", words::count(film.frames, "frame"));
        if film.frames < self.rounds {
            let (step, all) = (words::number(self.step * film.step), words::number(self.rounds));
            caption += &format!(": one in {step} of the {all}, and the last");
        }
        let remarks = self.remarks(scene, &film, shared);
        let markup = html! {
            (picture::title(&title))
            div { (picture::image("image/png", &film.png, &format!("{title}: {caption}"))) }
            @if let Scene::Heatmap(_, scale) = scene { (heatmap::legend(self.scalar, scale)) }
            (picture::remark(&format!("{caption}; the number by the bar is `{variables}`")))
            @for remark in &remarks { (picture::remark(remark)) }
        };
        let still = |frame: &&Frame| {
            let span = frame
                .extent()
                .map_or("NaN or infinite".to_owned(), |it| series::span(self.scalar, it));
            format!("{variables} = {}: {span}\n{}", frame.label, scene.text(frame))
        };
        let stills = ends.iter().take(self.frames.len()).map(still);
        let plain = [title, caption].into_iter().chain(stills).chain(remarks);
        crate::bundle(Vec::from_iter(plain).join("\n"), markup)
    }

    fn remarks(&self, scene: Scene, film: &Film, shared: &Shared) -> Vec<String> {
        let layer = self
            .layer
            .as_ref()
            .map(|it| format!("this is the middle layer, `{it}`; an index picks another"));
        let has_gaps = self.frames.iter().any(Frame::has_gaps);
        let is_clear = |frame: &Frame| {
            frame.channels.get(3).and_then(|it| it.extent).is_some_and(|it| it.1 <= 0.0)
        };
        let about = match scene {
            Scene::Image(_, tones) => [
                Some(tones.remark()),
                self.frames.iter().all(is_clear).then(|| image::INVISIBLE.to_owned()),
                self.limits.clipping(self.extent()),
            ],
            Scene::Points(_) => [
                Some(format!(
                    "`{}` across and `{}` up",
                    self.name.clone() + &self.shape.0.leaf_name(0),
                    self.name.clone() + &self.shape.0.leaf_name(1)
                )),
                has_gaps.then(|| {
                    "points that are NaN, infinite or beyond the limits are left out".to_owned()
                }),
                None,
            ],
            _ => [
                has_gaps.then(|| "NaN and infinities are red".to_owned()),
                self.limits.clipping(self.extent()),
                self.faintness(),
            ],
        };
        let reduction = match self.kind {
            Kind::Grid { block, .. } => raster::reduction(block * film.coarseness),
            Kind::Points { step } => Some(step * film.coarseness)
                .filter(|step| *step > 1)
                .map(|step| format!("one point in {} is drawn", words::number(step))),
            Kind::Curve { .. } => None,
        };
        let rest = [layer, reduction, shared.remark(&self.scales()[0])];
        about.into_iter().chain(rest).flatten().collect()
    }

    /// Heat that spreads from a spot soon looks like none.
    fn faintness(&self) -> Option<String> {
        let ((least, most), scale) =
            (self.frames.last()?.extent()?, self.limits.scale(self.extent()));
        let is_faint = least < most && scale.share(most) - scale.share(least) < FAINT;
        let [min, max] = series::ends(self.scalar, (least, most));
        let is_free = self.limits.min.is_none() && self.limits.max.is_none();
        (is_faint && is_free).then(|| {
            format!("all frames share one scale, so the last looks flat; add `min={min} max={max}` to see into it")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use clbook_language::Buffer;

    #[test]
    fn a_reel_stays_within_its_memory_however_long_the_loop() {
        let view =
            View::whole(&Buffer::new("a", Type::Scalar(Scalar::UChar), vec![4, 4], vec![0; 16]));
        let mut reel = Reel::new(&view, "a", Limits::default(), 1600).unwrap();
        for round in 0..100_000 {
            reel.add(&view, &round.to_string()).unwrap();
            assert!(reel.frames.len() <= 100);
        }
        reel.close(&mut Shared::default());
        let rounds = (0..100_000).step_by(1024).chain([99_999]).map(|it| it.to_string());
        assert!(rounds.eq(reel.frames.into_iter().map(|frame| frame.label)));
    }
}
