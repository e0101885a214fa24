//! DPC++'s `sycl::stream` is ordinary code, which drops what it has no room for and tells nobody.
//! These are the places where it does.

use super::Lowering;
use crate::module::Id;
use crate::program::{Op, Register};

/// Takes room in the whole stream, and says whether there was any.
const RESERVE: &str = "_ZN4sycl3_V16detail12updateOffsetE";
/// Adds to a work-item's part, and calls [`ADVANCE`] only if the text fitted.
const WRITE: &str = "_ZN4sycl3_V16detail5writeE";
const ADVANCE: &str = "_ZN4sycl3_V16detail17SetFlushBufOffsetE";

impl Lowering<'_> {
    pub(super) fn before_call(&mut self, function: Id) {
        let name = self.module.text(function);
        if name.starts_with(WRITE) {
            self.has_written = Some(self.code.register());
        }
        if let Some(flag) =
            self.has_written.filter(|_| name.starts_with(WRITE) || name.starts_with(ADVANCE))
        {
            let value = self.code.constant(name.starts_with(ADVANCE).into());
            self.code.copy(&[flag], &[value]);
        }
    }

    pub(super) fn after_call(&mut self, function: Id, result: &[Register]) {
        let name = self.module.text(function);
        if let Some(flag) = self.has_written.take_if(|_| name.starts_with(WRITE)) {
            self.code.push(Op::GuardStream { is_whole: false }, &[flag], &[]);
        } else if name.starts_with(RESERVE) && result.len() == 1 {
            self.code.push(Op::GuardStream { is_whole: true }, result, &[]);
        }
    }
}
