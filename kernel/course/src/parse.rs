//! Assembles a lesson from its prose and blocks.

use crate::fence::Fence;
use crate::markdown::{self, Block, Fault, Piece};
use crate::{Cell, Ending, Exercise, Lesson, Part, Problem, exercise_in, reading};
use clbook_report::Source;
use std::iter::Peekable;
use std::path::Path;
use std::vec::IntoIter;

type Pieces = Peekable<IntoIter<Piece>>;

impl Lesson {
    pub fn parse(path: &Path, text: &str) -> Result<Lesson, Problem> {
        Lesson::of(path, markdown::pieces(&Source::new("", text)))
    }

    pub(crate) fn of(path: &Path, pieces: Result<Vec<Piece>, Fault>) -> Result<Lesson, Problem> {
        let path = path.to_owned();
        match pieces.and_then(parts) {
            Ok(parts) => Ok(Lesson { path, parts }),
            Err((line, message)) => Err(Problem { path, line: Some(line), message }),
        }
    }
}

fn parts(pieces: Vec<Piece>) -> Result<Vec<Part>, Fault> {
    let mut pieces = pieces.into_iter().peekable();
    let mut parts = Vec::new();
    while let Some(piece) = pieces.next() {
        parts.push(match piece {
            Piece::Prose(text) => Part::Prose(text),
            Piece::Block(block) => part(block, &mut pieces)?,
        });
    }
    Ok(parts)
}

fn part(Block { line, fence, body }: Block, rest: &mut Pieces) -> Result<Part, Fault> {
    let place = match fence {
        Fence::Cell { ending, exercise: name } => {
            let cell = cell(line, body, ending, rest)?;
            return match name {
                Some(name) => exercise(name, cell, rest).map(Part::Exercise),
                None => Ok(Part::Cell(cell)),
            };
        }
        Fence::Prints | Fence::Shows => "straight after a cell or a solution",
        Fence::Hint => "straight after an exercise, before its solution",
        Fence::Solution => "straight after an exercise's hints, once",
        Fence::Wrong(_) => "straight after an exercise's solution",
    };
    Err((line, format!("this block belongs {place}")))
}

/// Takes the next piece if it is a block of one of these kinds.
fn take(pieces: &mut Pieces, kinds: &[Fence]) -> Option<Block> {
    let wanted = |piece: &Piece| matches!(piece, Piece::Block(b) if kinds.contains(&b.fence));
    match pieces.next_if(wanted)? {
        Piece::Block(block) => Some(block),
        Piece::Prose(_) => None,
    }
}

fn cell(line: usize, code: String, ending: Ending, rest: &mut Pieces) -> Result<Cell, Fault> {
    let mut cell = Cell { line, code, ending, prints: None, shows: Vec::new() };
    while let Some(block) = take(rest, &[Fence::Prints, Fence::Shows]) {
        let lines = block.body.lines().map(|line| line.trim_end().to_owned());
        if block.fence == Fence::Prints {
            cell.prints.get_or_insert_default().extend(lines);
        } else if block.body.trim().is_empty() {
            return Err((block.line, "this `shows` block is empty".to_owned()));
        } else {
            cell.shows.extend(lines.filter(|line| !line.is_empty()));
        }
    }
    Ok(cell)
}

fn exercise(name: String, unsolved: Cell, rest: &mut Pieces) -> Result<Exercise, Fault> {
    let needs = |line, what: &str| (line, format!("exercise `{name}` needs {what}"));
    if !matches!(unsolved.ending, Ending::Fails(_)) {
        return Err(needs(unsolved.line, "`fails=CODE`: it must fail until it is solved"));
    }
    let hints: Vec<String> =
        std::iter::from_fn(|| take(rest, &[Fence::Hint])).map(|block| block.body).collect();
    if hints.is_empty() || hints.iter().any(|hint| hint.trim().is_empty()) {
        return Err(needs(unsolved.line, "a `hint` block straight after it, and none empty"));
    }
    let Some(block) = take(rest, &[Fence::Solution]) else {
        return Err(needs(unsolved.line, "a `solution` block straight after its hints"));
    };
    let solution = cell(block.line, block.body, Ending::Clean, rest)?;

    let wrong: Vec<Cell> = std::iter::from_fn(|| wrong(&solution, rest)).collect();

    let marker = format!("// exercise: {name}");
    for cell in [&unsolved, &solution].into_iter().chain(&wrong) {
        if exercise_in(&cell.code) != Some(&name) {
            return Err(needs(cell.line, &format!("the line `{marker}` in this block")));
        }
    }
    if unsolved.checks().next().is_none() {
        return Err(needs(unsolved.line, "to check itself, with `%expect` or `assert` lines"));
    }
    // Otherwise the proof would say nothing about the checks that the learner has to pass.
    if !unsolved.checks().eq(solution.checks()) {
        return Err(needs(solution.line, "the same `%expect` and `assert` lines in its solution"));
    }
    if let Some(cell) = wrong.iter().find(|cell| !cell.checks().eq(solution.checks())) {
        return Err(needs(cell.line, "the same `%expect` and `assert` lines in this wrong answer"));
    }
    Ok(Exercise { name, unsolved, hints, solution, wrong })
}

/// Takes the next piece if it is a wrong answer. One with no checks gets the solution's directives.
fn wrong(solution: &Cell, rest: &mut Pieces) -> Option<Cell> {
    let Some(Piece::Block(Block { line, fence: Fence::Wrong(ending), body })) = rest.peek() else {
        return None;
    };
    let (line, code, ending) = (*line, body.clone(), ending.clone());
    let mut cell = Cell { line, code, ending, prints: None, shows: Vec::new() };
    rest.next();
    if cell.checks().next().is_none()
        && let Some(directives) = reading::from_first_directive(&solution.code)
    {
        cell.code = format!("{}\n{directives}", cell.code);
    }
    Some(cell)
}
