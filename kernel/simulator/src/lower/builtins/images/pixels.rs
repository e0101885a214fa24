//! Between a pixel's bytes and the four words that a kernel sees.

use crate::lanes::Word;
use crate::lower::builtins::convert::nearest_half;
use crate::lower::builtins::mask;
use crate::{Channel, Image, memory};
use half::f16;
use rspirv::spirv::{ImageChannelDataType as Data, ImageChannelOrder as Order};

impl Channel {
    pub fn size(self) -> usize {
        let (Channel::Unorm(size)
        | Channel::Snorm(size)
        | Channel::Unsigned(size)
        | Channel::Signed(size)
        | Channel::Float(size)) = self;
        size
    }

    fn is_float(self) -> bool {
        !matches!(self, Channel::Unsigned(_) | Channel::Signed(_))
    }
}

impl Image {
    pub(crate) fn pixel_size(&self) -> usize {
        self.channels * self.channel.size()
    }

    pub(crate) fn sides(&self) -> [usize; 3] {
        [self.width, self.height, self.depth]
    }

    /// `None` outside the image.
    pub(crate) fn offset(&self, at: [i64; 3]) -> Option<usize> {
        let within = |index: usize, (at, side): (i64, usize)| {
            (0..side as i64).contains(&at).then(|| index * side + at as usize)
        };
        Some(at.into_iter().zip(self.sides()).rev().try_fold(0, within)? * self.pixel_size())
    }

    /// Also the colour of the border.
    pub(crate) fn blank(&self) -> [u64; 4] {
        let one = if self.channel.is_float() { 1f32.word() } else { 1 };
        [0, 0, 0, if self.channels == 4 { 0 } else { one }]
    }

    pub(crate) fn decode(&self, bytes: &[u8]) -> [u64; 4] {
        let (mut pixel, size) = (self.blank(), self.channel.size());
        let (unused, most) = (64 - 8 * size as u32, mask(8 * size as u32));
        for (word, bytes) in pixel.iter_mut().zip(bytes[..self.pixel_size()].chunks(size)) {
            let raw = memory::word(bytes);
            let signed = (raw << unused) as i64 >> unused;
            *word = match self.channel {
                Channel::Unorm(_) => (raw as f32 / most as f32).word(),
                Channel::Snorm(_) => (signed as f32 / (most >> 1) as f32).max(-1.0).word(),
                Channel::Signed(_) => (signed as i32).word(),
                Channel::Float(2) => f32::from(f16::from_word(raw)).word(),
                Channel::Unsigned(_) | Channel::Float(_) => raw,
            };
        }
        pixel
    }

    pub(crate) fn encode(&self, pixel: [u64; 4]) -> Vec<u8> {
        let size = self.channel.size();
        let most = mask(8 * size as u32) as i64;
        let channel = |word: u64| {
            let scaled = |by: i64| libm::rintf(f32::from_word(word) * by as f32) as i64;
            let raw = match self.channel {
                Channel::Unorm(_) => scaled(most).clamp(0, most),
                Channel::Snorm(_) => scaled(most >> 1).clamp(!(most >> 1), most >> 1),
                Channel::Unsigned(_) => (word as i64).min(most),
                Channel::Signed(_) => {
                    i64::from(i32::from_word(word)).clamp(!(most >> 1), most >> 1)
                }
                Channel::Float(2) => nearest_half(f32::from_word(word).into()).word() as i64,
                Channel::Float(_) => word as i64,
            };
            raw.to_le_bytes().into_iter().take(size)
        };
        pixel.into_iter().take(self.channels).flat_map(channel).collect()
    }

    /// Its sides, channel order and channel type.
    pub(crate) fn facts(&self) -> [u64; 5] {
        let order = match self.channels {
            1 => Order::R,
            2 => Order::RG,
            _ => Order::RGBA,
        };
        let data = match self.channel {
            Channel::Unorm(1) => Data::UnormInt8,
            Channel::Unorm(_) => Data::UnormInt16,
            Channel::Snorm(1) => Data::SnormInt8,
            Channel::Snorm(_) => Data::SnormInt16,
            Channel::Unsigned(1) => Data::UnsignedInt8,
            Channel::Unsigned(2) => Data::UnsignedInt16,
            Channel::Unsigned(_) => Data::UnsignedInt32,
            Channel::Signed(1) => Data::SignedInt8,
            Channel::Signed(2) => Data::SignedInt16,
            Channel::Signed(_) => Data::SignedInt32,
            Channel::Float(2) => Data::HalfFloat,
            Channel::Float(_) => Data::Float,
        };
        [self.width as u64, self.height as u64, self.depth as u64, order as u64, data as u64]
    }
}
