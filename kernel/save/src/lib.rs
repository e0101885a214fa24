//! A buffer's values as an .npy, .csv or .png file, which `load` gives back.

mod array;
mod draft;
mod picture;
mod table;

use clbook_language::View;
use clbook_report::{Code, Diagnostic, Interrupt, Result, words};
use draft::Draft;
use std::path::Path;

/// How the names end of the files that can be saved.
pub const EXTENSIONS: [&str; 3] = ["npy", "csv", "png"];

#[derive(Debug)]
pub struct Saved {
    /// In bytes.
    pub size: u64,
    /// What the file holds, and then whatever was lost on the way.
    pub remarks: Vec<String>,
}

/// After an error, the folder is as it was.
pub fn save(view: &View, path: &Path, overwrite: bool, interrupt: &Interrupt) -> Result<Saved> {
    let draft = || Draft::begin(path, overwrite, interrupt);
    let extension = path.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    match extension.as_str() {
        "npy" => {
            let dtype = array::dtype(view)?;
            draft()?.finish(|out| array::write(view, dtype, out))
        }
        "csv" => {
            let mut saved = draft()?.finish(|out| table::write(view, out))?;
            let is_long = saved.size > clbook_load::MOST_TABLE_BYTES;
            saved
                .remarks
                .extend(is_long.then(|| "too long for `load`, unlike an .npy file".into()));
            Ok(saved)
        }
        "png" => {
            let picture = picture::Picture::of(view)?;
            draft()?.finish(|out| picture.write(out))
        }
        other => {
            let ending = match other {
                "jpg" | "jpeg" | "gif" | "bmp" | "tif" | "tiff" | "webp" => "png",
                "txt" | "tsv" | "xls" | "xlsx" | "ods" => "csv",
                _ => "npy",
            };
            let better = match path.file_stem() {
                Some(_) => path.with_extension(ending),
                None => path.join(format!("{}.{ending}", view.buffer.name)),
            };
            let message =
                format!("`%save` writes .npy, .csv and .png files, but not {}", quote(path));
            Err(refusal(message).help(format!("name it {}", quote(&better))))
        }
    }
}

fn refusal(message: String) -> Diagnostic {
    Diagnostic::error(Code::SaveRefused, message)
}

fn quote(path: &Path) -> String {
    format!("`{}`", words::clip(&path.to_string_lossy(), 200))
}

#[cfg(test)]
mod tests;
