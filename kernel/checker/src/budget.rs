//! How many steps each of a cell's launches may take on the checker.

use std::collections::HashSet;

/// For one launch. It is worth about half a second, and is the same on every machine.
pub const WHOLE: u64 = 1_000_000_000;

/// A cell has twice that, and a launch gets half of what is left. So a few launches are each checked
/// well, and a loop of them costs little more than two.
#[derive(Default)]
pub struct Budget {
    spent: u64,
    kernels: HashSet<String>,
}

impl Budget {
    pub fn allowance(&mut self, kernel: &str) -> u64 {
        let least = if self.kernels.insert(kernel.to_owned()) { WHOLE / 2 } else { WHOLE / 2000 };
        ((2 * WHOLE).saturating_sub(self.spent) / 2).max(least)
    }

    /// A loop's launches repeat themselves, so together they get less than one launch by itself.
    pub fn begin_loop(&mut self) {
        self.spent = self.spent.max(WHOLE * 11 / 8);
    }

    pub fn spend(&mut self, steps: u64) {
        self.spent = self.spent.saturating_add(steps);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_loop_shares_one_budget_and_another_kernel_still_gets_its_turn() {
        let mut budget = Budget::default();
        assert_eq!(budget.allowance("step"), WHOLE);
        for _ in 0..200 {
            let steps = budget.allowance("step");
            budget.spend(steps);
        }
        assert!(budget.spent < WHOLE * 21 / 10);
        assert_eq!(budget.allowance("other"), WHOLE / 2);
    }
}
