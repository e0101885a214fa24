//! What a work-group did between two barriers.

use super::{Scene, choose};
use clbook_report::words;
use clbook_trace::{Access, Array, Kind, Trace};
use std::collections::{BTreeMap, BTreeSet};

/// Up to this many elements a side is drawn whole, and beyond it only where it is touched.
const WHOLE: [usize; 2] = [32, 8];
/// The most elements drawn on a side. Both have one figure for 1-D arrays and one for 2-D.
const MOST: [usize; 2] = [48, 16];
const MOST_RUNS: usize = 32;

#[derive(Clone, Copy, Default)]
pub struct Mark {
    /// Indexed by [`Kind`].
    pub kinds: [bool; 3],
    pub races: bool,
}

type Marks = BTreeMap<i64, Mark>;

/// The part of an array that is drawn.
pub struct Window {
    pub array: usize,
    pub rows: Vec<i64>,
    pub columns: Vec<i64>,
}

pub struct Step {
    pub group: usize,
    /// How many barriers came before it.
    pub number: usize,
    pub items: Vec<Option<usize>>,
    pub windows: Vec<Window>,
    /// By work-item, then array, then element.
    marks: BTreeMap<Option<usize>, BTreeMap<usize, Marks>>,
    is_cropped: bool,
    is_faulty: bool,
}

/// An element's row and column.
pub fn position(array: &Array, index: i64) -> (i64, i64) {
    array.columns.map_or((0, index), |n| (index.div_euclid(n as i64), index.rem_euclid(n as i64)))
}

impl Step {
    pub fn new(trace: &Trace, accesses: &[&Access]) -> Step {
        let mut marks: BTreeMap<_, BTreeMap<_, Marks>> = BTreeMap::new();
        for access in accesses {
            let of_array = marks.entry(access.item).or_default().entry(access.array).or_default();
            for index in trace.elements(access) {
                let mark = of_array.entry(index).or_default();
                mark.kinds[access.kind as usize] = true;
                mark.races |= access.rival.is_some();
            }
        }
        let faulty: BTreeSet<_> =
            accesses.iter().filter(|access| trace.is_faulty(access)).map(|a| a.item).collect();
        let mut step = Step {
            group: accesses[0].group,
            number: accesses[0].step,
            items: marks.keys().copied().collect(),
            windows: Vec::new(),
            marks,
            is_cropped: false,
            is_faulty: !faulty.is_empty(),
        };
        step.frame(trace);
        // Each work-item gets a copy of every window, so tall ones leave room for few.
        step.items = choose(&step.items, (64 / step.height()).clamp(4, 32), |i| faulty.contains(i));
        step.frame(trace);
        step
    }

    /// Fits the windows to what the chosen work-items touch.
    fn frame(&mut self, trace: &Trace) {
        let mut sides: BTreeMap<usize, [BTreeMap<i64, bool>; 2]> = BTreeMap::new();
        for (&array, marks) in self.items.iter().flat_map(|item| &self.marks[item]) {
            let ([rows, columns], array) = (sides.entry(array).or_default(), &trace.arrays[array]);
            for (&index, mark) in marks {
                let (row, column) = position(array, index);
                *rows.entry(row).or_default() |= mark.races || !array.holds(index);
                *columns.entry(column).or_default() |= mark.races || !array.holds(index);
            }
        }
        self.is_cropped = false;
        let window = |(number, [rows, columns]): (usize, [BTreeMap<i64, bool>; 2])| {
            let array = &trace.arrays[number];
            let (width, form) = array.columns.map_or((array.length, 0), |columns| (columns, 1));
            let mut side = |mut touched: BTreeMap<i64, bool>, length: usize| {
                for index in (0..length as i64).take_while(|_| length <= WHOLE[form]) {
                    touched.entry(index).or_default();
                }
                self.is_cropped |= touched.len() > MOST[form];
                choose(&Vec::from_iter(touched.keys().copied()), MOST[form], |index| touched[index])
            };
            let (rows, columns) = (side(rows, array.length / width), side(columns, width));
            Window { array: number, rows, columns }
        };
        self.windows = sides.into_iter().map(window).collect();
    }

    /// In rows of elements, for each work-item.
    pub fn height(&self) -> usize {
        self.windows.iter().map(|window| window.rows.len()).max().unwrap_or(1)
    }

    pub fn is_flat(&self) -> bool {
        self.height() == 1
    }

    pub fn is_faulty(&self) -> bool {
        self.is_faulty
    }

    pub fn marks(&self, item: Option<usize>, array: usize) -> impl Iterator<Item = (i64, Mark)> {
        self.marks[&item].get(&array).into_iter().flatten().map(|(index, mark)| (*index, *mark))
    }

    /// At most this many are drawn.
    pub fn mark_count(&self) -> usize {
        let of_window = |window: &Window| -> usize {
            let area = window.rows.len() * window.columns.len();
            self.items.iter().map(|item| self.marks(*item, window.array).take(area).count()).sum()
        };
        self.windows.iter().map(of_window).sum()
    }

    pub fn title(&self, scene: &Scene) -> Option<String> {
        let has_barriers =
            scene.trace.groups.iter().any(|&(n, count)| n == self.group && count > 0);
        match self.number {
            0 => has_barriers.then(|| "before barrier 1".to_owned()),
            number => Some(format!("after barrier {number}")),
        }
    }

    fn items_left_out(&self) -> Option<String> {
        let more = self.marks.len() - self.items.len();
        (more > 0).then(|| format!("{} left out", words::count(more, "more work-item")))
    }

    /// What the drawing lacks.
    pub fn omission(&self) -> Option<String> {
        let cropped = self.is_cropped.then(|| "some touched elements left out".to_owned());
        self.items_left_out().into_iter().chain(cropped).reduce(|a, b| format!("{a}; {b}"))
    }

    /// `work-item 0: reads a[0:2], b[0]; writes c[0]`, for each work-item.
    pub fn lines(&self, scene: &Scene) -> Vec<String> {
        let verbs =
            [(Kind::Read, "reads"), (Kind::Write, "writes"), (Kind::Atomic, "atomically updates")];
        let line = |item: &Option<usize>| {
            let clause = |(kind, verb): (Kind, &str)| {
                let of_array = |(array, marks): (&usize, &Marks)| {
                    let marked = marks.iter().filter(|(_, mark)| mark.kinds[kind as usize]);
                    runs(&scene.trace.arrays[*array], &Vec::from_iter(marked.map(|(i, _)| *i)))
                };
                let all: Vec<String> = self.marks[item].iter().flat_map(of_array).collect();
                (!all.is_empty()).then(|| format!("{verb} {}", all.join(", ")))
            };
            let clauses: Vec<String> = verbs.into_iter().filter_map(clause).collect();
            format!("{}: {}", scene.item_name(self.group, *item), clauses.join("; "))
        };
        self.items.iter().map(line).chain(self.items_left_out()).collect()
    }
}

/// Neighbours are joined into slices, written as `%show` takes them.
fn runs(array: &Array, indices: &[i64]) -> Vec<String> {
    let runs =
        indices.chunk_by(|&a, &b| b == a + 1 && position(array, a).0 == position(array, b).0);
    let name = |(place, run): (usize, &[i64])| {
        let first = array.element_name(run[0]);
        match run.len() {
            _ if place == MOST_RUNS => "…".to_owned(),
            1 => first,
            n => {
                format!("{}:{}]", first.trim_end_matches(']'), position(array, run[0]).1 + n as i64)
            }
        }
    };
    runs.take(MOST_RUNS + 1).enumerate().map(name).collect()
}
