//! Reads `.cells` files, whose format tests/cases/README.md gives.

use std::path::Path;

pub const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/cases");
const MARK: &str = " //~ ";

pub struct Case {
    pub name: String,
    pub cells: Vec<String>,
    /// For the last cell, each line with its `SEVERITY CODE`.
    pub expected: Vec<(usize, String)>,
    pub cure: Option<Cure>,
}

pub struct Cure {
    /// What the help must hold.
    pub quotes: Vec<String>,
    /// The cell with the cure applied.
    pub cell: String,
}

pub fn under(folder: &str) -> Vec<Case> {
    let entries = std::fs::read_dir(Path::new(FOLDER).join(folder)).expect("a folder of cases");
    let mut paths = Vec::from_iter(entries.map(|entry| entry.expect("an entry").path()));
    paths.sort();
    let read = |path: &Path| {
        let text = format!("\n{}", std::fs::read_to_string(path).expect("a file of cases"));
        let stem = path.file_stem().unwrap_or_default().to_string_lossy();
        Vec::from_iter(text.split("\n==== ").skip(1).map(|block| case(&stem, block)))
    };
    paths.iter().flat_map(|path| read(path)).collect()
}

fn case(stem: &str, block: &str) -> Case {
    let (name, text) = block.split_once('\n').expect("a name and a cell");
    let (text, cure) = text.split_once("\n~~~~\n").map_or((text, None), |(a, b)| (a, Some(b)));
    let marked = Vec::from_iter(text.split("\n----\n"));
    let marks = std::iter::zip(1.., marked[marked.len() - 1].lines())
        .filter_map(|(number, line)| Some((number, line.split_once(MARK)?.1.to_owned())));
    let unmarked = |cell: &&str| {
        Vec::from_iter(cell.lines().filter_map(|line| line.split(MARK).next())).join("\n")
    };
    let cells = Vec::from_iter(marked.iter().map(unmarked));
    let cure = cure.map(|cure| apply(cure, cells[cells.len() - 1].clone()));
    Case { name: format!("{stem}/{name}"), cells, expected: marks.collect(), cure }
}

fn apply(cure: &str, mut cell: String) -> Cure {
    let mut quotes = Vec::new();
    for line in cure.lines() {
        if let Some(quote) = line.strip_prefix("says ") {
            quotes.push(quote.to_owned());
        } else if let Some((old, new)) = line.split_once(" ~>") {
            assert!(cell.contains(old), "nothing to replace: {line}");
            quotes.extend(new.split('`').skip(1).step_by(2).map(str::to_owned));
            cell = cell.replace(old, new.replace('`', "").trim());
        } else {
            cell = format!("{cell}\n{line}");
        }
    }
    Cure { quotes, cell }
}
