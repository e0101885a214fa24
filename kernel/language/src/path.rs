//! A path as a directive writes it.

use std::path::{Path, PathBuf};

/// A leading `~` is the home folder, as in a shell.
pub fn expand_home(text: &str) -> PathBuf {
    let below_home = Path::new(text).strip_prefix("~").ok().zip(std::env::home_dir());
    below_home.map_or(PathBuf::from(text), |(below, home)| home.join(below))
}
