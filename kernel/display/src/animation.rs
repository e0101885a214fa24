//! Buffers over the rounds of a loop, each as one animated PNG.

mod canvas;
mod film;
mod frame;
mod reel;
mod scene;

use crate::scale::{Limits, Shared};
use crate::sheet;
use clbook_language::{Number, Scalar, View};
use clbook_report::{Bundle, Code, Diagnostic, Result, Span};
use reel::Reel;

/// For all the pictures of one `%show`. In base64 they are a third longer.
const MOST_BYTES: usize = 1_100_000;
/// Two bytes each.
const MOST_VALUES: usize = 32 << 20;

/// Those of one `%show`.
pub struct Animations {
    limits: Limits,
    /// What counts the frames.
    variables: Vec<String>,
    reels: Vec<Reel>,
}

impl Animations {
    pub fn new(limits: Limits) -> Self {
        Animations { limits, variables: Vec::new(), reels: Vec::new() }
    }

    /// Takes a frame of each view. `round` has the loops' variables and their values.
    pub fn add(&mut self, views: &[(View, Span)], round: &[(String, Number)]) -> Result<()> {
        if self.reels.is_empty() {
            let reel = |(view, at): &(View, Span)| {
                Reel::new(view, at.text(), self.limits, MOST_VALUES / views.len())
                    .map_err(|error| error.at(at.clone()))
            };
            self.reels = views.iter().map(reel).collect::<Result<_>>()?;
            self.variables = round.iter().map(|(name, _)| name.clone()).collect();
        }
        let label =
            Vec::from_iter(round.iter().map(|(_, value)| Scalar::Float.format(*value))).join(", ");
        for (reel, (view, at)) in self.reels.iter_mut().zip(views) {
            reel.add(view, &label).map_err(|error| error.at(at.clone()))?;
        }
        Ok(())
    }

    /// Outside a loop, 3-D buffers play their layers.
    pub fn of_layers(views: &[(View, Span)], limits: Limits) -> Result<Self> {
        let mut all = Animations { variables: vec!["layer".to_owned()], ..Animations::new(limits) };
        for (view, at) in views {
            if view.layers.len() < 2 {
                let name = at.text();
                let message = format!(
                    "`{name}` has no layers and this is in no loop, so there is nothing to play"
                );
                return Err(Diagnostic::error(Code::BadValue, message).at(at.clone()).help(
                    "put this line and the `%launch` between `%for t in 0..100` and `%end`, for a frame a round",
                ));
            }
            let first = view.layer(view.layers.start);
            let mut reel =
                Reel::new(&first, &sheet::label(view), limits, MOST_VALUES / views.len())
                    .map_err(|error| error.at(at.clone()))?;
            view.layers
                .clone()
                .try_for_each(|layer| reel.add(&view.layer(layer), &layer.to_string()))?;
            all.reels.push(reel);
        }
        Ok(all)
    }

    pub fn finish(mut self) -> Vec<Bundle> {
        let mut shared = Shared::default();
        self.reels.iter_mut().for_each(|reel| reel.close(&mut shared));
        let most_bytes = MOST_BYTES / self.reels.len().max(1);
        self.reels.iter().map(|reel| reel.show(&self.variables, &shared, most_bytes)).collect()
    }
}
