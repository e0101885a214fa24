//! What the notebook's types are made of, to tell which variables a new definition outdates.
//!
//! evcxr compares `TypeId`s, which stay the same when a member's type changes, or a type within it.

use crate::syntax;
use ra_ap_syntax::ast::{self, HasName};
use ra_ap_syntax::{AstNode, SyntaxKind, SyntaxNode, SyntaxToken};
use std::collections::{HashMap, HashSet};

/// By the item that evcxr keeps them under. An `impl` goes with the named item before it.
#[derive(Default)]
pub struct Definitions(HashMap<String, Vec<Definition>>);

#[derive(PartialEq)]
struct Definition {
    name: Name,
    /// Its words, without those that cannot change a value's layout.
    shape: Vec<String>,
    mentions: Vec<Name>,
    is_type: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct Name {
    text: String,
    /// It is defined inside a module or an `impl`, or is mentioned after a `::`.
    is_inner: bool,
}

impl Name {
    /// Whether this mention can mean that definition. A `use` can bring an inner name out.
    fn may_mean(&self, defined: &Name) -> bool {
        self.text == defined.text && (defined.is_inner || !self.is_inner)
    }
}

impl Definitions {
    pub fn of(code: &str) -> Definitions {
        let (mut all, mut owner) = (HashMap::<_, Vec<_>>::new(), String::new());
        for item in syntax::statements(code).iter().filter(|it| ast::Item::can_cast(it.kind())) {
            if item.kind() == SyntaxKind::USE {
                all.extend(imports(item, false).map(|it| (it.name.text.clone(), vec![it])));
                continue;
            }
            if let Some(name) = name_of(item) {
                all.remove(&name);
                owner = name;
            }
            collect(item, false, all.entry(owner.clone()).or_default());
        }
        Definitions(all)
    }

    pub fn add(&mut self, mut newer: Definitions) {
        let unowned = newer.0.remove("").unwrap_or_default();
        self.0.entry(String::new()).or_default().extend(unowned);
        self.0.extend(newer.0);
    }

    pub fn retain(&mut self, is_defined: impl Fn(&str) -> bool) {
        self.0.retain(|owner, _| owner.is_empty() || is_defined(owner));
    }

    /// Whether a value of the type `ty` means something else once `newer` is added.
    pub fn is_outdated(&self, ty: &str, newer: &Definitions) -> bool {
        let (mut replaced, mut shadowing) = (Vec::new(), Vec::new());
        for (owner, new) in newer.0.iter().filter(|(owner, _)| !owner.is_empty()) {
            match self.0.get(owner) {
                Some(old) => replaced.extend(old.iter().filter(|old| !new.contains(old))),
                None => shadowing.extend(new.iter().filter(|it| it.is_type && !it.name.is_inner)),
            }
        }
        if replaced.is_empty() && shadowing.is_empty() {
            return false;
        }
        self.reached_from(ty).iter().any(|name| {
            // A `dyn Any` can hold a value of any type.
            (name.text == "Any" && replaced.iter().any(|old| old.is_type))
                || replaced.iter().chain(&shadowing).any(|it| name.may_mean(&it.name))
        })
    }

    fn reached_from(&self, ty: &str) -> HashSet<Name> {
        let alias = syntax::statements(&format!("type Alias = {ty};"));
        let mut waiting: Vec<Name> = alias.iter().flat_map(|it| mentions(&words(it))).collect();
        let mut reached = HashSet::new();
        while let Some(name) = waiting.pop() {
            if reached.insert(name.clone()) {
                let meant = self.0.values().flatten().filter(|it| name.may_mean(&it.name));
                waiting.extend(meant.flat_map(|it| it.mentions.iter().cloned()));
            }
        }
        reached
    }
}

fn name_of(item: &SyntaxNode) -> Option<String> {
    item.children().find_map(ast::Name::cast).map(|name| name.to_string())
}

fn collect(item: &SyntaxNode, is_inner: bool, found: &mut Vec<Definition>) {
    use SyntaxKind::{CONST_KW, ENUM, FN, IMPL, MODULE, STRUCT, TRAIT, TYPE_ALIAS, UNION, USE};
    match item.kind() {
        USE => found.extend(imports(item, is_inner)),
        MODULE | IMPL => {
            let inner = item.children().flat_map(|list| list.children());
            inner
                .filter(|node| ast::Item::can_cast(node.kind()))
                .for_each(|node| collect(&node, true, found));
        }
        FN if !item.children_with_tokens().any(|word| word.kind() == CONST_KW) => {}
        kind => found.extend(name_of(item).map(|text| {
            let words = words(item);
            Definition {
                name: Name { text, is_inner },
                shape: words.iter().map(|word| word.text().to_owned()).collect(),
                mentions: mentions(&words),
                is_type: matches!(kind, STRUCT | ENUM | UNION | TRAIT | TYPE_ALIAS),
            }
        })),
    }
}

/// One definition for each name that a `use` brings in.
fn imports(item: &SyntaxNode, is_inner: bool) -> impl Iterator<Item = Definition> {
    let trees = item.descendants().filter_map(ast::UseTree::cast);
    trees.filter(|it| it.use_tree_list().is_none() && it.star_token().is_none()).filter_map(
        move |leaf| {
            let trees = leaf.syntax().ancestors().filter_map(ast::UseTree::cast);
            let mut paths: Vec<_> = trees.filter_map(|tree| tree.path()).collect();
            paths.reverse();
            let segments = paths.iter().flat_map(|path| path.segments());
            let shape: Vec<String> = segments.map(|segment| segment.to_string()).collect();
            let renamed = leaf.rename().and_then(|it| it.name()).map(|name| name.to_string());
            let name = Name { text: renamed.or(shape.last().cloned())?, is_inner };
            let path = shape.iter().filter(|segment| !is_root(segment)).enumerate();
            let mentions = path.map(|(at, text)| Name { text: text.clone(), is_inner: at > 0 });
            Some(Definition { name, mentions: mentions.collect(), shape, is_type: false })
        },
    )
}

/// Leaves out comments, commas, `pub`, attributes such as `derive`, and a trait's default methods' bodies.
fn words(item: &SyntaxNode) -> Vec<SyntaxToken> {
    let is_idle = |node: SyntaxNode| match node.kind() {
        SyntaxKind::VISIBILITY => true,
        SyntaxKind::ATTR => !["repr", "cfg"].iter().any(|it| node.to_string().contains(it)),
        SyntaxKind::BLOCK_EXPR => item.kind() == SyntaxKind::TRAIT,
        _ => false,
    };
    let tokens = item.descendants_with_tokens().filter_map(|element| element.into_token());
    tokens
        .filter(|token| !token.kind().is_trivia() && token.kind() != SyntaxKind::COMMA)
        .filter(|token| !token.parent_ancestors().take_while(|node| node != item).any(is_idle))
        .collect()
}

fn mentions(words: &[SyntaxToken]) -> Vec<Name> {
    let is_mention = |word: &SyntaxToken| {
        word.kind() == SyntaxKind::IDENT
            && word.parent().is_some_and(|parent| parent.kind() != SyntaxKind::NAME)
    };
    let name = |(at, word): (usize, &SyntaxToken)| Name {
        text: word.text().to_owned(),
        is_inner: matches!(&words[..at], [.., outer, colons]
            if colons.text() == "::" && !is_root(outer.text())),
    };
    words.iter().enumerate().filter(|(_, word)| is_mention(word)).map(name).collect()
}

fn is_root(segment: &str) -> bool {
    ["crate", "super", "self"].contains(&segment)
}
