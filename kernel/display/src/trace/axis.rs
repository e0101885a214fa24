//! A side of a chart: a range of elements or work-items, shrunk evenly into dots.

use std::ops::Range;

/// What a chart's shorter side aims at, and the least side of a dot, in pixels.
pub const SIDE: usize = 128;
pub const LEAST_DOT: usize = 2;
pub const MOST_DOTS: usize = SIDE / LEAST_DOT;
/// How far beyond the frame a place outside the range is shown.
pub const GUTTER: i64 = 9;

pub struct Axis {
    pub range: Range<i64>,
    /// How many places share a dot.
    pub share: usize,
    /// Pixels to a dot.
    pub pitch: usize,
}

impl Axis {
    pub fn new(range: Range<i64>, most_dots: usize) -> Axis {
        let range = range.start..range.end.max(range.start + 1);
        let share = ((range.end - range.start) as usize).div_ceil(most_dots).next_power_of_two();
        let mut axis = Axis { range, share, pitch: 0 };
        axis.pitch = (SIDE / axis.dots()).clamp(LEAST_DOT, 16);
        axis
    }

    pub fn count(&self) -> usize {
        (self.range.end - self.range.start) as usize
    }

    pub fn dots(&self) -> usize {
        self.count().div_ceil(self.share)
    }

    pub fn pixels(&self) -> usize {
        self.dots() * self.pitch
    }

    pub fn dot(&self, place: i64) -> usize {
        (place - self.range.start) as usize / self.share
    }

    /// In pixels.
    pub fn middle(&self, place: i64) -> i64 {
        match place {
            _ if place < self.range.start => -GUTTER,
            _ if place >= self.range.end => self.pixels() as i64 + GUTTER,
            _ => (self.dot(place) * self.pitch + self.pitch / 2) as i64,
        }
    }

    /// Evenly spaced places, at least so many pixels apart.
    pub fn ticks(&self, apart: usize) -> impl Iterator<Item = i64> {
        self.range.clone().step_by(apart.div_ceil(self.pitch).next_power_of_two() * self.share)
    }
}
