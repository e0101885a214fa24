//! The place in the source that the next steps come from.

use super::Lowering;
use crate::module::{Id, Position};
use crate::program::Link;

impl Lowering<'_> {
    pub(super) fn move_to(&mut self, Position { file, line, column }: Position) {
        if line > 0 {
            self.has_line = true;
            let file = self.code.text(self.module.text(file));
            self.code.link = Link { file, line, column, ..self.code.link };
        }
    }

    /// The compiler may have inlined calls itself, and says from where.
    pub(super) fn enter_scope(&mut self, inlined_at: Option<Id>) {
        self.code.link.caller = self.frame.caller;
        for call in self.module.inlined_calls(inlined_at).into_iter().rev() {
            self.move_to(call);
            self.code.link.caller = Some(self.code.site());
        }
    }
}
