//! The things that appear under a cell.

use std::collections::BTreeMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Stdout,
    Stderr,
}

impl Stream {
    pub fn name(self) -> &'static str {
        match self {
            Stream::Stdout => "stdout",
            Stream::Stderr => "stderr",
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Output {
    Text(Stream, String),
    Display(Bundle),
    /// The value of the cell's last expression.
    Value(Bundle),
    /// Progress that is worth no record: each one replaces the last, and `None` removes it.
    Status(Option<String>),
}

/// One output in several media types, always with a plain text form.
#[derive(Clone, Debug, PartialEq)]
pub struct Bundle(BTreeMap<String, String>);

impl Bundle {
    pub fn text(plain: impl Into<String>) -> Self {
        Bundle(BTreeMap::from([("text/plain".to_owned(), plain.into())]))
    }

    pub fn with(mut self, media_type: &str, content: impl Into<String>) -> Self {
        self.0.insert(media_type.to_owned(), content.into());
        self
    }

    pub fn get(&self, media_type: &str) -> Option<&str> {
        self.0.get(media_type).map(String::as_str)
    }

    pub fn plain(&self) -> &str {
        &self.0["text/plain"]
    }

    /// The bundle as a JSON object, in which JSON media types hold JSON and not a string.
    pub fn to_json(&self) -> serde_json::Value {
        let entry = |(media_type, content): (&String, &String)| {
            let parsed = media_type.ends_with("json").then(|| serde_json::from_str(content).ok());
            (media_type.clone(), parsed.flatten().unwrap_or_else(|| content.as_str().into()))
        };
        serde_json::Value::Object(self.0.iter().map(entry).collect())
    }
}
