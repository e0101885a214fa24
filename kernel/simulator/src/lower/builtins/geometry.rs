//! Lengths, and products of vectors.

use super::{Lowered, convert};
use crate::lanes::{Lanewise, lanewise};
use crate::lower::Lowering;
use crate::module::{Id, Instruction, Result, malformed};
use crate::program::builder::Builder;
use crate::program::{Operation, Register};
use crate::{Leeway, Number};
use rspirv::spirv::OpenclStd100Op as Function;

const DOUBLE: Number = Number::Float(64);

struct Doubles<'a> {
    code: &'a mut Builder,
    ty: Number,
    leeway: Leeway,
}

pub fn dot(lowering: &mut Lowering, it: &Instruction) -> Result<Vec<Register>> {
    let (mut work, vectors) = Doubles::new(lowering, it.ty, &it.words, Leeway::Maths)?;
    let [a, b] = vectors.as_slice() else { return Err(malformed("a missing vector")) };
    let sum = work.dot(a, b);
    Ok(work.narrowed(&[sum]))
}

pub fn extended(lowering: &mut Lowering, name: Function, it: &Instruction) -> Lowered {
    use Function::*;
    let leeway = match name {
        cross | distance | length | normalize => Leeway::Maths,
        fast_distance | fast_length | fast_normalize => Leeway::Any,
        _ => return Ok(None),
    };
    let (mut work, vectors) = Doubles::new(lowering, it.ty, it.rest(2), leeway)?;
    let results = match (name, vectors.as_slice()) {
        (length | fast_length, [a]) => vec![work.length(a)],
        (distance | fast_distance, [a, b]) => {
            let difference =
                |(a, b): (&_, &_)| work.step(lanewise!(|a: f64, b: f64| a - b), (1, 1), &[*a, *b]);
            let apart: Vec<Register> = std::iter::zip(a, b).map(difference).collect();
            vec![work.length(&apart)]
        }
        (normalize | fast_normalize, [a]) => work.normalized(a),
        (cross, [a, b]) if a.len() >= 3 && a.len() == b.len() => {
            let lane = |at: usize| {
                let (next, last) = ((at + 1) % 3, (at + 2) % 3);
                if at == 3 {
                    return work.code.constant(0);
                }
                let other =
                    work.step(lanewise!(|a: f64, b: f64| a * b), (1, 1), &[a[last], b[next]]);
                work.step(
                    lanewise!(|a: f64, b: f64, c: f64| a * b - c),
                    (1, 2),
                    &[a[next], b[last], other],
                )
            };
            (0..a.len()).map(lane).collect()
        }
        _ => return Err(malformed("a missing vector")),
    };
    Ok(Some(work.narrowed(&results)))
}

impl<'a> Doubles<'a> {
    fn new(
        lowering: &'a mut Lowering,
        ty: Id,
        ids: &[Id],
        leeway: Leeway,
    ) -> Result<(Self, Vec<Vec<Register>>)> {
        let (ty, mut vectors) = (lowering.number(ty)?, Vec::new());
        for value in lowering.operands(ids)? {
            vectors.push(
                lowering.each(&[value], |code, ins| convert::plainly(code, ins[0], ty, DOUBLE))?,
            );
        }
        Ok((Doubles { code: &mut lowering.code, ty, leeway }, vectors))
    }

    fn step(&mut self, run: Lanewise, (cost, flops): (u8, u8), ins: &[Register]) -> Register {
        self.code.compute(Operation::new(run).cost(cost).flops(flops).leeway(self.leeway), ins)
    }

    fn fold(&mut self, run: Lanewise, cost: (u8, u8), a: &[Register], b: &[Register]) -> Register {
        let zero = self.code.constant(0);
        std::iter::zip(a, b).fold(zero, |sum, (a, b)| self.step(run, cost, &[sum, *a, *b]))
    }

    fn dot(&mut self, a: &[Register], b: &[Register]) -> Register {
        self.fold(lanewise!(|sum: f64, a: f64, b: f64| sum + a * b), (1, 2), a, b)
    }

    /// Only a double's square can overflow a double.
    fn length(&mut self, a: &[Register]) -> Register {
        if self.ty == DOUBLE {
            return self.fold(lanewise!(|sum: f64, a: f64| libm::hypot(sum, a)), (20, 2), a, a);
        }
        let square = self.dot(a, a);
        self.step(lanewise!(|square: f64| square.sqrt()), (6, 1), &[square])
    }

    /// Scaled by its largest lane first. If that is infinite, only the infinite lanes count.
    fn normalized(&mut self, a: &[Register]) -> Vec<Register> {
        let largest = self.fold(
            lanewise!(|most: f64, a: f64| if a.is_nan() || a.abs() > most {
                a.abs()
            } else {
                most
            }),
            (1, 0),
            a,
            a,
        );
        let scale = lanewise!(|a: f64, most: f64| match most {
            0.0 => a,
            _ if a.is_infinite() && most.is_infinite() => a.signum(),
            _ => a / most,
        });
        let scaled: Vec<Register> =
            a.iter().map(|a| self.step(scale, (4, 0), &[*a, largest])).collect();
        let square = self.dot(&scaled, &scaled);
        let divide =
            lanewise!(|a: f64, square: f64| if square == 0.0 { a } else { a / square.sqrt() });
        scaled.iter().map(|a| self.step(divide, (8, 1), &[*a, square])).collect()
    }

    fn narrowed(&mut self, results: &[Register]) -> Vec<Register> {
        results.iter().map(|it| convert::plainly(self.code, *it, DOUBLE, self.ty)).collect()
    }
}
