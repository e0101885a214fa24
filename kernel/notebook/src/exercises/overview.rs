//! The page that `%progress` shows.

use clbook_course::{Saved, SavedCell};
use clbook_report::words;
use std::collections::HashSet;

struct Lesson {
    stem: String,
    title: String,
    exercises: Vec<String>,
    /// It is in the folder, so a link leads to it.
    is_here: bool,
}

impl Lesson {
    fn of(saved: &Saved, is_here: bool) -> Lesson {
        let title = saved.cells.iter().flat_map(SavedCell::headings).next().unwrap_or(&saved.stem);
        let mut seen = HashSet::new();
        let names = saved.cells.iter().filter_map(SavedCell::exercise);
        Lesson {
            stem: saved.stem.clone(),
            title: as_text(&title.replace('`', "")),
            exercises: names.filter(|name| seen.insert(*name)).map(str::to_owned).collect(),
            is_here,
        }
    }

    fn link(&self) -> String {
        let escape = |byte: u8| match byte.is_ascii_alphanumeric() || b"-_.".contains(&byte) {
            true => char::from(byte).to_string(),
            false => format!("%{byte:02X}"),
        };
        let file = String::from_iter(self.stem.bytes().map(escape));
        if self.is_here { format!("[{}]({file}.ipynb)", self.title) } else { self.title.clone() }
    }
}

/// `own` are the folder's notebooks. With no folder, the page is for reading beside the course.
pub fn of(own: Option<impl Iterator<Item = Saved>>, solved: &[String]) -> String {
    let lessons = lessons(own);
    let is_solved = |name: &&String| solved.contains(name);
    let all = || lessons.iter().flat_map(|lesson| &lesson.exercises);
    let (done, count) = (all().filter(is_solved).count(), words::count(all().count(), "exercise"));
    let mut page = format!("**{done} of {count} solved.**");

    // Whoever began in the middle goes on from there.
    let holder = |name| lessons.iter().position(|lesson| lesson.exercises.contains(name));
    let (before, onwards) = lessons.split_at(solved.iter().rev().find_map(holder).unwrap_or(0));
    let next = onwards.iter().chain(before).find_map(|lesson| {
        let name = lesson.exercises.iter().find(|name| !is_solved(name))?;
        Some(format!(" Next: **{}**, in {}.", as_text(name), lesson.link()))
    });
    page += next.as_deref().unwrap_or(" That is all of them.");

    page += "\n\n| lesson | solved | to do |\n|---|---|---|\n";
    for lesson in &lessons {
        let (done, left): (Vec<_>, Vec<_>) = lesson.exercises.iter().partition(is_solved);
        let list = |names: Vec<&String>, mark: &str| {
            Vec::from_iter(names.iter().map(|name| format!("{mark}{}", as_text(name)))).join(", ")
        };
        page += &format!("| {} | {} | {} |\n", lesson.link(), list(done, "✓ "), list(left, ""));
    }
    if lessons.iter().any(|lesson| !lesson.is_here) {
        page += "\nA lesson with no link is not in this folder. In a terminal there, \
                 `clbook lessons write .` adds it, and keeps your work.\n";
    }
    page
}

/// A teacher's own lessons, and then the course's in their order.
fn lessons(own: Option<impl Iterator<Item = Saved>>) -> Vec<Lesson> {
    let mut course = Vec::from_iter(Saved::shipped().map(|it| Lesson::of(&it, own.is_none())));
    let mut others = Vec::new();
    for lesson in own.into_iter().flatten().map(|it| Lesson::of(&it, true)) {
        match course.iter_mut().find(|it| it.stem == lesson.stem) {
            Some(shipped) if lesson.exercises.is_empty() => shipped.is_here = true,
            Some(shipped) => *shipped = lesson,
            None => others.push(lesson),
        }
    }
    others.sort_by(|one, other| one.stem.cmp(&other.stem));
    // A copy of a lesson, or a scratch notebook, brings no exercise of its own.
    let here = course.iter().filter(|lesson| lesson.is_here);
    let mut seen: HashSet<String> = here.flat_map(|it| it.exercises.clone()).collect();
    let absent = course.iter_mut().filter(|lesson| !lesson.is_here);
    for lesson in others.iter_mut().chain(absent) {
        lesson.exercises.retain(|name| seen.insert(name.clone()));
    }
    others.into_iter().chain(course).filter(|lesson| !lesson.exercises.is_empty()).collect()
}

/// So that Markdown shows it as it is.
pub fn as_text(text: &str) -> String {
    let escape = |c: char| match "<>&[]|*`$\\~".contains(c) || c.is_control() {
        true => format!("&#{};", u32::from(c)),
        false => c.to_string(),
    };
    words::clip(text, 100).chars().map(escape).collect()
}
