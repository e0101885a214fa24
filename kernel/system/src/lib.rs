//! Where this machine keeps drivers and compilers, and the commands that add them.

mod commands;
mod places;

pub use commands::{Part, how_to_install};
pub use places::{VENDORS, driver_environment, icd_files, search_path};
