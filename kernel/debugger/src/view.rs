//! A pause as the front end shows it: the call stack, and a tree of values for each frame.

use clbook_report::{Source, Span, words};
use clbook_simulator::steps::{Array, Pause, Value, Variable};
use serde::Serialize;
use serde_json::json;

/// A longer list opens to pages of so many.
const PAGE: usize = 64;
/// Of a summary, in characters.
const WIDEST: usize = 80;

pub struct Stop<'a> {
    pub pause: &'a Pause,
    /// For each of the pause's frames.
    pub places: Vec<Span>,
    /// How many sides the launch has.
    pub sides: usize,
    /// In words.
    pub finding: Option<String>,
    pub is_at_breakpoint: bool,
}

/// It has no `type`, which JupyterLab would show in place of the value.
#[derive(Clone, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Entry {
    name: String,
    pub value: String,
    pub variables_reference: usize,
}

pub struct View {
    pub frames: Vec<serde_json::Value>,
    /// What each reference opens to. The frames' come first, and are their ids too.
    lists: Vec<Vec<Entry>>,
    first_reference: usize,
}

fn leaf(name: impl Into<String>, value: impl Into<String>) -> Entry {
    Entry { name: name.into(), value: value.into(), variables_reference: 0 }
}

fn summary<'a>(texts: impl Iterator<Item = &'a str>) -> String {
    words::clip(&Vec::from_iter(texts.take(WIDEST)).join(", "), WIDEST)
}

fn marked(value: &Value) -> String {
    match (value.has_unset, value.text == "?") {
        (false, _) => value.text.clone(),
        (true, true) => "? (unset)".to_owned(),
        (true, false) => format!("{} (partly unset)", value.text),
    }
}

/// In few words, since the panel is narrow.
fn present(stop: &Stop) -> String {
    let Pause { active, ids, .. } = stop.pause;
    if active.len() == ids.len() {
        return format!("all {}", ids.len());
    }
    if stop.sides > 1 {
        return format!("{} of {}", active.len(), ids.len());
    }
    let stretch = |stretch: &[usize]| match stretch {
        [first, .., last] => format!("{} to {}", ids[*first][0], ids[*last][0]),
        _ => ids[stretch[0]][0].to_string(),
    };
    let stretches = Vec::from_iter(active.chunk_by(|a, b| a + 1 == *b).map(stretch));
    summary(stretches.iter().map(String::as_str))
}

impl View {
    pub fn new(
        stop: &Stop,
        first_reference: usize,
        mut path: impl FnMut(&Source) -> String,
    ) -> View {
        let pause = stop.pause;
        let frames = std::iter::zip(&pause.site.0, &stop.places).zip(first_reference..).map(|((frame, place), id)| {
            let source = json!({ "name": place.source.name, "path": path(&place.source) });
            json!({ "id": id, "name": frame.function, "line": place.line(), "column": 1, "source": source })
        });
        let lists = vec![Vec::new(); pause.variables.len().max(1)];
        let mut view = View { frames: frames.collect(), lists, first_reference };

        let items = Vec::from_iter(pause.ids.iter().enumerate().map(|(number, id)| {
            let id = Vec::from_iter(id.iter().take(stop.sides).map(usize::to_string)).join(", ");
            let name = if stop.sides == 1 {
                format!("work-item {id}")
            } else {
                format!("work-item ({id})")
            };
            (name, pause.active.binary_search(&number).is_ok())
        }));
        let presence = items
            .iter()
            .map(|(name, is_here)| leaf(name, if *is_here { "here" } else { "sits out" }));
        let mut above = Vec::from_iter(stop.finding.iter().map(|it| leaf("finding", it)));
        above.push(leaf("work-group", pause.group.to_string()));
        above.push(view.branch("work-items here".to_owned(), present(stop), presence.collect()));
        let arrays = || {
            pause
                .locals
                .iter()
                .map(|it| ("local", it))
                .chain(pause.buffers.iter().map(|it| ("buffer", it)))
        };
        let below = Vec::from_iter(arrays().map(|(kind, array)| view.array(kind, array)));

        // A parameter that still points to its own memory's start says nothing more than that does.
        let is_memory = |it: &Variable| {
            let start = format!("&{}[0]", it.name);
            arrays().any(|(_, array)| array.name == it.name)
                && it.values.iter().flatten().all(|it| it.text == start)
        };
        for (frame, variables) in pause.variables.iter().enumerate() {
            let own = Vec::from_iter(
                variables.iter().filter(|it| !is_memory(it)).map(|it| view.variable(it, &items)),
            );
            view.lists[frame] = [&above[..], &own, &below].concat();
        }
        view
    }

    fn variable(&mut self, variable: &Variable, items: &[(String, bool)]) -> Entry {
        let entry = |(value, (name, is_here)): (&Option<Value>, &(String, bool))| {
            let text = value.as_ref().map_or("not declared".to_owned(), marked);
            leaf(name, if *is_here { text } else { format!("{text} (sits out)") })
        };
        let all = &variable.values;
        let text = match all.first() {
            Some(Some(first)) if all.iter().all(|it| it.as_ref() == Some(first)) => {
                words::clip(&marked(first), WIDEST)
            }
            _ => summary(all.iter().map(|it| it.as_ref().map_or("–", |it| &it.text))),
        };
        self.branch(variable.name.clone(), text, std::iter::zip(all, items).map(entry).collect())
    }

    fn array(&mut self, kind: &str, array: &Array) -> Entry {
        let name = format!("{kind} {}", array.name);
        if let ([], [only]) = (&array.lengths[..], &array.values[..]) {
            return leaf(name, marked(only));
        }
        let entries = array
            .values
            .iter()
            .zip(array.first..)
            .map(|(it, nth)| leaf(array.index(nth), marked(it)));
        let (count, mut text) = (
            array.lengths.iter().product::<usize>(),
            summary(array.values.iter().map(|it| &*it.text)),
        );
        if array.values.len() < count {
            text = format!(
                "{} of {}, from {}: {text}",
                words::number(array.values.len()),
                words::number(count),
                array.index(array.first)
            );
        }
        self.branch(name, text, entries.collect())
    }

    fn branch(&mut self, name: String, value: String, mut entries: Vec<Entry>) -> Entry {
        if entries.len() > PAGE {
            let page = |page: &[Entry]| {
                let name = format!(
                    "{} to {}",
                    page[0].name,
                    page[page.len() - 1].name.trim_start_matches("work-item ")
                );
                self.branch(name, summary(page.iter().map(|it| &*it.value)), page.to_vec())
            };
            entries = entries.chunks(PAGE).map(page).collect();
        }
        self.lists.push(entries);
        Entry { name, value, variables_reference: self.last_reference() }
    }

    pub fn last_reference(&self) -> usize {
        self.first_reference + self.lists.len() - 1
    }

    /// `None` stands for the innermost frame.
    pub fn entries(&self, reference: Option<usize>) -> Result<&[Entry], String> {
        let place = reference.map_or(Some(0), |it| it.checked_sub(self.first_reference));
        let list = place.and_then(|it| self.lists.get(it)).map(Vec::as_slice);
        list.ok_or_else(|| "this pause has no such frame or variable".to_owned())
    }

    pub fn find(&self, frame: Option<usize>, name: &str) -> Result<&Entry, String> {
        let found = self.entries(frame)?.iter().find(|it| {
            [name, &format!("local {name}"), &format!("buffer {name}")].contains(&&*it.name)
        });
        found.ok_or_else(|| {
            format!(
                "there is no variable `{}` here; only a name can be looked up",
                words::clip(name, WIDEST)
            )
        })
    }
}
