//! The work-item functions: `get_global_id` and its kin.

use crate::module::{Result, unsupported};
use crate::program::builder::Builder;
use crate::program::{Op, Question, Register};
use rspirv::spirv::BuiltIn;

pub fn ask(code: &mut Builder, built_in: u32, dimensions: usize) -> Result<Vec<Register>> {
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
