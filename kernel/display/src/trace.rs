//! Which work-item read and wrote which element, group by group and barrier by barrier.

mod counts;
mod drawing;
mod faults;
mod step;

use crate::{picture, tint};
use clbook_language::launch::format_size;
use clbook_report::{Bundle, words};
use clbook_trace::{Access, Trace};
use maud::{Markup, html};
use step::Step;

const MOST_STEPS: usize = 12;
/// In all of a picture's steps together, which keeps it small.
const MOST_MARKS: usize = 8000;

/// A traced launch, and the part of it to draw.
pub struct Scene<'a> {
    pub trace: &'a Trace,
    pub kernel: &'a str,
    pub global: &'a [usize],
    pub local: &'a [usize],
    pub groups: Vec<usize>,
    /// What else the learner must know to read the picture rightly.
    pub remarks: Vec<String>,
}

struct Group {
    title: String,
    steps: Vec<Step>,
    /// Steps with accesses that are not drawn.
    left_out: usize,
}

pub fn show(scene: &Scene) -> Bundle {
    let title = format!(
        "trace of {}: global={} local={}",
        scene.kernel,
        format_size(scene.global),
        format_size(scene.local)
    );
    let (faults, counts) = (faults::list(scene), counts::table(scene));
    let mut room = MOST_MARKS;
    let groups: Vec<Group> = scene.groups.iter().map(|&n| scene.group(n, &mut room)).collect();

    let mut plain = vec![title.clone()];
    plain.extend(scene.remarks.iter().chain(&faults).cloned());
    plain.push(counts.plain());
    plain.extend(groups.iter().flat_map(|group| group.lines(scene)));

    let alarm = format!(
        "margin:3px 0;padding:3px 8px;border-left:4px solid #d32f2f;background-color:{}",
        tint::RED
    );
    let markup = html! {
        (picture::title(&title))
        @for remark in &scene.remarks { (picture::remark(remark)) }
        @for fault in &faults { div style=(alarm) { (fault) } }
        (counts.markup())
        (drawing::legend())
        div style="display:flex;flex-wrap:wrap" {
            @for (place, group) in groups.iter().enumerate() {
                details open[place == 0 || group.deserves_room()] style="margin:4px 20px 4px 0" {
                    summary style="cursor:pointer;font-weight:bold" { (group.title) }
                    (group.markup(scene))
                }
            }
        }
    };
    crate::bundle(plain.join("\n"), markup)
}

impl Scene<'_> {
    fn accesses_of(&self, group: usize) -> impl Iterator<Item = &Access> {
        self.trace.accesses.iter().filter(move |access| access.group == group)
    }

    fn group(&self, number: usize, room: &mut usize) -> Group {
        let accesses: Vec<&Access> = self.accesses_of(number).collect();
        let all: Vec<&[&Access]> = accesses.chunk_by(|a, b| a.step == b.step).collect();
        let is_faulty = |step: &&[&Access]| step.iter().any(|access| self.trace.is_faulty(access));
        let mut steps = Vec::new();
        for accesses in choose(&all, MOST_STEPS, is_faulty) {
            if *room > 0 {
                let step = Step::new(self.trace, accesses);
                *room = room.saturating_sub(step.mark_count());
                steps.push(step);
            }
        }
        let id = match self.global.len() {
            1 => String::new(),
            _ => format!(", at {}", tuple(&self.group_id(number))),
        };
        Group {
            title: format!("work-group {number}{id}"),
            left_out: all.len() - steps.len(),
            steps,
        }
    }

    fn group_id(&self, number: usize) -> Vec<usize> {
        coordinates(number, std::iter::zip(self.global, self.local).map(|(all, one)| all / one))
    }

    /// A work-item's global id: `5`, or `(1, 2)`.
    fn item_id(&self, group: usize, item: usize) -> String {
        let (group, item) = (self.group_id(group), coordinates(item, self.local.iter().copied()));
        let id = (0..item.len()).map(|side| group[side] * self.local[side] + item[side]);
        tuple(&id.collect::<Vec<_>>())
    }

    fn item_name(&self, group: usize, item: Option<usize>) -> String {
        item.map_or("the group's copy".into(), |n| format!("work-item {}", self.item_id(group, n)))
    }
}

impl Group {
    /// Later groups that only repeat a large first one start folded.
    fn deserves_room(&self) -> bool {
        self.steps.iter().any(Step::is_faulty)
            || matches!(self.steps.as_slice(), [step] if step.is_flat())
    }

    fn omission(&self) -> Option<String> {
        match (self.steps.len(), self.left_out) {
            (0, 0) => Some("it touches no buffer and no local memory".to_owned()),
            (_, 0) => None,
            (_, more) => Some(format!("{} left out", words::count(more, "more step"))),
        }
    }

    fn lines(&self, scene: &Scene) -> Vec<String> {
        let steps = self.steps.iter().flat_map(|step| {
            let lines = step.lines(scene).into_iter().map(|line| format!("    {line}"));
            step.title(scene).map(|title| format!("  {title}")).into_iter().chain(lines)
        });
        let omission = self.omission().map(|line| format!("  {line}"));
        std::iter::once(self.title.clone()).chain(steps).chain(omission).collect()
    }

    fn markup(&self, scene: &Scene) -> Markup {
        let style = |step: &Step| match step.number {
            0 => "margin:4px 10px 4px 0",
            _ => "margin:4px 10px 4px 0;padding-left:8px;border-left:5px double #888888",
        };
        html! {
            div style="display:flex;flex-wrap:wrap" {
                @for step in &self.steps {
                    div style=(style(step)) {
                        @if let Some(title) = step.title(scene) { (picture::remark(&title)) }
                        (drawing::draw(scene, step))
                        @if let Some(omission) = step.omission() { (picture::remark(&omission)) }
                    }
                }
            }
            @if let Some(omission) = self.omission() { (picture::remark(&omission)) }
        }
    }
}

/// The first `most` things, in their order, except that urgent ones take up to half of the places.
fn choose<T: Copy>(all: &[T], most: usize, is_urgent: impl Fn(&T) -> bool) -> Vec<T> {
    let urgent = (0..all.len()).filter(|&place| is_urgent(&all[place])).take(most / 2);
    let mut places: std::collections::BTreeSet<usize> = urgent.collect();
    for place in 0..all.len() {
        if places.len() < most {
            places.insert(place);
        }
    }
    places.into_iter().map(|place| all[place]).collect()
}

fn coordinates(mut number: usize, sides: impl Iterator<Item = usize>) -> Vec<usize> {
    let next = |side: usize| {
        let coordinate = number % side;
        number /= side;
        coordinate
    };
    sides.map(next).collect()
}

fn tuple(numbers: &[usize]) -> String {
    let texts: Vec<String> = numbers.iter().map(usize::to_string).collect();
    if texts.len() == 1 { texts.concat() } else { format!("({})", texts.join(", ")) }
}
