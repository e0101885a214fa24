//! Which pixels a sampler reads, and how much of each.

use crate::{Addressing, Sampler};

const MODES: [Addressing; 5] = [
    Addressing::None,
    Addressing::ClampToEdge,
    Addressing::Clamp,
    Addressing::Repeat,
    Addressing::MirroredRepeat,
];

impl Sampler {
    /// As a register holds it: the operands of `OpConstantSampler`, side by side.
    pub(crate) fn word(self) -> u64 {
        (self.addressing as u64) << 2 | u64::from(self.normalized) << 1 | u64::from(self.linear)
    }

    pub(crate) fn from_word(word: u64) -> Sampler {
        let addressing = MODES.get(word as usize >> 2).copied().unwrap_or_default();
        Sampler { addressing, normalized: word & 2 != 0, linear: word & 1 != 0 }
    }

    /// Along one side. A pixel that is still outside stands for the border.
    pub(crate) fn taps(self, coordinate: f32, side: usize) -> [(i64, f32); 2] {
        let scale = if self.normalized { side as f32 } else { 1.0 };
        let at = match self.addressing {
            Addressing::Repeat => (coordinate - libm::floorf(coordinate)) * side as f32,
            Addressing::MirroredRepeat => {
                (coordinate - 2.0 * libm::rintf(0.5 * coordinate)).abs() * side as f32
            }
            _ => coordinate * scale,
        };
        let start = if self.linear { at - 0.5 } else { at };
        let (first, share) =
            (libm::floorf(start), if self.linear { start - libm::floorf(start) } else { 0.0 });
        [
            (self.wrapped(first as i64, side), 1.0 - share),
            (self.wrapped((first as i64).saturating_add(1), side), share),
        ]
    }

    pub(crate) fn wrapped(self, index: i64, side: usize) -> i64 {
        match self.addressing {
            Addressing::Repeat => index.rem_euclid(side as i64),
            Addressing::ClampToEdge | Addressing::MirroredRepeat => index.clamp(0, side as i64 - 1),
            // A blend may reach half a pixel over the edge, which is no mistake of the kernel's.
            Addressing::None if self.linear => index.clamp(0, side as i64 - 1),
            Addressing::None | Addressing::Clamp => index,
        }
    }
}
