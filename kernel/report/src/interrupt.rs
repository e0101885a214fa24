//! Stopping what a cell is doing.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Instant;

/// The user's wish to stop the running cell. Whatever waits, polls it.
#[derive(Clone, Debug, Default)]
pub struct Interrupt {
    wished: Arc<AtomicBool>,
    deadline: Option<Instant>,
}

impl Interrupt {
    pub fn raise(&self) {
        self.wished.store(true, Ordering::SeqCst);
    }

    pub fn clear(&self) {
        self.wished.store(false, Ordering::SeqCst);
    }

    pub fn is_raised(&self) -> bool {
        self.is_wished() || self.is_overdue()
    }

    pub fn is_wished(&self) -> bool {
        self.wished.load(Ordering::SeqCst)
    }

    /// One that the user can raise too, and that raises itself at the deadline.
    pub fn until(&self, deadline: Option<Instant>) -> Interrupt {
        Interrupt { wished: self.wished.clone(), deadline }
    }

    pub fn is_overdue(&self) -> bool {
        self.deadline.is_some_and(|deadline| Instant::now() >= deadline)
    }
}
