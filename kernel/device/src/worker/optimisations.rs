//! The drivers' optimisations that get some correct kernels wrong, and so are turned off.

use std::env;

/// PoCL compiles a kernel again for each size of work-group.
const SPECIALISATION: &str = "POCL_WORK_GROUP_SPECIALIZATION";
/// Intel's CPU runtime runs several work-items in one vector.
const VECTORISER: &str = "CL_CONFIG_USE_VECTORIZER";

/// The variables for a process that loads a driver, less those that the user has set.
pub fn driver_settings() -> impl Iterator<Item = (&'static str, &'static str)> {
    let off = [(SPECIALISATION, "0"), (VECTORISER, "false")];
    off.into_iter().filter(|(name, _)| env::var_os(name).is_none())
}

pub struct Optimisations {
    may_specialise: bool,
}

impl Optimisations {
    /// # Safety
    /// It adds variables, so the process must have one thread.
    pub unsafe fn off() -> Self {
        let may_specialise = env::var_os(SPECIALISATION).is_none();
        for (name, value) in driver_settings() {
            // SAFETY: the caller's promise.
            unsafe { env::set_var(name, value) };
        }
        Optimisations { may_specialise }
    }

    /// For a timing, which shows no result and should be of the kernel as PoCL would run it
    /// anywhere else. PoCL reads the variable at each launch.
    ///
    /// # Safety
    /// The driver must be idle, so that none of its threads reads the environment.
    pub unsafe fn specialise(&self, is_on: bool) {
        if self.may_specialise {
            // SAFETY: the caller's promise.
            unsafe { env::set_var(SPECIALISATION, if is_on { "1" } else { "0" }) };
        }
    }
}
