//! Where a sweep's values lie along an axis, and which of them are labelled.

use plotters::coord::ranged1d::Ranged;
use plotters::coord::types::RangedCoordf64;
use std::ops::Range;

const MOST_TICKS: usize = 8;
/// Times further apart than this get a logarithmic axis.
const WIDE: f64 = 30.0;

pub struct Axis {
    pub is_log: bool,
    least: f64,
    most: f64,
    pub ticks: Vec<f64>,
}

impl Axis {
    /// For a loop's variable, if it took several values. It is logarithmic if each is at least twice the last.
    pub fn of_values(values: impl Iterator<Item = f64>) -> Option<Axis> {
        let mut values = Vec::from_iter(values);
        values.sort_by(f64::total_cmp);
        values.dedup();
        let &[least, .., most] = &values[..] else { return None };
        let is_log =
            least > 0.0 && values.len() > 2 && values.windows(2).all(|it| it[1] >= 2.0 * it[0]);
        let is_apart = |pair: &[f64]| pair[1] - pair[0] >= (most - least) / MOST_TICKS as f64;
        let is_whole = values.iter().all(|it| it.fract() == 0.0);
        let ticks = match is_log || values.windows(2).all(is_apart) {
            true => thinned(values),
            false => round_numbers(least..most)
                .into_iter()
                .filter(|it| !is_whole || it.fract() == 0.0)
                .collect(),
        };
        Some(Axis { is_log, least, most, ticks })
    }

    /// For nanoseconds. A linear one starts at zero.
    pub fn of_times(least: u64, most: u64) -> Axis {
        let (least, most) = (least.max(1) as f64, most.max(1) as f64);
        if most / least < WIDE {
            return Axis { is_log: false, least: 0.0, most, ticks: round_numbers(0.0..most) };
        }
        let powers = least.log10().floor() as i32..=most.log10().ceil() as i32;
        let decades = Vec::from_iter(powers.map(|power| 10f64.powi(power)));
        Axis {
            is_log: true,
            least: decades[0],
            most: decades[decades.len() - 1],
            ticks: thinned(decades),
        }
    }

    /// From 0 to 1.
    pub fn place(&self, value: f64) -> f64 {
        let [least, most, value] = [self.least, self.most, value.max(self.least)]
            .map(|it| if self.is_log { it.log2() } else { it });
        (value - least) / (most - least)
    }
}

fn thinned(values: Vec<f64>) -> Vec<f64> {
    let step = values.len().div_ceil(MOST_TICKS + 1);
    values.into_iter().step_by(step).collect()
}

fn round_numbers(range: Range<f64>) -> Vec<f64> {
    // Steps that are lost in rounding would never reach the end.
    if range.end - range.start <= (range.end.abs() * 1e-9).max(1e-290) {
        return vec![range.start];
    }
    RangedCoordf64::from(range).key_points(MOST_TICKS - 2)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_that_double_are_evenly_spaced() {
        let axis = |values: &[f64]| Axis::of_values(values.iter().copied());
        let (doubling, even) = (axis(&[16.0, 4.0, 8.0]).unwrap(), axis(&[4.0, 8.0, 12.0]).unwrap());
        assert_eq!((doubling.is_log, doubling.place(8.0)), (true, 0.5));
        assert_eq!((even.is_log, even.place(8.0)), (false, 0.5));
        assert!(!axis(&[0.0, 1.0, 2.0, 4.0]).unwrap().is_log);
        assert!(axis(&[3.0, 3.0]).is_none());
    }
}
