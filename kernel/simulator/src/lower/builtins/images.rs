//! Reading and writing images.

pub mod pixels;
pub mod sampling;

use super::convert;
use crate::Number;
use crate::lower::Lowering;
use crate::module::{Instruction, Result, Type, unsupported};
use crate::program::{Op as Step, Register};
use rspirv::spirv::Op;

const FLOAT: Number = Number::Float(32);

pub fn lower(lowering: &mut Lowering, it: &Instruction) -> Result<Vec<Register>> {
    let image = lowering.operand(it, 0)?;
    let Type::Image(Some(dimensions)) = *lowering.module.ty(image.ty)? else {
        return Err(unsupported("arrays of images, depth images or image buffers"));
    };
    let (handle, count) = (image.first()?, lowering.module.leaf_count(it.ty).unwrap_or(0));
    Ok(match it.op {
        Op::SampledImage => vec![handle, lowering.scalar(it, 1)?],
        Op::Image => vec![handle],
        Op::ImageSampleExplicitLod | Op::ImageRead => {
            let (coordinates, has_floats) = coordinates(lowering, it)?;
            let step =
                Step::ReadImage { has_sampler: image.registers.len() > 1, has_floats, dimensions };
            let (ty, pixel) = (
                lowering.number(it.ty)?,
                lowering.code.emit(step, &[image.registers, coordinates].concat(), 4),
            );
            let narrow = |lane| {
                if ty == Number::Float(16) {
                    convert::plainly(&mut lowering.code, lane, FLOAT, ty)
                } else {
                    lane
                }
            };
            pixel.into_iter().take(count).map(narrow).collect()
        }
        Op::ImageWrite => {
            let ((coordinates, _), pixel) = (coordinates(lowering, it)?, lowering.operand(it, 2)?);
            let ty = lowering.number(pixel.ty)?;
            let mut pixel = lowering.each(&[pixel], |code, ins| {
                if ty == Number::Float(16) {
                    convert::plainly(code, ins[0], ty, FLOAT)
                } else {
                    ins[0]
                }
            })?;
            pixel.resize(4, lowering.code.constant(0));
            lowering.code.emit(Step::WriteImage, &[vec![handle], coordinates, pixel].concat(), 0)
        }
        _ => {
            let facts = lowering.code.emit(Step::DescribeImage, &[handle], 5);
            match it.op {
                Op::ImageQueryOrder => vec![facts[3]],
                Op::ImageQueryFormat => vec![facts[4]],
                _ => facts[..count.min(3)].to_vec(),
            }
        }
    })
}

/// Always three, and whether they are floats.
fn coordinates(lowering: &mut Lowering, it: &Instruction) -> Result<(Vec<Register>, bool)> {
    let mut given = lowering.operand(it, 1)?;
    given.registers.resize(3, lowering.code.constant(0));
    Ok((given.registers, matches!(lowering.number(given.ty)?, Number::Float(_))))
}
