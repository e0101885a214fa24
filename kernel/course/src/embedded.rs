//! The notebooks inside the binary.

use include_dir::{Dir, include_dir};

static NOTEBOOKS: Dir = include_dir!("$CARGO_MANIFEST_DIR/../../notebooks");

pub type Notebook = &'static include_dir::File<'static>;

pub fn stem(notebook: Notebook) -> &'static str {
    notebook.path().file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}

/// In the course's order, with each twin after its lesson.
pub fn notebooks() -> impl Iterator<Item = Notebook> {
    let is_notebook = |file: &Notebook| file.path().extension().is_some_and(|it| it == "ipynb");
    let mut all: Vec<Notebook> = NOTEBOOKS.files().filter(is_notebook).collect();
    all.sort_by_key(|notebook| (stem(notebook) != "index", stem(notebook)));
    all.into_iter()
}
