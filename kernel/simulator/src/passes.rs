//! From drafted blocks to a program that is quick to run.

mod allocate;
mod flow;
mod order;
mod tidy;

use crate::lower::too_long;
use crate::module::Result;
use crate::program::builder::Builder;
use crate::program::{Block, Op, Program, STEP_BITS, Step};

/// What a block or a step costs besides its work-items' shares.
const OVERHEAD: u64 = 16;

pub fn finish(code: Builder) -> Result<Program> {
    let Builder { mut program, mut drafts, .. } = code;
    order::join_chains(&mut drafts);
    tidy::tidy(&mut drafts, program.registers);
    let (sequence, loops) = order::arrange(&mut drafts).ok_or_else(too_long)?;
    let mut places = vec![0; drafts.len()];
    sequence.iter().enumerate().for_each(|(place, block)| places[*block] = place);
    for draft in sequence.into_iter().map(|block| std::mem::take(&mut drafts[block])) {
        let start = program.steps.len();
        let cost = (OVERHEAD * (1 + draft.steps.len() as u64), draft.steps.iter().map(cost).sum());
        program.steps.extend(draft.steps);
        let next = draft.next.iter().map(|block| places[*block]).collect();
        program.blocks.push(Block {
            steps: start..program.steps.len(),
            next,
            gathers: draft.gathers,
            repeats: None,
            cost,
        });
    }
    if program.steps.len() >= 1 << STEP_BITS {
        return Err(too_long());
    }
    for (index, it) in loops.iter().enumerate() {
        program.blocks[it.blocks.end - 1].repeats = Some(index);
    }
    program.loops = loops;
    let lives = allocate::lives(&program);
    flow::describe(&mut program, &lives);
    allocate::share_registers(&mut program, &lives);
    Ok(program)
}

/// For each work-item. The observers add to it for what they watch.
fn cost(step: &Step) -> u64 {
    match &step.op {
        Op::Compute(operation) => operation.cost.into(),
        Op::Load(transfer) | Op::Store(transfer) => 2 + 4 * transfer.leaves.len() as u64,
        Op::Unset(..) | Op::Read | Op::Guard { .. } | Op::Switch(..) => 2,
        Op::Forget(_) | Op::Collective(_) | Op::StartCopy(_) => 20,
        Op::Move(_) | Op::Atomic(_) => 80,
        Op::ReadImage { .. } | Op::WriteImage => 200,
        Op::Print(values) => 300 + 400 * values.iter().map(|it| it.lanes as u64).sum::<u64>(),
        _ => 1,
    }
}
