//! A pointer is a region's number above a signed offset, and arithmetic on it never carries into
//! the number. So no index reaches another region.

const OFFSET_BITS: u32 = 44;
const HALF: u64 = 1 << (OFFSET_BITS - 1);
/// Leaves out null, and every address that a host could have put in a buffer.
const FIRST: u64 = 1 << 12;

pub const MOST_REGIONS: usize = 1 << 18;

pub fn of(region: usize) -> u64 {
    (FIRST + region as u64) << OFFSET_BITS
}

pub fn region(pointer: u64) -> Option<usize> {
    (pointer.wrapping_add(HALF) >> OFFSET_BITS).checked_sub(FIRST).map(|it| it as usize)
}

pub fn offset(pointer: u64) -> i64 {
    ((pointer << (64 - OFFSET_BITS)) as i64) >> (64 - OFFSET_BITS)
}

/// Whether arithmetic ran into the end of the offsets' range.
pub fn is_wild(offset: i64) -> bool {
    offset.unsigned_abs() >= HALF / 2
}

#[inline]
pub fn advanced(pointer: u64, index: i64, stride: i64) -> u64 {
    let (before, most) = (offset(pointer), HALF as i64 - 4096);
    let after = index.saturating_mul(stride).saturating_add(before).clamp(-most, most);
    pointer.wrapping_add((after - before) as u64)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_index_leaves_its_region() {
        for index in [-1, 1 << 40, 1 << 42, i64::MAX, i64::MIN] {
            assert_eq!(region(advanced(of(3), index, 4)), Some(3));
        }
        assert_eq!(offset(advanced(of(3), -1, 4)), -4);
        assert_eq!(region(0x7ffd_0000_0000), None);
    }
}
