//! What each instruction and built-in function computes: a file for each family.
//!
//! A family's `core` takes SPIR-V's own instructions, and its `extended` those of OpenCL.std. Both
//! give `None` for one that is not theirs.

pub mod atomics;
pub mod convert;
pub mod floats;
pub mod geometry;
pub mod groups;
pub mod images;
pub mod integers;
mod maths;
pub mod printf;
pub mod questions;
mod vectors;

use crate::lower::{Lowering, Value};
use crate::module::{Instruction, Result, unsupported};
use crate::program::Register;
use rspirv::spirv::OpenclStd100Op as Function;

pub type Lowered = Result<Option<Vec<Register>>>;

/// The lowest so many bits.
pub fn mask(bits: u32) -> u64 {
    u64::MAX >> (64 - bits)
}

pub fn extended(
    lowering: &mut Lowering,
    function: Function,
    it: &Instruction,
) -> Result<Vec<Register>> {
    let families =
        [vectors::extended, printf::extended, one_operation, maths::extended, geometry::extended];
    let lowered = families.iter().find_map(|family| family(lowering, function, it).transpose());
    lowered.unwrap_or_else(|| Err(unsupported(format!("`{function:?}`"))))
}

/// The functions of integers and floats that take one operation for each lane.
fn one_operation(lowering: &mut Lowering, name: Function, it: &Instruction) -> Lowered {
    let bits = lowering.module.bits(it.ty)?;
    let found = integers::function(name, bits).or_else(|| floats::function(name, bits));
    let Some(found) = found else { return Ok(None) };
    let operands = lowering.operands(it.rest(2))?;
    lowering.each(&operands, |code, ins| code.compute(found, ins)).map(Some)
}

/// A call of a function that has no body.
pub fn imported(lowering: &mut Lowering, name: &str, arguments: &[Value]) -> Result<Vec<Register>> {
    groups::with_flags(lowering, name, arguments)?.ok_or_else(|| {
        let mangled = name.strip_prefix("_Z").and_then(|rest| {
            let digits = rest.find(|c: char| !c.is_ascii_digit())?;
            rest[digits..].get(..rest[..digits].parse().ok()?)
        });
        unsupported(format!("the function `{}`", mangled.unwrap_or(name)))
    })
}
