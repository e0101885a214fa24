//! The registers of a work-group. Beside each word lies a mark, which is 0 if the value is sound.

use crate::lanes::{Column, Lane};
use crate::program::Register;
use std::cell::Cell;

pub type Mark = u32;

pub struct Registers {
    stride: usize,
    words: Vec<Cell<u64>>,
    marks: Vec<Cell<Mark>>,
    /// How many of each register's lanes are marked. Nearly always none, and then marks cost nothing.
    marked: Vec<Cell<u32>>,
    /// One more than the program has, which holds zeros.
    pub zero: Register,
}

impl Registers {
    pub fn bytes(count: usize, lanes: usize) -> usize {
        (count + 1) * stride(lanes) * (size_of::<u64>() + size_of::<Mark>())
    }

    pub fn new(count: usize, lanes: usize) -> Self {
        let (stride, zero) = (stride(lanes), count as Register);
        let all = (count + 1) * stride;
        Registers {
            stride,
            words: vec![Cell::new(0); all],
            marks: vec![Cell::new(0); all],
            marked: vec![Cell::new(0); count + 1],
            zero,
        }
    }

    #[inline]
    pub fn column(&self, register: Register) -> &Column {
        &self.words[register as usize * self.stride..][..self.stride]
    }

    #[inline]
    pub fn get(&self, register: Register, lane: Lane) -> u64 {
        self.words[register as usize * self.stride + lane as usize].get()
    }

    #[inline]
    pub fn set(&self, register: Register, lane: Lane, word: u64, mark: Mark) {
        self.words[register as usize * self.stride + lane as usize].set(word);
        self.set_mark(register, lane, mark);
    }

    pub fn fill(&self, register: Register, word: u64) {
        self.column(register).iter().for_each(|cell| cell.set(word));
    }

    #[inline]
    pub fn is_marked(&self, register: Register) -> bool {
        self.marked[register as usize].get() > 0
    }

    #[inline]
    pub fn mark(&self, register: Register, lane: Lane) -> Mark {
        self.marks[register as usize * self.stride + lane as usize].get()
    }

    #[inline]
    pub fn set_mark(&self, register: Register, lane: Lane, mark: Mark) {
        let before = self.marks[register as usize * self.stride + lane as usize].replace(mark);
        self.marked[register as usize]
            .update(|count| count + u32::from(mark != 0) - u32::from(before != 0));
    }

    #[inline]
    pub fn unmark(&self, register: Register, lanes: &[Lane]) {
        if self.is_marked(register) {
            lanes.iter().for_each(|lane| self.set_mark(register, *lane, 0));
        }
    }

    pub fn unmark_all(&self) {
        for (register, count) in self.marked.iter().enumerate().filter(|(_, count)| count.get() > 0)
        {
            self.marks[register * self.stride..][..self.stride].iter().for_each(|mark| mark.set(0));
            count.set(0);
        }
    }
}

/// No power of two, or the columns would all fall in the same sets of the cache.
fn stride(lanes: usize) -> usize {
    if lanes < 64 { lanes } else { lanes + 8 }
}
