//! Names that are safe in both host languages, whatever the learner chose.

use std::collections::HashSet;

/// The keywords of C and Rust, and the lower-case macros of C's compilers and headers.
const RESERVED: &str = "abstract alignas alignof as asm async auto await become bool box break case \
    char const constexpr continue crate default do double dyn else enum errno extern false final \
    float fn for gen goto i386 if impl in inline int let linux long loop macro match mod move mut \
    nullptr override priv pub ref register restrict return self short signed sizeof static stderr \
    stdin stdout struct super switch trait true try type typedef typeof union unix unsafe unsigned \
    unsized use virtual void volatile where while yield";

/// One scope's names, each given out once.
#[derive(Default)]
pub struct Names(HashSet<String>);

impl Names {
    /// A name in snake case that is no keyword.
    pub fn snake(&mut self, wish: &str) -> String {
        let name = snake(wish);
        let reserved = RESERVED.split_whitespace().any(|word| word == name);
        self.unique(if reserved { name + "_" } else { name })
    }

    /// A stem for names such as `a_host`, whose ending keeps them apart from all others.
    pub fn stem(&mut self, wish: &str) -> String {
        self.unique(snake(wish))
    }

    /// `HostBody` for `struct body`.
    pub fn record(&mut self, wish: &str) -> String {
        let tag = wish.trim_start_matches("struct ").trim_start_matches("union ");
        let capital = |word: &str| word[..1].to_uppercase() + &word[1..];
        self.unique(format!("Host{}", snake(tag).split('_').map(capital).collect::<String>()))
    }

    fn unique(&mut self, name: String) -> String {
        let numbered = (2..).map(|number| format!("{name}{number}"));
        let mut candidates = std::iter::once(name.clone()).chain(numbered);
        candidates.find(|name| self.0.insert(name.clone())).expect("the numbers never end")
    }
}

/// ASCII words in lower case, joined by single underscores, with a letter first.
pub fn snake(name: &str) -> String {
    let (mut spaced, mut previous) = (String::new(), ' ');
    for c in name.chars() {
        if c.is_ascii_uppercase() && previous.is_ascii_lowercase() {
            spaced.push(' ');
        }
        spaced.push(if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { ' ' });
        previous = c;
    }
    let joined = spaced.split_whitespace().collect::<Vec<_>>().join("_");
    if joined.starts_with(|c: char| c.is_ascii_lowercase()) { joined } else { format!("v{joined}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_legal_and_distinct() {
        let mut names = Names::default();
        let given = ["type", "A", "a", "a2", "rowCount", "_", "__1", "数", "Int"];
        let safe = ["type_", "a", "a2", "a22", "row_count", "v", "v1", "v2", "int_"];
        assert_eq!(given.map(|wish| names.snake(wish)), safe);
        assert_eq!(names.record("struct rigid_body"), "HostRigidBody");
        assert_eq!(names.record("RigidBody"), "HostRigidBody2");
    }
}
