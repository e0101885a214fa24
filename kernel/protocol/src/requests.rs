//! The contents of requests. Clients omit fields that jupyter-protocol's types demand, so these
//! have the defaults of the specification.

use jupyter_protocol::CommId;
use serde::Deserialize;
use serde_json::{Map, Value};

fn yes() -> bool {
    true
}

#[derive(Deserialize)]
pub struct Execute {
    pub code: String,
    #[serde(default)]
    pub silent: bool,
    #[serde(default = "yes")]
    pub store_history: bool,
    #[serde(default)]
    pub allow_stdin: bool,
    #[serde(default = "yes")]
    pub stop_on_error: bool,
    pub user_expressions: Option<Map<String, Value>>,
}

/// `complete_request`, `inspect_request` and `is_complete_request`.
#[derive(Deserialize)]
pub struct Code {
    pub code: String,
    cursor_pos: Option<usize>,
}

impl Code {
    /// Jupyter counts code points; the rest of clbook counts bytes.
    pub fn cursor(&self) -> usize {
        let at = self.cursor_pos.and_then(|n| self.code.char_indices().nth(n));
        at.map_or(self.code.len(), |(offset, _)| offset)
    }

    pub fn code_points(&self, offset: usize) -> usize {
        self.code.char_indices().take_while(|(at, _)| *at < offset).count()
    }
}

#[derive(Deserialize)]
pub struct CommOpen {
    pub comm_id: CommId,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct History {
    pub hist_access_type: Option<String>,
    pub output: bool,
    pub session: Option<i64>,
    pub start: Option<usize>,
    pub stop: Option<usize>,
    pub n: Option<usize>,
    pub pattern: Option<String>,
    pub unique: bool,
}
