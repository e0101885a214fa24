//! A work-group's steps: which are drawn, and in what form, so that they fit the page.

use super::figure::{Figure, Size, wrapped};
use super::scene::Scene;
use super::step::{Step, ranked};
use super::{cells, chart, text};
use crate::picture;
use clbook_report::words;
use clbook_trace::Access;
use maud::{Markup, html};

const MOST_STEPS: usize = 12;
/// In a step that is drawn as charts.
const MOST_ARRAYS: usize = 12;
/// Lettered cells in a whole picture, which keeps it small.
const MOST_MARKS: usize = 4000;
/// A group of up to the first size gets lettered cells. A larger one gets them in steps where no
/// more than the second number of work-items are busy.
const MOST_ROWS: (usize, usize) = (32, 8);
/// What a step's or a group's heading and margins add, and what a note of left-out steps takes.
const TRIM: Size = (24, 32);
const GAP: Size = (110, 80);

pub struct Group {
    name: String,
    /// In order.
    parts: Vec<Part>,
    /// Of steps with accesses, drawn or not.
    count: usize,
}

struct Part {
    /// Among the steps with accesses.
    place: usize,
    /// The highest is the first to be left out.
    rank: usize,
    title: Option<String>,
    step: Step,
    figures: Vec<Figure>,
    omission: Option<String>,
}

impl Group {
    /// `room` is the height that it may take.
    pub fn new(scene: &Scene, number: usize, room: usize) -> Group {
        let trace = scene.trace;
        let accesses = Vec::from_iter(trace.accesses.iter().filter(|it| it.group == number));
        let all: Vec<&[&Access]> = accesses.chunk_by(|a, b| a.step == b.step).collect();
        let has_barriers = trace.groups.iter().any(|&(n, count)| n == number && count > 0);
        let most_rows =
            if scene.group_size() <= MOST_ROWS.0 { MOST_ROWS.0 + 1 } else { MOST_ROWS.1 };
        let mut marks = 0;
        let part = |(rank, place): (usize, usize)| {
            let step = Step::new(trace, all[place]);
            let title = match step.number {
                0 => has_barriers.then(|| "before barrier 1".to_owned()),
                number => Some(format!("after barrier {number}")),
            };
            let more =
                step.marks.values().flat_map(|it| it.values()).map(|it| it.len()).sum::<usize>();
            let fits = (marks + more) * scene.groups.len() <= MOST_MARKS;
            let cells = fits.then(|| cells::draw(scene, &step, most_rows)).flatten();
            let mut part =
                Part { place, rank, title, step, figures: Vec::from_iter(cells), omission: None };
            if part.figures.is_empty() {
                part.chart(scene, MOST_ARRAYS)
            } else {
                marks += more
            }
            part
        };
        let is_faulty = |place: usize| all[place].iter().any(|access| trace.is_faulty(access));
        let places = ranked(all.len(), MOST_STEPS, is_faulty);
        let mut parts = Vec::from_iter(places.into_iter().enumerate().map(part));
        parts.sort_by_key(|part| part.place);
        let mut group = Group { name: scene.group_name(number), parts, count: all.len() };
        group.fit(scene, room);
        group
    }

    /// Tall drawings become charts, then steps go, and then arrays.
    fn fit(&mut self, scene: &Scene, room: usize) {
        if self.size().1 > room {
            for part in self.parts.iter_mut().filter(|part| part.size().1 > room / 3) {
                part.chart(scene, MOST_ARRAYS);
            }
        }
        while self.size().1 > room && self.parts.len() > 1 {
            let last = self.parts.len() - 1;
            self.parts.retain(|part| part.rank < last);
        }
        while self.size().1 > room && self.parts.first().is_some_and(|it| it.figures.len() > 1) {
            let most = self.parts[0].figures.len() - 1;
            self.parts[0].chart(scene, most);
        }
    }

    /// Each part with the note of what is left out before it, and then the note of what is after all.
    fn sequence(&self) -> impl Iterator<Item = (Option<String>, Option<&Part>)> {
        let mut next = 0;
        self.parts.iter().map(Some).chain([None]).map(move |part| {
            let place = part.map_or(self.count, |part| part.place);
            let note = match place - std::mem::replace(&mut next, place + 1) {
                _ if self.count == 0 => Some("it touches no buffer and no local memory".to_owned()),
                0 => None,
                more => Some(format!("… {} left out", words::count(more, "step"))),
            };
            (note, part)
        })
    }

