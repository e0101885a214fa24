//! A launch whose dimensions are not those that the kernel asks about.

use super::findings::Key;
use crate::machine::Machine;
use crate::program::{Op, Question};
use crate::{Argument, Fault, memory};

impl Machine<'_> {
    pub(super) fn report_launch_shape(&mut self) {
        let program = self.program;
        let asks = || {
            program.steps.iter().enumerate().filter_map(|(at, step)| match step.op {
                Op::Ask(question, dimension) => Some((at, question, dimension)),
                _ => None,
            })
        };
        // Such a kernel is written for any shape.
        if asks().any(|(_, it, _)| {
            matches!(it, Question::Dimensions | Question::GlobalLinearId | Question::LocalLinearId)
        }) {
            return;
        }
        let ids = || {
            asks().filter(|(_, it, _)| {
                matches!(it, Question::GlobalId | Question::LocalId | Question::GroupId)
            })
        };
        let has_run = |step: usize| {
            self.reached[program.blocks.partition_point(|block| block.steps.end <= step)]
        };
        // A kernel that tests its row against a height of 1 has been told that there is one row.
        let has_one = self.launch.arguments.iter().any(|it| matches!(it, Argument::Value(bytes) if bytes.len() <= 8 && memory::word(bytes) == 1));
        let missing = ids().find(|&(at, question, dimension)| {
            let traits = program.steps[at].traits;
            // A group's id alone picks one of a batch, and a batch of one is launched flat.
            dimension >= self.grid.dimensions
                && !matches!(question, Question::GroupId)
                && has_run(at)
                && traits.is_coordinate
                && !(traits.is_compared && has_one)
        });
        let ignored = (0..3).find(|side| {
            self.grid.global[*side] > 1 && asks().all(|(_, _, dimension)| dimension != *side)
        });
        let found = match (missing, ids().next().zip(ignored)) {
            (Some((at, _, dimension)), _) => (at, Fault::MissingDimension(dimension)),
            (_, Some(((at, ..), dimension))) => (at, Fault::IgnoredDimension(dimension)),
            _ => return,
        };
        self.report_of(Key::Other(found.0), &[], |machine| (found.1, machine.event(found.0, 0, 0)));
    }
}
