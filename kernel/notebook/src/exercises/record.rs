//! The names of the solved exercises, one to a line, in a hidden file of the learner's folder.
//!
//! Lines are only ever appended, each in one write, so that two kernels need no lock.

use rustix::fs::OFlags;
use std::fs::{File, OpenOptions};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::os::unix::fs::OpenOptionsExt;
use std::path::{Path, PathBuf};

const FILE: &str = ".clbook-progress";
/// Of a longer file, the end is read.
const MOST_BYTES: u64 = 1 << 20;

#[derive(Default)]
pub struct Record {
    path: Option<PathBuf>,
    /// What could not be written counts until the kernel ends.
    unsaved: Vec<String>,
}

impl Record {
    pub fn in_folder(folder: &Path) -> Record {
        Record { path: Some(folder.join(FILE)), unsaved: Vec::new() }
    }

    /// In the order of their solving. Damage gives lines that are no exercise's name.
    pub fn solved(&self) -> Vec<String> {
        let text = self.path.as_deref().and_then(|path| read(path).ok()).unwrap_or_default();
        let saved = text.lines().map(|line| line.trim_start_matches('\u{feff}').trim().to_owned());
        saved.chain(self.unsaved.iter().cloned()).collect()
    }

    /// Gives a note the first time that it cannot be written.
    pub fn add(&mut self, name: &str) -> Option<String> {
        let path = self.path.as_ref()?;
        if self.solved().iter().any(|known| known == name) {
            return None;
        }
        let cause = append(path, name).err()?;
        self.unsaved.push(name.to_owned());
        (self.unsaved.len() == 1).then(|| {
            format!("note: `%progress` will forget this at a restart, since {FILE} cannot be written: {cause}")
        })
    }
}

/// A folder from someone else may hold a link or a pipe of this name.
fn open(path: &Path, options: &mut OpenOptions) -> io::Result<File> {
    let flags = OFlags::NOFOLLOW | OFlags::NONBLOCK;
    let file = options.custom_flags(flags.bits().cast_signed()).open(path)?;
    if file.metadata()?.is_file() { Ok(file) } else { Err(io::Error::other("it is no plain file")) }
}

fn read(path: &Path) -> io::Result<String> {
    let (mut file, mut bytes) = (open(path, File::options().read(true))?, Vec::new());
    file.seek(SeekFrom::Start(file.metadata()?.len().saturating_sub(MOST_BYTES)))?;
    file.take(MOST_BYTES).read_to_end(&mut bytes)?;
    Ok(String::from_utf8_lossy(&bytes).into_owned())
}

fn append(path: &Path, name: &str) -> io::Result<()> {
    let mut file = open(path, File::options().append(true).create(true))?;
    let text = read(path)?;
    let gap = if text.is_empty() || text.ends_with('\n') { "" } else { "\n" };
    file.write_all(format!("{gap}{name}\n").as_bytes())
}
