//! Which work-item touched which element, and which of those accesses race.

mod races;
mod record;
#[cfg(test)]
mod tests;

pub use record::MOST_ACCESSES;

use std::ops::Range;

/// Every access that the traced work-groups made to the launch's buffers and to local memory.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub arrays: Vec<Array>,
    /// The work-groups that ran, each with the number of barriers that it passed.
    pub groups: Vec<(usize, usize)>,
    /// In the order in which they were made, group by group.
    pub accesses: Vec<Access>,
    /// For each site that made one.
    pub lines: Vec<Option<Line>>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Line {
    pub number: usize,
    /// The cell or the header, unless it is the cell that asked for the trace.
    pub home: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Space {
    Global,
    Local,
}

/// A buffer, or a variable in local memory.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Array {
    pub name: String,
    pub space: Space,
    pub element_size: usize,
    pub length: usize,
    /// The length of a row, if it is 2-D.
    pub columns: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Read,
    Write,
    Atomic,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Access {
    pub kind: Kind,
    /// An index into [`Trace::arrays`].
    pub array: usize,
    /// From the array's start, so negative before it.
    pub bytes: Range<i64>,
    /// Groups and their work-items are numbered with the first dimension varying fastest.
    pub group: usize,
    /// `None` for `async_work_group_copy`, which the group does as one.
    pub item: Option<usize>,
    /// How many barriers the group had passed.
    pub step: usize,
    /// How many of those fenced this array's kind of memory.
    pub fences: usize,
    /// An index into [`Trace::lines`].
    pub site: usize,
    /// An access that this one races with, as an index into [`Trace::accesses`].
    pub rival: Option<usize>,
}

impl Trace {
    /// The elements that an access touched, which need not exist.
    pub fn elements(&self, access: &Access) -> Range<i64> {
        let size = self.arrays[access.array].element_size as i64;
        access.bytes.start.div_euclid(size)..(access.bytes.end - 1).div_euclid(size) + 1
    }

    pub fn is_outside(&self, access: &Access) -> bool {
        let elements = self.elements(access);
        elements.start < 0 || elements.end > self.arrays[access.array].length as i64
    }

    pub fn is_faulty(&self, access: &Access) -> bool {
        access.rival.is_some() || self.is_outside(access)
    }
}

impl Array {
    pub fn holds(&self, index: i64) -> bool {
        (0..self.length as i64).contains(&index)
    }

    /// `a[5]`, or `m[1][2]`.
    pub fn element_name(&self, index: i64) -> String {
        match self.columns.map(|columns| columns as i64) {
            Some(columns) => {
                format!(
                    "{}[{}][{}]",
                    self.name,
                    index.div_euclid(columns),
                    index.rem_euclid(columns)
                )
            }
            None => format!("{}[{index}]", self.name),
        }
    }
}
