//! Whether programs can keep files in a folder.

use std::io::{self, Write};
use std::path::Path;

/// Tries it, since modes tell nothing of root, quotas or read-only disks. A folder that is not there
/// yet counts if it could be made. Nothing is left behind, and the error names the folder at fault.
pub fn ensure_writable(folder: &Path) -> io::Result<()> {
    let folder = std::path::absolute(folder)?;
    let nearest = folder.ancestors().find(|it| it.symlink_metadata().is_ok()).unwrap_or(&folder);
    tempfile::tempfile_in(nearest).and_then(|mut file| file.write_all(b"\n")).map_err(|error| {
        let kind = error.kind();
        let message = if nearest == folder {
            format!("cannot write to {} ({kind})", folder.display())
        } else {
            format!("cannot make {} in {} ({kind})", folder.display(), nearest.display())
        };
        io::Error::new(kind, message)
    })
}
