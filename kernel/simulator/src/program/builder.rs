//! A program as it is being written: blocks in no order, and a new register for each result.

use super::{Link, Op, Operation, Program, Register, Step, Traits};
use std::collections::HashMap;

#[derive(Clone, Default)]
pub(crate) struct Draft {
    pub steps: Vec<Step>,
    pub next: Vec<usize>,
    pub gathers: bool,
    /// Of its last instruction.
    pub site: u32,
}

pub(crate) struct Builder {
    /// All but its steps, blocks and loops.
    pub program: Program,
    pub drafts: Vec<Draft>,
    /// The block that is being written.
    pub current: usize,
    pub link: Link,
    pub step_count: usize,
    constants: HashMap<u64, Register>,
    values: HashMap<Register, u64>,
    texts: HashMap<String, u32>,
}

impl Builder {
    pub fn new() -> Self {
        let (program, link, constants, values, texts) = Default::default();
        let drafts = vec![Draft::default()];
        let mut builder =
            Builder { program, drafts, current: 0, link, step_count: 0, constants, values, texts };
        builder.text("");
        builder.site();
        builder
    }

    pub fn register(&mut self) -> Register {
        self.program.registers += 1;
        self.program.registers as Register - 1
    }

    pub fn registers(&mut self, count: usize) -> Vec<Register> {
        (0..count).map(|_| self.register()).collect()
    }

    pub fn constant(&mut self, word: u64) -> Register {
        if let Some(register) = self.constants.get(&word) {
            return *register;
        }
        let register = self.register();
        self.constants.insert(word, register);
        self.values.insert(register, word);
        self.program.constants.push((register, word));
        register
    }

    pub fn value_of(&self, register: Register) -> Option<u64> {
        self.values.get(&register).copied()
    }

    pub fn text(&mut self, text: &str) -> u32 {
        if let Some(index) = self.texts.get(text) {
            return *index;
        }
        self.program.texts.push(text.to_owned());
        *self.texts.entry(text.to_owned()).or_insert(self.program.texts.len() as u32 - 1)
    }

    pub fn site(&mut self) -> u32 {
        if self.program.sites.last() != Some(&self.link) {
            self.program.sites.push(self.link);
        }
        self.program.sites.len() as u32 - 1
    }

    pub fn push(&mut self, op: Op, ins: &[Register], outs: &[Register]) {
        let (site, traits) = (self.site(), Traits::default());
        self.step_count += 1 + (ins.len() + outs.len()) / 8;
        let step = Step { op, outs: outs.to_vec(), ins: ins.to_vec(), site, traits };
        self.drafts[self.current].steps.push(step);
    }

    /// A step with so many results.
    pub fn emit(&mut self, op: Op, ins: &[Register], count: usize) -> Vec<Register> {
        let outs = self.registers(count);
        self.push(op, ins, &outs);
        outs
    }

    pub fn compute(&mut self, operation: Operation, ins: &[Register]) -> Register {
        self.emit(Op::Compute(operation), ins, 1)[0]
    }

    pub fn copy(&mut self, to: &[Register], from: &[Register]) {
        std::iter::zip(to, from).for_each(|(to, from)| self.push(Op::Copy, &[*from], &[*to]));
    }

    pub fn block(&mut self) -> usize {
        self.step_count += 1;
        self.drafts.push(Draft::default());
        self.drafts.len() - 1
    }

    pub fn end_block(&mut self, next: Vec<usize>) {
        self.drafts[self.current].site = self.site();
        self.drafts[self.current].next = next;
    }

    /// Makes the next step wait for the whole work-group.
    pub fn gather(&mut self) {
        let block = self.block();
        self.end_block(vec![block]);
        (self.current, self.drafts[block].gathers) = (block, true);
    }
}
