//! A cell's stdout, taken apart into text and the markers that evcxr's generated code prints.

const PREFIX: &[u8] = b"EVCXR_";
const END_CONTENT: &[u8] = b"EVCXR_END_CONTENT\n";
/// Something longer that began like a marker is only text.
const LONGEST_LINE: usize = 4096;
const LARGEST_CONTENT: usize = 64 << 20;

pub const PANICKED: &str = "EVCXR_PANIC_NOTIFICATION";
pub const FAILED: &str = "EVCXR_ERROR_OCCURRED";
pub const CHANGED_TYPE: &str = "EVCXR_VARIABLE_CHANGED_TYPE:";

#[derive(Debug, PartialEq)]
pub enum Part {
    Text(Vec<u8>),
    Content {
        media_type: String,
        content: String,
    },
    Question {
        prompt: String,
        password: bool,
    },
    /// A line that evcxr itself must see.
    ForEvcxr(String),
}

#[derive(Default)]
pub struct Scanner {
    held: Vec<u8>,
    /// Inside a content block: its type, and how much of it has been searched for the end.
    block: Option<(String, usize)>,
}

impl Scanner {
    pub fn feed(&mut self, bytes: &[u8]) -> Vec<Part> {
        self.held.extend(bytes);
        std::iter::from_fn(|| self.next()).collect()
    }

    /// What was held back in case it became a marker.
    pub fn finish(&mut self) -> Vec<u8> {
        std::mem::take(self).held
    }

    fn take(&mut self, length: usize) -> Vec<u8> {
        self.held.drain(..length).collect()
    }

    fn next(&mut self) -> Option<Part> {
        if let Some((media_type, searched)) = self.block.take() {
            return self.content(media_type, searched);
        }
        let may_begin_marker =
            |start: &usize| self.held[*start..].iter().zip(PREFIX).all(|(a, b)| a == b);
        let start = (0..self.held.len()).find(may_begin_marker).unwrap_or(self.held.len());
        if start > 0 {
            return Some(Part::Text(self.take(start)));
        }
        let Some(end) = self.held.iter().take(LONGEST_LINE).position(|byte| *byte == b'\n') else {
            return (self.held.len() >= LONGEST_LINE).then(|| Part::Text(self.take(PREFIX.len())));
        };
        let line = String::from_utf8_lossy(&self.held[..end]).into_owned();
        let part = match (line.strip_prefix("EVCXR_BEGIN_CONTENT "), line.split_once(':')) {
            (Some(media_type), _) => {
                self.take(end + 1);
                return self.content(media_type.trim().to_owned(), 0);
            }
            (
                _,
                Some((kind @ ("EVCXR_INPUT_REQUEST" | "EVCXR_INPUT_REQUEST_PASSWORD"), prompt)),
            ) => Part::Question { prompt: prompt.to_owned(), password: kind.ends_with("PASSWORD") },
            _ if line == PANICKED || line == FAILED || line.starts_with(CHANGED_TYPE) => {
                Part::ForEvcxr(line)
            }
            _ => return Some(Part::Text(self.take(PREFIX.len()))),
        };
        self.take(end + 1);
        Some(part)
    }

    fn content(&mut self, media_type: String, searched: usize) -> Option<Part> {
        let find = |marker: &[u8]| {
            self.held[searched..]
                .windows(marker.len())
                .position(|w| w == marker)
                .map(|at| searched + at)
        };
        if let Some(end) = find(END_CONTENT) {
            let content =
                String::from_utf8_lossy(&self.take(end + END_CONTENT.len())[..end]).into_owned();
            return Some(Part::Content {
                media_type,
                content: content.strip_suffix('\n').unwrap_or(&content).to_owned(),
            });
        }
        // A block that a panic cut short, or that never ends, is text after all.
        if find(PANICKED.as_bytes()).is_some() || self.held.len() > LARGEST_CONTENT {
            return self.next();
        }
        self.block = Some((media_type, self.held.len().saturating_sub(PANICKED.len())));
        None
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn markers_are_found_and_text_is_kept(text in "(EVCXR_|EV|x|é|\n){0,12}", chunk in 1..40usize) {
            let stream = format!("{text}EVCXR_BEGIN_CONTENT text/html\n<b>\nEVCXR_END_CONTENT\n{text}{PANICKED}\n{text}");
            let mut scanner = Scanner::default();
            let (mut kept, mut others) = (Vec::new(), Vec::new());
            for part in stream.as_bytes().chunks(chunk).flat_map(|bytes| scanner.feed(bytes)) {
                match part {
                    Part::Text(bytes) => kept.extend(bytes),
                    other => others.push(other),
                }
            }
            kept.extend(scanner.finish());
            prop_assert_eq!(String::from_utf8(kept).unwrap(), text.repeat(3));
            let content = Part::Content { media_type: "text/html".into(), content: "<b>".into() };
            prop_assert_eq!(others, [content, Part::ForEvcxr(PANICKED.into())]);
        }
    }
}
