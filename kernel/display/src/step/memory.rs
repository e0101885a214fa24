//! Local memory at a barrier, and what has changed in it.

use clbook_report::words;
use clbook_simulator::steps::{Array, Value};
use std::collections::HashMap;

/// In characters, of one element.
pub const LONGEST: usize = 80;

pub struct Memory {
    /// `part`, or `part[64] to part[127]` for a stretch of it.
    pub name: String,
    pub elements: Vec<Element>,
}

pub struct Element {
    /// `[1][2]`, or nothing for a single variable.
    pub index: String,
    pub value: Value,
    pub has_changed: bool,
}

impl Element {
    pub fn text(&self) -> String {
        words::clip(&self.value.text, LONGEST) + if self.has_changed { "*" } else { "" }
    }
}

/// By each array's place among those at a barrier, and each element's in it.
#[derive(Default)]
pub struct Recollection(HashMap<(usize, usize), Value>);

impl Recollection {
    pub fn compare(&mut self, arrays: &[Array]) -> Vec<Memory> {
        arrays.iter().enumerate().map(|(place, array)| self.one(place, array)).collect()
    }

    fn one(&mut self, place: usize, array: &Array) -> Memory {
        let Array { name, lengths, first, values } = array;
        let element = |(at, value): (usize, &Value)| {
            let before = self.0.insert((place, at), value.clone());
            let has_changed = before.map_or(!value.has_unset, |it| it != *value);
            Element { index: array.index(at), value: value.clone(), has_changed }
        };
        let elements = Vec::from_iter((*first..).zip(values).map(element));
        let name = match &elements[..] {
            [first, .., last] if elements.len() < lengths.iter().product() => {
                format!("{name}{} to {name}{}", first.index, last.index)
            }
            _ => name.clone(),
        };
        Memory { name, elements }
    }
}