    fn size(&self) -> Size {
        let boxes =
            self.sequence().flat_map(|(note, part)| [note.map(|_| GAP), part.map(Part::size)]);
        let (width, height) = wrapped(boxes.flatten());
        (width + TRIM.0, height + TRIM.1)
    }

    fn is_faulty(&self) -> bool {
        self.parts.iter().any(|part| !part.step.faulty_items.is_empty())
    }

    pub fn keys(&self) -> impl Iterator<Item = &'static str> {
        self.parts.iter().flat_map(|part| &part.figures).filter_map(|figure| figure.key)
    }

    pub fn lines(&self, scene: &Scene) -> Vec<String> {
        let mut lines = vec![self.name.clone()];
        for (note, part) in self.sequence() {
            let title = part.and_then(|part| part.title.as_ref());
            lines.extend(note.iter().chain(title).map(|line| format!("  {line}")));
            let items = part.into_iter().flat_map(|part| text::lines(scene, &part.step));
            lines.extend(items.map(|line| format!("    {line}")));
        }
        lines
    }

    pub fn markup(&self, is_open: bool) -> Markup {
        let gap = "margin:4px 10px 4px 0;align-self:center;max-width:100px";
        html! {
            details open[is_open] style="margin:4px 20px 4px 0" {
                summary style="cursor:pointer;font-weight:bold" {
                    (self.name) @if !is_open && self.is_faulty() { ", with faults" }
                }
                div style="display:flex;flex-wrap:wrap" {
                    @for (note, part) in self.sequence() {
                        @if let Some(note) = note { div style=(gap) { (picture::remark(&note)) } }
                        @if let Some(part) = part { (part.markup()) }
                    }
                }
            }
        }
    }
}

/// Which groups start open: the first with a fault, and then, while there is room, the first of all
/// and those with faults or with one short step.
pub fn unfolded(groups: &[Group], room: usize) -> Vec<bool> {
    let first = groups.iter().position(Group::is_faulty).unwrap_or(0);
    let mut open = Vec::from_iter((0..groups.len()).map(|place| place == first));
    for (place, group) in groups.iter().enumerate().filter(|it| it.0 != first) {
        open[place] = place == 0 || group.is_faulty() || group.count == 1;
        let size =
            |(group, &is_open): (&Group, &bool)| if is_open { group.size() } else { (220, TRIM.1) };
        open[place] &= wrapped(std::iter::zip(groups, &open).map(size)).1 <= room;
    }
    open
}

impl Part {
    fn chart(&mut self, scene: &Scene, most: usize) {
        let arrays = Vec::from_iter(self.step.arrays());
        let is_faulty = |place: usize| self.step.faulty_arrays.contains(&arrays[place]);
        let mut drawn = ranked(arrays.len(), most, is_faulty);
        drawn.sort_unstable();
        self.figures =
            drawn.iter().map(|&place| chart::draw(scene, &self.step, arrays[place])).collect();
        let rest = (0..arrays.len()).filter(|place| !drawn.contains(place));
        let rest =
            Vec::from_iter(rest.map(|place| scene.trace.arrays[arrays[place]].name.as_str()));
        self.omission = (!rest.is_empty()).then(|| format!("not drawn: {}", rest.join(", ")));
    }

    fn size(&self) -> Size {
        let (width, height) = wrapped(self.figures.iter().map(|figure| figure.size));
        (width + TRIM.0, height + TRIM.1)
    }

    fn markup(&self) -> Markup {
        let style = match self.step.number {
            0 => "margin:4px 10px 4px 0",
            _ => "margin:4px 10px 4px 0;padding-left:8px;border-left:5px double #888888",
        };
        html! {
            div style=(style) {
                @if let Some(title) = &self.title { (picture::remark(title)) }
                div style="display:flex;flex-wrap:wrap;align-items:flex-start" {
                    @for figure in &self.figures { (figure.markup) }
                }
                @if let Some(omission) = &self.omission { (picture::remark(omission)) }
            }
        }
    }
}
