//! Finding a file, and telling its format.

use crate::{Target, bad_file};
use clbook_language::expand_home;
use clbook_report::{Diagnostic, Result, words};
use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::Path;

const EXPORT: &str = "export it as JPEG or PNG from an editor: renaming converts nothing";

/// The file and its size.
pub fn open(target: &Target) -> Result<(File, u64)> {
    let path = expand_home(target.path);
    let facts = fs::metadata(&path).map_err(|error| match error.kind() {
        ErrorKind::NotFound => missing(&path, target),
        _ => unreadable(target, error),
    })?;
    // Opening a pipe would wait for ever.
    if !facts.is_file() {
        let what = if facts.is_dir() { "a folder" } else { "not an ordinary file" };
        return Err(bad_file(format!("{} is {what}", target.file))
            .help("name an .npy, .csv, .png or .jpg file"));
    }
    Ok((File::open(&path).map_err(|error| unreadable(target, error))?, facts.len()))
}

fn missing(path: &Path, target: &Target) -> Diagnostic {
    let whole = std::path::absolute(path).unwrap_or(path.to_owned());
    let folder = whole.parent().unwrap_or(&whole);
    let entries = fs::read_dir(folder).into_iter().flatten().flatten();
    let names: Vec<String> =
        entries.filter_map(|entry| entry.file_name().into_string().ok()).collect();
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let help = match words::nearest(&name, names.iter().map(String::as_str)) {
        Some(near) => format!("did you mean `{}`?", path.with_file_name(near).display()),
        None if name.contains('\\') => "separate folders with `/`, not `\\`".to_owned(),
        None => "put the file in the notebook's folder; JupyterLab's file browser can upload it"
            .to_owned(),
    };
    bad_file(format!("there is no file {}", target.file))
        .because("a path starts from the notebook's folder, on the machine that runs Jupyter")
        .help(help)
}

pub fn unreadable(target: &Target, error: io::Error) -> Diagnostic {
    bad_file(format!("{} cannot be read: {error}", target.file))
        .help("check the file's path and permissions")
}

pub enum Format {
    Array,
    Png,
    Jpeg,
    Table,
}

impl Format {
    /// `start` is the beginning of the file.
    pub fn of(start: &[u8], target: &Target) -> Result<Format> {
        let file = &target.file;
        if start.is_empty() {
            return Err(bad_file(format!("{file} is empty")).help("save or upload it again"));
        } else if start.starts_with(b"\x93NUMPY") {
            return Ok(Format::Array);
        } else if infer::image::is_png(start) {
            return Ok(Format::Png);
        } else if infer::image::is_jpeg(start) {
            return Ok(Format::Jpeg);
        }
        let (named, help) = match target.extension.as_str() {
            "csv" | "tsv" | "txt" => return Ok(Format::Table),
            "npy" => ("a NumPy array", "write it with `numpy.save`"),
            "png" => ("a PNG picture", EXPORT),
            "jpg" | "jpeg" => ("a JPEG picture", EXPORT),
            other => {
                let help = match other {
                    "npz" => "write one of its arrays with `numpy.save`",
                    "xls" | "xlsx" | "ods" => "save the sheet as CSV",
                    "heic" | "heif" => {
                        "export it as JPEG or PNG; an iPhone takes JPEGs once Settings, Camera, Formats is set to Most Compatible"
                    }
                    _ if infer::is_image(start) => EXPORT,
                    _ => "save it in one of these formats, with that ending to its name",
                };
                let message =
                    format!("`load` reads .npy, .csv, .png and .jpg files, but not {file}");
                return Err(bad_file(message).help(help));
            }
        };
        Err(impostor(start, named, target).help(help))
    }
}

/// The error for a file that is not what its name says.
pub fn impostor(start: &[u8], named: &str, target: &Target) -> Diagnostic {
    let kind = infer::get(start).map(|kind| kind.extension().replace("jpg", "jpeg").to_uppercase());
    bad_file(match kind {
        Some(kind) => format!("{} is in the {kind} format, and not {named}", target.file),
        None => format!("{} is not {named}", target.file),
    })
}
