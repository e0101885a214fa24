//! The words after a block's opening fence.

use crate::Ending;
use clbook_report::Code;
use clbook_report::words::{names, nearest};

const KINDS: [&str; 6] = ["clbook", "prints", "shows", "hint", "solution", "wrong"];
const ATTRIBUTES: [&str; 3] = ["fails", "warns", "exercise"];

#[derive(Debug, PartialEq, Eq)]
pub enum Fence {
    Cell { ending: Ending, exercise: Option<String> },
    Prints,
    Shows,
    Hint,
    Solution,
    Wrong(Ending),
}

impl Fence {
    /// `None` is an ordinary block, which belongs to the prose.
    pub fn parse(info: &str) -> Result<Option<Fence>, String> {
        let mut words = info.split_whitespace();
        let Some(kind) = words.next() else { return Ok(None) };
        let fence = match kind {
            "clbook" => return Fence::cell(words).map(Some),
            "wrong" => return wrong(words).map(Some),
            "prints" => Fence::Prints,
            "shows" => Fence::Shows,
            "hint" => Fence::Hint,
            "solution" => Fence::Solution,
            // A misspelt block would pass for prose, and its claim would go unproved.
            _ => match nearest(kind, KINDS) {
                Some(near) => {
                    return Err(format!("unknown block `{kind}`: did you mean `{near}`?"));
                }
                None => return Ok(None),
            },
        };
        match words.next() {
            Some(word) => Err(format!("a `{kind}` block takes no attributes, but has `{word}`")),
            None => Ok(Some(fence)),
        }
    }

    pub fn cell<'a>(attributes: impl Iterator<Item = &'a str>) -> Result<Fence, String> {
        let (mut ending, mut exercise) = (Ending::Clean, None);
        for attribute in attributes {
            let (key, value) = attribute.split_once('=').unwrap_or((attribute, ""));
            if !ATTRIBUTES.contains(&key) {
                let help = match nearest(key, ATTRIBUTES) {
                    Some(near) => format!("did you mean `{near}`?"),
                    None => format!("there are {}", names(ATTRIBUTES)),
                };
                return Err(format!("unknown attribute `{key}`: {help}"));
            }
            if value.is_empty() || !value.chars().all(|c| c.is_alphanumeric() || "-_".contains(c)) {
                return Err(format!(
                    "write `{key}=` and then letters, digits, `-` or `_`, unquoted"
                ));
            }
            match key {
                "exercise" if exercise.is_none() => exercise = Some(value.to_owned()),
                "fails" if ending == Ending::Clean => ending = Ending::Fails(code(value)?),
                "warns" if ending == Ending::Clean => ending = Ending::Warns(code(value)?),
                "exercise" => return Err("a cell takes only one `exercise=`".to_owned()),
                _ => return Err("a cell takes only one `fails=` or `warns=`".to_owned()),
            }
        }
        Ok(Fence::Cell { ending, exercise })
    }
}

fn code(name: &str) -> Result<Code, String> {
    Code::named(name).ok_or_else(|| {
        let known = Code::ALL.iter().map(|code| code.name());
        let help = match nearest(name, known) {
            Some(near) => format!("did you mean `{near}`?"),
            None => "`%help` lists them".to_owned(),
        };
        format!("unknown diagnostic code `{name}`: {help}")
    })
}

fn wrong<'a>(attributes: impl Iterator<Item = &'a str>) -> Result<Fence, String> {
    match Fence::cell(attributes)? {
        Fence::Cell { ending: Ending::Clean, exercise: None } => Ok(Fence::Wrong(Ending::Rejected)),
        Fence::Cell { ending: ending @ Ending::Fails(_), exercise: None } => {
            Ok(Fence::Wrong(ending))
        }
        _ => Err("a `wrong` block takes only `fails=CODE`".to_owned()),
    }
}
