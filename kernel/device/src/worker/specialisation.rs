//! Whether PoCL compiles a kernel again for each size of work-group.
//!
//! PoCL 3.1 gets some correct loops wrong when it does, so results come from kernels that are not
//! specialised. A timing shows no result, and is of the kernel as PoCL would run it anywhere else.

use std::env;

const VARIABLE: &str = "POCL_WORK_GROUP_SPECIALIZATION";

/// For a process other than a worker that loads a driver.
pub fn driver_settings() -> Option<(&'static str, &'static str)> {
    env::var_os(VARIABLE).is_none().then_some((VARIABLE, "0"))
}

pub struct Specialisation {
    is_users_choice: bool,
}

impl Specialisation {
    /// # Safety
    /// It adds a variable, so the process must have one thread.
    pub unsafe fn off() -> Self {
        let specialisation = Specialisation { is_users_choice: env::var_os(VARIABLE).is_some() };
        // SAFETY: the caller's promise.
        unsafe { specialisation.set(false) };
        specialisation
    }

    /// PoCL reads the variable at each launch.
    ///
    /// # Safety
    /// The driver must be idle, so that none of its threads reads the environment.
    pub unsafe fn set(&self, is_on: bool) {
        if !self.is_users_choice {
            // SAFETY: the caller's promise.
            unsafe { env::set_var(VARIABLE, if is_on { "1" } else { "0" }) };
        }
    }
}
