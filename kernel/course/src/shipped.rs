//! The notebooks inside the binary.

use anyhow::{Context, Result};
use include_dir::{Dir, include_dir};
use std::fs::{self, File};
use std::io::{self, ErrorKind, Write};
use std::path::Path;

static NOTEBOOKS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../notebooks");

/// Writes the notebooks that the folder lacks, and says what became of each.
pub fn write(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder).with_context(|| format!("cannot create {}", folder.display()))?;
    for file in NOTEBOOKS.files().filter(|f| f.path().extension().is_some_and(|e| e == "ipynb")) {
        let path = folder.join(file.path());
        match write_new(&path, file.contents()) {
            Ok(()) => println!("wrote {}", path.display()),
            Err(error) if error.kind() == ErrorKind::AlreadyExists => {
                println!("kept  {} (already there)", path.display());
            }
            Err(error) => return Err(error).context(format!("cannot write {}", path.display())),
        }
    }
    Ok(())
}

fn write_new(path: &Path, contents: &[u8]) -> io::Result<()> {
    File::create_new(path)?.write_all(contents).inspect_err(|_| {
        // Half a notebook would be kept for ever, as if it were the learner's work.
        let _ = fs::remove_file(path);
    })
}
