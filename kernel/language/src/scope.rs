//! What the names in a directive stand for.

use crate::{Buffer, Number};
use clbook_report::Result;

/// Left to its defaults, it knows no name.
pub trait Scope {
    /// A loop's variable, a `%let`, or a total such as `profile.flops`.
    fn number(&self, _name: &str) -> Option<Result<Number>> {
        None
    }

    /// For its type and sides alone: its bytes may be out of date.
    fn outline(&self, _name: &str) -> Option<&Buffer> {
        None
    }

    fn buffer(&self, name: &str) -> Option<&Buffer> {
        self.outline(name)
    }

    fn is_macro(&self, _name: &str) -> bool {
        false
    }

    /// What the preprocessor makes of a macro's name, or of a call of one.
    fn expand<'a>(&'a self, text: &'a str) -> Result<&'a str> {
        Ok(text)
    }

    /// Of numbers and macros, then of buffers.
    fn names(&self) -> [Vec<String>; 2] {
        Default::default()
    }

    /// Asked now and then during a pass over a buffer.
    fn check_interrupt(&self) -> Result<()> {
        Ok(())
    }
}

impl Scope for () {}
