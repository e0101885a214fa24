//! The work-item functions: `get_global_id` and its kin.

use crate::lanes::{Lanewise, lanewise};
use crate::module::{Result, unsupported};
use crate::program::builder::Builder;
use crate::program::{Op, Operation, Question, Register};
use rspirv::spirv::BuiltIn;

/// The answer for a dimension that no launch has.
pub fn beyond(built_in: u32) -> Option<u64> {
    use BuiltIn::*;
    match BuiltIn::from_u32(built_in)? {
        GlobalInvocationId | LocalInvocationId | WorkgroupId | GlobalOffset => Some(0),
        GlobalSize | WorkgroupSize | EnqueuedWorkgroupSize | NumWorkgroups => Some(1),
        _ => None,
    }
}

/// From a work-item's place in its sub-group and that one's size, to a bit for each that compares so.
fn mask(built_in: BuiltIn) -> Option<Lanewise> {
    Some(match built_in {
        BuiltIn::SubgroupEqMask => lanewise!(|me: u32| 1u64 << me),
        BuiltIn::SubgroupLtMask => lanewise!(|me: u32| (1u64 << me) - 1),
        BuiltIn::SubgroupLeMask => lanewise!(|me: u32| (2u64 << me) - 1),
        BuiltIn::SubgroupGeMask => lanewise!(|me: u32, size: u32| (1u64 << size) - (1 << me)),
        BuiltIn::SubgroupGtMask => lanewise!(|me: u32, size: u32| (1u64 << size) - (2 << me)),
        _ => return None,
    })
}

pub fn ask(code: &mut Builder, built_in: u32, dimensions: usize) -> Result<Vec<Register>> {
    if let Some(mask) = BuiltIn::from_u32(built_in).and_then(mask) {
        let ins = [Question::SubGroupLocalId, Question::SubGroupSize]
            .map(|question| code.emit(Op::Ask(question, 0), &[], 1)[0]);
        let (bits, zero) = (code.compute(Operation::new(mask), &ins), code.constant(0));
        return Ok(vec![bits, zero, zero, zero]);
    }
    let question = match BuiltIn::from_u32(built_in) {
        Some(BuiltIn::GlobalInvocationId) => Question::GlobalId,
        Some(BuiltIn::LocalInvocationId) => Question::LocalId,
        Some(BuiltIn::WorkgroupId) => Question::GroupId,
        Some(BuiltIn::GlobalSize) => Question::GlobalSize,
        Some(BuiltIn::WorkgroupSize) => Question::LocalSize,
        Some(BuiltIn::EnqueuedWorkgroupSize) => Question::EnqueuedLocalSize,
        Some(BuiltIn::NumWorkgroups) => Question::Groups,
        Some(BuiltIn::GlobalOffset) => Question::Offset,
        Some(BuiltIn::WorkDim) => Question::Dimensions,
        Some(BuiltIn::GlobalLinearId) => Question::GlobalLinearId,
        Some(BuiltIn::LocalInvocationIndex) => Question::LocalLinearId,
        Some(BuiltIn::SubgroupId) => Question::SubGroupId,
        Some(BuiltIn::SubgroupLocalInvocationId) => Question::SubGroupLocalId,
        Some(BuiltIn::SubgroupSize) => Question::SubGroupSize,
        Some(BuiltIn::SubgroupMaxSize) => Question::LargestSubGroup,
        Some(BuiltIn::NumSubgroups) => Question::SubGroups,
        Some(BuiltIn::NumEnqueuedSubgroups) => Question::EnqueuedSubGroups,
        other => {
            return Err(unsupported(
                other.map_or("an unknown variable".to_owned(), |it| format!("{it:?}")),
            ));
        }
    };
    Ok((0..dimensions.min(3))
        .flat_map(|dimension| code.emit(Op::Ask(question, dimension), &[], 1))
        .collect())
}
