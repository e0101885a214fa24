//! The cells run so far, for `history_request`.

use crate::requests;
use serde_json::{Value, json};
use std::collections::HashSet;

/// History is not kept across restarts, so there is one session.
const SESSION: i64 = 1;

#[derive(Default)]
pub struct History(Vec<Entry>);

struct Entry {
    count: usize,
    code: String,
    value: Option<String>,
}

impl History {
    pub fn record(&mut self, count: usize, code: String, value: Option<String>) {
        self.0.push(Entry { count, code, value });
    }

    pub fn answer(&self, request: &requests::History) -> Vec<Value> {
        let mut found: Vec<&Entry> = self.0.iter().rev().collect();
        match request.hist_access_type.as_deref() {
            Some("range") => {
                let ours = matches!(request.session, None | Some(0 | SESSION));
                let counts = request.start.unwrap_or(0)..request.stop.unwrap_or(usize::MAX);
                found.retain(|entry| ours && counts.contains(&entry.count));
            }
            Some("search") => {
                let pattern = wildmatch::WildMatch::new(request.pattern.as_deref().unwrap_or("*"));
                let mut seen = HashSet::new();
                found.retain(|e| {
                    pattern.matches(&e.code) && (seen.insert(&e.code) || !request.unique)
                });
            }
            _ => {}
        }
        found.truncate(request.n.unwrap_or(usize::MAX));
        let row = |entry: &&Entry| match request.output {
            true => json!([SESSION, entry.count, [entry.code, entry.value]]),
            false => json!([SESSION, entry.count, entry.code]),
        };
        found.iter().rev().map(row).collect()
    }
}
