//! A cell's statements, as evcxr's own parser sees them.

use ra_ap_syntax::ast::{self, HasName};
use ra_ap_syntax::{AstNode, Edition, SourceFile, SyntaxKind, SyntaxNode};

const OPENING: &str = "fn cell() {";

pub fn statements(code: &str) -> Vec<SyntaxNode> {
    let is_command = |line: &&str| {
        line.trim().is_empty() || line.trim().starts_with([':', '!']) || line.starts_with("//")
    };
    let commands: usize = code.split_inclusive('\n').take_while(is_command).map(str::len).sum();
    let text = format!("{OPENING}{}{}\n}}", " ".repeat(commands), &code[commands..]);
    let file = SourceFile::parse(&text, Edition::Edition2024).syntax_node();
    let body = file.descendants().find(|node| node.kind() == SyntaxKind::STMT_LIST);
    body.iter().flat_map(SyntaxNode::children).collect()
}

/// evcxr overlooks a variable that `let [a, b] = …` or `let &a = …` makes anew, and would keep the
/// old value. It does see the `let a = a;` that this adds.
pub fn with_plain_bindings(code: &str, exists: impl Fn(&str) -> bool) -> String {
    let mut code = code.to_owned();
    for statement in statements(&code).into_iter().rev().filter_map(ast::LetStmt::cast) {
        let (Some(pattern), Some(end)) = (statement.pat(), statement.semicolon_token()) else {
            continue;
        };
        for binding in pattern.syntax().descendants().filter_map(ast::IdentPat::cast) {
            let name = binding.name().map(|name| name.to_string()).unwrap_or_default();
            if exists(&name) && is_overlooked(&binding) {
                let mutable = if binding.mut_token().is_some() { "mut " } else { "" };
                let at = usize::from(end.text_range().end()) - OPENING.len();
                code.insert_str(at, &format!(" let {mutable}{name} = {name};"));
            }
        }
    }
    code
}

fn is_overlooked(binding: &ast::IdentPat) -> bool {
    use SyntaxKind::{LET_STMT, RECORD_PAT, TUPLE_PAT, TUPLE_STRUCT_PAT};
    let around = binding.syntax().ancestors().skip(1).map(|node| node.kind());
    around.take_while(|kind| *kind != LET_STMT).any(|kind| {
        ast::Pat::can_cast(kind) && !matches!(kind, RECORD_PAT | TUPLE_PAT | TUPLE_STRUCT_PAT)
    })
}
