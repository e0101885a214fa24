//! Which columns a header, or a comment, names after an element's members or lanes.

use super::sheet::{MARKS, Row, Separator, quote};
use crate::Target;
use clbook_language::Type;
use clbook_report::{Result, words};
use std::collections::HashMap;
use std::ops::Range;

/// Of members, and of columns, for names to be compared.
pub const MOST_NAMES: usize = 4096;

/// How well a name fits a member, the best first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Fit {
    Exact,
    /// But for case, punctuation and units.
    Loose,
    /// `x` for `position.x`.
    Ending,
    /// `body_mass` for `mass`: too little to go by, but enough to cast doubt on the order.
    Word,
}

struct Named<'a> {
    name: &'a str,
    column: usize,
    member: usize,
    fit: Fit,
}

pub struct Header<'a> {
    pub row: Row<'a>,
    /// The name of each column.
    pub names: Vec<&'a str>,
    /// In the order of the columns.
    named: Vec<Named<'a>>,
    members: Vec<String>,
}

impl<'a> Header<'a> {
    /// The row of `above` that names most members. `first` is the first row of numbers, of which
    /// `unnamed` columns need no name.
    pub fn find(above: &[Row<'a>], first: Row, unnamed: usize, target: &Target) -> Option<Self> {
        let count = Some(target.leaves.len()).filter(|count| (2..=MOST_NAMES).contains(count))?;
        let path = |leaf| target.element.leaf_name(leaf).trim_start_matches('.').to_owned();
        let members: Vec<String> = (0..count).map(path).collect();
        let (index, width) = (Index::new(&members), first.width());
        let candidates =
            above.iter().flat_map(|row| readings(*row)).filter_map(|(row, reading)| {
                let mut names = names(reading)?;
                let is_plain = !row.is_comment() && reading.separator == row.separator;
                let has_marks = reading.separator != Separator::Blanks;
                if names.len() + unnamed == width {
                    names.splice(..0, std::iter::repeat_n("", unnamed));
                }
                // Columns at the end may be empty.
                let most = if is_plain && has_marks { usize::MAX } else { first.cells().count() };
                let named = index.named(&names);
                // A sentence may hold a member's name by chance.
                let is_meant = named.len() > 1
                    || named.iter().any(|it| it.fit < Fit::Word && (is_plain || has_marks));
                (is_meant && (width..=most).contains(&names.len())).then_some((row, names, named))
            });
        let (row, names, named) = candidates.max_by_key(|(row, _, named)| {
            (!row.is_comment(), named.iter().filter(|it| it.fit < Fit::Word).count(), named.len())
        })?;
        Some(Header { row, names, named, members })
    }

    /// Each column with its member, if every member has just one.
    pub fn matched(&self) -> Option<Vec<(usize, usize)>> {
        let mut best = vec![Fit::Ending; self.members.len()];
        self.named.iter().for_each(|it| best[it.member] = best[it.member].min(it.fit));
        let chosen = self.named.iter().filter(|it| it.fit == best[it.member]);
        let pairs: Vec<(usize, usize)> = chosen.map(|it| (it.column, it.member)).collect();
        let mut members: Vec<usize> = pairs.iter().map(|(_, member)| *member).collect();
        members.sort_unstable();
        members.into_iter().eq(0..best.len()).then_some(pairs)
    }

    /// Refuses to take the columns in turn where the names speak against it.
    pub fn check_order(&self, columns: &Range<usize>, target: &Target) -> Result<()> {
        let (members, mut is_placed) = (&self.members, vec![None; self.members.len()]);
        let turn = |it: &Named| it.column.saturating_sub(columns.start) % members.len();
        for it in &self.named {
            *is_placed[it.member].get_or_insert(false) |= turn(it) == it.member;
        }
        let unnamed = is_placed.iter().position(Option::is_none);
        // A lane's name is only a letter, which a column may well share by chance.
        if columns.len() == 1 || unnamed.is_some() && !matches!(target.element, Type::Struct(_)) {
            return Ok(());
        }
        let astray = self.named.iter().find(|it| is_placed[it.member] == Some(false));
        let (place, what) = match (astray, unnamed) {
            (_, Some(member)) if !columns.len().is_multiple_of(members.len()) => (
                format!("row {}", self.row.number),
                format!("no column is named `{}`", members[member]),
            ),
            (Some(it), _) => (
                self.row.place(it.column),
                format!(
                    "the column {} would be loaded into `{}`",
                    quote(it.name),
                    members[turn(it)]
                ),
            ),
            _ => return Ok(()),
        };
        let all = words::clip(&words::names(members), 200);
        Err(target.fault(&place, &what).help(format!("name one column after each of {all}")))
    }
}

/// The ways to split a row into names. `numpy.savetxt` writes a header as it is given, whatever
/// parts the numbers.
pub fn readings(row: Row<'_>) -> impl Iterator<Item = (Row<'_>, Row<'_>)> {
    let bare = row.comment().map(|text| text.trim_start_matches('#').trim_start());
    let unlabelled = row.text.split_once(':').map(|(_, names)| names.trim_start());
    // In `#,x,y`, the `#` names a column.
    let whole = Some(row.text)
        .filter(|_| bare.is_none() || row.cell(0) == "#" && row.separator != Separator::Blanks);
    let texts = [unlabelled, bare, whole].into_iter().flatten();
    texts.flat_map(move |text| {
        MARKS.map(|mark| (row, Row { text, separator: Separator::of(mark), ..row }))
    })
}

pub fn names(row: Row<'_>) -> Option<Vec<&str>> {
    let is_unit = |cell: &&str| row.separator == Separator::Blanks && cell.starts_with(['(', '[']);
    let width = Some(row.width()).filter(|width| *width <= MOST_NAMES)?;
    Some(row.cells().take(width).filter(|cell| !is_unit(cell)).collect())
}

/// Members by their spellings. One that several members share stands for none.
struct Index(HashMap<(Fit, String), Option<usize>>);

impl Index {
    fn new(members: &[String]) -> Index {
        let mut index = HashMap::new();
        for (member, path) in members.iter().enumerate() {
            let ending = path.rsplit('.').next().unwrap_or(path);
            for key in [
                (Fit::Exact, path.clone()),
                (Fit::Loose, loose(path)),
                (Fit::Ending, loose(ending)),
            ] {
                index.entry(key).and_modify(|shared| *shared = None).or_insert(Some(member));
            }
        }
        Index(index)
    }

    fn named<'a>(&self, names: &[&'a str]) -> Vec<Named<'a>> {
        let get = |fit, key| self.0.get(&(fit, key)).copied().flatten().map(|member| (member, fit));
        let named = |(column, &name): (usize, &&'a str)| {
            let text = words::clip(name, 200);
            let mut words = text.split(|c: char| !c.is_alphanumeric());
            let (member, fit) = get(Fit::Exact, text.clone())
                .or_else(|| get(Fit::Loose, loose(&text)))
                .or_else(|| get(Fit::Ending, loose(&text)))
                .or_else(|| {
                    Some((words.find_map(|word| get(Fit::Ending, loose(word)))?.0, Fit::Word))
                })?;
            Some(Named { name, column, member, fit })
        };
        names.iter().enumerate().filter_map(named).collect()
    }
}

/// `positionx` for `Position X (m)`, and `v0` for `v[0]`.
pub fn loose(name: &str) -> String {
    let mut pieces = name.split(['(', '[']);
    let mut kept = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (inside, after) = piece.split_once([')', ']']).unwrap_or((piece, ""));
        kept.extend([if inside.parse::<usize>().is_ok() { inside } else { "" }, after]);
    }
    kept.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}
