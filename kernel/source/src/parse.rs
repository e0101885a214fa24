//! From preprocessed words to a [`Model`], by way of tree-sitter's C grammar.
//!
//! That grammar knows no OpenCL. So it is shown plain C: qualifiers and attributes are left out,
//! and OpenCL's type names appear as `int`. Each node leads back to the real words.

mod builtins;
mod declarations;
mod expressions;

use crate::preprocess::{Preprocessed, preprocess};
use crate::{CType, Model, Place, Space, Unit, Word, constant};
use clbook_language::lexer::{self, Kind};
use clbook_language::limits;
use clbook_report::Result;
use std::collections::HashMap;
use std::ops::Range;
use tree_sitter::Node;

/// Chains such as `a + b + …` and `else if` nest without brackets. Deeper parts go unread.
const DEEPEST: usize = 2000;
const IGNORED: [&str; 10] = [
    "kernel",
    "read_only",
    "write_only",
    "read_write",
    "restrict",
    "restrict__",
    "inline",
    "inline__",
    "generic",
    "volatile",
];

impl Model {
    /// Fails only where a limit is exceeded. A program with syntax errors gets a partial model.
    pub fn new(unit: &Unit) -> Result<Model> {
        let Preprocessed { words, includes, decided } = preprocess(unit.text(), &unit.defines)
            .map_err(|(error, at)| error.at(unit.span(&at)))?;
        Ok(Model { includes, decided, ..parse(unit, words)? })
    }
}

fn parse(unit: &Unit, words: Vec<Word>) -> Result<Model> {
    let (mut text, mut starts, mut shown) = (String::new(), Vec::new(), Vec::new());
    let (mut depth, mut attribute_depth) = (0, None);
    for (index, word) in words.iter().enumerate() {
        depth += lexer::nesting(&word.text);
        if depth > limits::NESTING as isize {
            return Err(limits::too_deep().at(unit.span(&word.at)));
        }
        if matches!(&*word.text, "__attribute__" | "__attribute" | "_Pragma") {
            attribute_depth = Some(depth);
        } else if let Some(outer) = attribute_depth {
            attribute_depth = attribute_depth.filter(|_| depth > outer);
        } else if Space::named(&word.text).is_none()
            && !IGNORED.contains(&word.text.trim_start_matches("__"))
        {
            let renamed = CType::builtin(&word.text).is_some()
                && !matches!(&*word.text, "void" | "short" | "long");
            starts.push(text.len());
            shown.push(index);
            text.push_str(if renamed { "int" } else { &word.text });
            text.push(' ');
        }
    }
    let mut parser = tree_sitter::Parser::new();
    parser.set_language(&tree_sitter_c::LANGUAGE.into()).expect("the grammar matches its library");
    let mut reader = Reader { starts, shown, scopes: vec![HashMap::new()], ..Reader::default() };
    reader.model.words = words;
    if let Some(tree) = parser.parse(&text, None) {
        reader.statement(tree.root_node());
    }
    Ok(reader.model)
}

#[derive(Clone)]
enum Meaning {
    Variable(usize, Option<i128>),
    Constant(Option<i128>),
    /// A typedef may name an address space too.
    Type(CType, Space),
    /// With the type that it returns.
    Function(CType),
}

#[derive(Default)]
struct Reader {
    model: Model,
    /// For each word that the grammar saw, its offset in that text and its index among all words.
    starts: Vec<usize>,
    shown: Vec<usize>,
    scopes: Vec<HashMap<String, Meaning>>,
    function: Option<usize>,
    /// Of the branches and loops around the node being read.
    conditions: Vec<Place>,
    recursion: usize,
}

fn children(node: Node) -> Vec<Node> {
    node.named_children(&mut node.walk()).collect()
}

impl Reader {
    /// A node's words, with any qualifiers left out just before it.
    fn word_range(&self, node: Node) -> Range<usize> {
        let first = self.starts.partition_point(|&start| start < node.start_byte());
        let beyond = self.starts.partition_point(|&start| start < node.end_byte());
        let after =
            |shown: usize| shown.checked_sub(1).map_or(0, |previous| self.shown[previous] + 1);
        after(first)..after(beyond)
    }

    fn words(&self, node: Node) -> &[Word] {
        &self.model.words[self.word_range(node)]
    }

    /// The last word of a node, which for a name or a literal is its only one.
    fn word(&self, node: Node) -> String {
        self.words(node).last().map_or(String::new(), |word| word.text.to_string())
    }

    fn place(&self, node: Node) -> Place {
        let first = self.shown.get(self.starts.partition_point(|&start| start < node.start_byte()));
        let first = first.map_or(0..0, |&index| self.model.words[index].at.clone());
        let last = self.words(node).last().map_or(first.clone(), |word| word.at.clone());
        first.start.min(last.start)..first.end.max(last.end)
    }

    fn meaning(&self, name: &str) -> Option<&Meaning> {
        self.scopes.iter().rev().find_map(|scope| scope.get(name))
    }

    fn declare(&mut self, name: String, meaning: Meaning) {
        if let (Meaning::Type(ty, _), 1) = (&meaning, self.scopes.len()) {
            self.model.types.insert(name.clone(), ty.clone());
        }
        self.scopes.last_mut().expect("file scope never ends").insert(name, meaning);
    }

    fn integer(&self, node: Node) -> Option<i128> {
        constant::evaluate(self.words(node), &|name| match self.meaning(name)? {
            Meaning::Constant(value) | Meaning::Variable(_, value) => *value,
            _ => None,
        })
    }

    fn literal(&self, node: Node) -> Option<String> {
        let inner = |word: &Word| Some(word.text.strip_prefix('"')?.strip_suffix('"')?.to_owned());
        let words = self.words(node).iter().filter(|word| !matches!(&*word.text, "(" | ")"));
        self.words(node)
            .iter()
            .any(|word| word.kind == Kind::String)
            .then(|| words.map(inner).collect())?
    }

    fn deeper<T: Default>(&mut self, read: impl FnOnce(&mut Self) -> T) -> T {
        self.recursion += 1;
        let result = if self.recursion < DEEPEST { read(self) } else { T::default() };
        self.recursion -= 1;
        result
    }

    fn statement(&mut self, node: Node) {
        self.deeper(|reader| match node.kind() {
            "function_definition" => reader.function_definition(node),
            "declaration" | "type_definition" => reader.declaration(node),
            "struct_specifier" | "union_specifier" | "enum_specifier" => {
                drop(reader.specifier(node))
            }
            "compound_statement" | "if_statement" | "for_statement" | "while_statement"
            | "do_statement" | "switch_statement" => reader.block(node),
            "return_statement" => reader.return_statement(node),
            kind if kind.ends_with("_expression") => drop(reader.value(node)),
            _ => children(node).into_iter().for_each(|child| reader.statement(child)),
        });
    }

    /// What follows a condition runs on some paths only.
    fn block(&mut self, node: Node) {
        let (condition, depth) = (node.child_by_field_name("condition"), self.conditions.len());
        self.scopes.push(HashMap::new());
        for child in children(node) {
            self.statement(child);
            if Some(child) == condition {
                self.conditions.push(self.place(child));
                self.model.conditions.push(self.place(child));
            }
        }
        self.conditions.truncate(depth);
        self.scopes.pop();
    }

    fn return_statement(&mut self, node: Node) {
        if let Some(value) = node.named_child(0) {
            self.value(value);
        }
    }
}
