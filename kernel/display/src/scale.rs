//! The values that a picture's colours or axis run between.

use clbook_report::words;

/// The least and greatest finite values, if there is one.
pub type Extent = Option<(f64, f64)>;

pub fn union(extents: impl IntoIterator<Item = Extent>) -> Extent {
    extents.into_iter().flatten().reduce(|(a, b), (c, d)| (a.min(c), b.max(d)))
}

/// What `min=` and `max=` ask for.
#[derive(Clone, Copy, Default)]
pub struct Limits {
    pub min: Option<f64>,
    pub max: Option<f64>,
}

impl Limits {
    pub(crate) fn clamp(self, x: f64) -> f64 {
        x.clamp(self.min.unwrap_or(f64::MIN), self.max.unwrap_or(f64::MAX))
    }

    pub(crate) fn scale(self, extent: Extent) -> Scale {
        let (least, most) = extent.unwrap_or_default();
        Scale {
            least: self.min.unwrap_or(self.clamp(least)),
            most: self.max.unwrap_or(self.clamp(most)),
        }
    }

    /// What to tell the learner of values beyond them.
    pub(crate) fn clipping(self, extent: Extent) -> Option<String> {
        let (least, most) = extent?;
        let below = self.min.filter(|min| least < *min).map(|_| "below `min=`");
        let above = self.max.filter(|max| most > *max).map(|_| "above `max=`");
        let sides = Vec::from_iter(below.into_iter().chain(above)).join(" and ");
        (!sides.is_empty()).then(|| format!("values {sides} are drawn as that limit"))
    }
}

#[derive(Clone, Copy)]
pub struct Scale {
    pub least: f64,
    pub most: f64,
}

impl Scale {
    /// Where a value lies, from 0 to 1. It is NaN for one that is not finite.
    pub fn share(self, x: f64) -> f64 {
        // Halved, since the whole range of doubles is wider than a double.
        let (from, span) = (x / 2.0 - self.least / 2.0, self.most / 2.0 - self.least / 2.0);
        match from {
            _ if !x.is_finite() => f64::NAN,
            0.0 if span == 0.0 => 0.5,
            _ => (from / span).clamp(0.0, 1.0),
        }
    }

    pub fn at(self, share: f64) -> f64 {
        self.least * (1.0 - share) + self.most * share
    }

    /// A little wider, as an axis, which cannot span all that a double can, nor a range lost in rounding.
    pub fn padded(self) -> Scale {
        let [least, most] = [self.least, self.most].map(|x| x.clamp(-1e300, 1e300));
        let margin = match most - least {
            0.0 => most.abs().max(1.0) / 2.0,
            span => (span / 20.0).max(most.abs() * 1e-9).max(1e-290),
        };
        Scale { least: least - margin, most: most + margin }
    }
}

/// The extents of one `%show`'s pictures. Those of one kind share a scale.
#[derive(Default)]
pub struct Shared(Vec<(String, String, Extent)>);

impl Shared {
    pub fn add(&mut self, kind: &str, name: String, extent: Extent) {
        self.0.push((kind.to_owned(), name, extent));
    }

    pub fn extent(&self, kind: &str) -> Extent {
        union(self.0.iter().filter(|it| it.0 == kind).map(|it| it.2))
    }

    pub fn remark(&self, kind: &str) -> Option<String> {
        let names = Vec::from_iter(self.0.iter().filter(|it| it.0 == kind).map(|it| &it.1));
        match names.len() {
            0 | 1 => None,
            2..=4 => Some(format!("{} share one scale", words::names(names))),
            more => Some(format!("{more} pictures share one scale")),
        }
    }
}
