//! Running a work-group in lock-step: each step for all the work-items that have reached it.
//!
//! The machine knows of no mistakes. It tells the observers what happens, and they keep the findings.

mod access;
mod atomics;
pub mod grid;
mod images;
mod observers;
mod output;
mod schedule;
mod teamwork;

use crate::lanes::{Lane, apply, lanewise};
use crate::machine::observers::Observers;
use crate::memory::Memory;
use crate::module::Result;
use crate::program::{Op, Program, Step};
use crate::registers::Registers;
use crate::{Ending, Launch, Output, Space, address};
use grid::{Grid, Group};
use rspirv::spirv::MemorySemantics;

pub(crate) struct Machine<'a> {
    pub program: &'a Program,
    pub launch: &'a Launch,
    pub registers: &'a Registers,
    pub memory: Memory<'a>,
    pub grid: Grid,
    pub group: Group,
    /// The step that is running, as an index into the program's.
    pub now: usize,
    pub steps: u64,
    pub output: Output,
    /// For each block, whether it has run.
    pub reached: Vec<bool>,
    pub observers: Observers,
    /// For each work-item of a store, whether it changed memory.
    changed: Vec<bool>,
}

impl<'a> Machine<'a> {
    pub fn new(
        program: &'a Program,
        launch: &'a Launch,
        registers: &'a Registers,
        memory: Memory<'a>,
    ) -> Self {
        Machine {
            program,
            launch,
            registers,
            observers: Observers::new(program, launch),
            memory,
            grid: Grid::new(launch),
            group: Group::default(),
            now: 0,
            steps: 0,
            output: Output::default(),
            reached: vec![false; program.blocks.len()],
            changed: Vec::new(),
        }
    }

    pub fn step(&self) -> &'a Step {
        &self.program.steps[self.now]
    }

    pub fn check_steps(&self) -> Result<()> {
        if self.steps > self.launch.limits.steps { Err(Ending::OutOfSteps) } else { Ok(()) }
    }

    #[inline]
    fn execute(&mut self, lanes: &[Lane]) -> Result<()> {
        let (step, registers) = (self.step(), self.registers);
        let input =
            |at: usize| registers.column(step.ins.get(at).copied().unwrap_or(registers.zero));
        match &step.op {
            Op::Compute(operation) => {
                let met_hazard = (operation.run)(
                    lanes,
                    registers.column(step.outs[0]),
                    [input(0), input(1), input(2)],
                );
                self.carry_marks(operation.class, lanes);
                if met_hazard {
                    self.mark_hazards(operation, lanes);
                }
            }
            Op::Copy | Op::Read | Op::GuardLane(_) => {
                lanewise!(|word: u64| word)(lanes, registers.column(step.outs[0]), [input(0); 3]);
                self.carry_marks(crate::program::Class::Other, lanes);
                match step.op {
                    Op::Read => self.note_reads(step.outs[0], lanes),
                    Op::GuardLane(count) => self.guard_lane(count, lanes),
                    _ => {}
                }
            }
            Op::Unset(region, offset) => {
                let mark = self.unset_mark(*region)? + *offset as u32;
                lanes.iter().for_each(|lane| registers.set(step.outs[0], *lane, 0, mark));
            }
            Op::Ask(question, dimension) => {
                self.group.answer(
                    &self.grid,
                    *question,
                    *dimension,
                    lanes,
                    registers.column(step.outs[0]),
                );
                registers.unmark(step.outs[0], lanes);
            }
            Op::SpaceOf => {
                let semantics = |[pointer, ..]: [u64; 3]| {
                    let region =
                        address::region(pointer).and_then(|it| self.memory.regions.get(it));
                    let semantics = match region.map(|it| it.space) {
                        Some(Space::Global) => MemorySemantics::CROSS_WORKGROUP_MEMORY,
                        Some(Space::Local) => MemorySemantics::WORKGROUP_MEMORY,
                        _ => MemorySemantics::empty(),
                    };
                    (semantics.bits().into(), false)
                };
                apply(lanes, registers.column(step.outs[0]), [input(0); 3], semantics);
                self.carry_marks(crate::program::Class::Other, lanes);
            }
            Op::Forget(region) => self.forget(*region, lanes)?,
            Op::Guard { kind, length, stride } => self.guard(*kind, *length, *stride, lanes),
            Op::GuardStream { is_whole } => self.guard_stream(*is_whole, lanes),
            Op::Load(transfer) => self.load(transfer, lanes)?,
            Op::Store(transfer) => self.store(transfer, lanes)?,
            Op::Move(_) => self.move_each(lanes)?,
            Op::Atomic(atomic) => self.atomic(atomic, lanes)?,
            Op::Fence => {
                let semantics = registers.get(step.ins[0], lanes[0]) as u32;
                self.observers.clock.memory_fence(semantics, lanes)?
            }
            Op::Barrier { is_sub_group } => self.barrier(*is_sub_group, lanes)?,
            Op::Collective(collective) => self.collective(collective, lanes)?,
            Op::StartCopy(size) => self.start_copy(*size, lanes)?,
            Op::Wait => self.wait(lanes)?,
            Op::Print(values) => self.print(values, lanes)?,
            Op::ReadImage { has_sampler, has_floats, dimensions } => {
                self.read_image(*has_sampler, *has_floats, *dimensions, lanes)?
            }
            Op::WriteImage => self.write_image(lanes)?,
            Op::DescribeImage => self.describe_image(lanes)?,
            Op::Reach(_) => {}
            Op::Switch(..) => self.use_values(&step.ins, lanes),
            Op::Unsupported(what) => {
                return Err(Ending::Unsupported(
                    what.clone(),
                    Some(self.program.site_of(self.now)),
                ));
            }
        }
        Ok(())
    }
}
