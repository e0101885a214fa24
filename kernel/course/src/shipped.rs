//! Listing the notebooks that come with clbook, and finding one.

use crate::embedded::{Notebook, notebooks, stem};
use crate::{Help, outputs};
use anyhow::{Result, bail};
use clbook_report::terminal::say;
use clbook_report::words;
use serde_json::Value;

pub fn list() -> Result<()> {
    for notebook in notebooks() {
        let json: Value = serde_json::from_slice(notebook.contents())?;
        let opening = outputs::join(&json["cells"][0]["source"]);
        let title = opening.lines().next().unwrap_or_default().trim_start_matches(['#', ' ']);
        let exercises = match Help::in_notebook(notebook.contents()).len() {
            0 => String::new(),
            count => format!(" ({})", words::count(count, "exercise")),
        };
        say(format!("{:<26} {title}{exercises}", stem(notebook)))?;
    }
    Ok(())
}

/// By its name, that name without the number, or the number alone.
pub fn named(name: &str) -> Result<Notebook> {
    let name = name.trim().to_lowercase();
    let matches = |notebook: &Notebook| {
        let (number, words) = stem(notebook).split_once('-').unwrap_or(("", stem(notebook)));
        [stem(notebook), words].contains(&name.as_str()) || format!("{name:0>2}") == number
    };
    if let Some(notebook) = notebooks().find(matches).filter(|_| !name.is_empty()) {
        return Ok(notebook);
    }
    match words::nearest(&name, notebooks().map(stem)) {
        Some(near) => bail!("there is no lesson `{name}`; did you mean `{near}`?"),
        None => bail!("there is no lesson `{name}`; `clbook lessons` lists them"),
    }
}
