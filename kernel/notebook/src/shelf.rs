//! The learner's folder, and the notebooks in it.

use clbook_course::Saved;
use std::env;
use std::path::{Path, PathBuf};

pub struct Shelf {
    pub folder: PathBuf,
    open: Option<PathBuf>,
}

impl Shelf {
    /// There is none while nbgrader runs a notebook.
    pub fn here() -> Option<Shelf> {
        if env::var_os("NBGRADER_EXECUTION").is_some() {
            return None;
        }
        // jupyter_server sets this to the notebook's path, and starts the kernel in its folder.
        let named = env::var_os("JPY_SESSION_NAME").map(PathBuf::from);
        let open = named.and_then(|path| match path.is_absolute() && path.is_file() {
            true => Some(path),
            false => Some(Path::new(".").join(path.file_name()?)),
        });
        let folder = open.as_deref().and_then(Path::parent).unwrap_or(Path::new(".")).to_owned();
        Some(Shelf { folder, open })
    }

    /// As it was last saved.
    pub fn open(&self) -> Option<Saved> {
        Saved::read(self.open.as_ref()?)
    }

    /// The open notebook, then the folder's.
    pub fn notebooks(&self) -> impl Iterator<Item = Saved> {
        self.open().into_iter().chain(Saved::in_folder(&self.folder))
    }
}
