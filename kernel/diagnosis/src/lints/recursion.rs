//! Functions that call themselves, directly or through others.

use crate::Subject;
use clbook_report::{Code, Diagnostic};
use clbook_source::Call;
use std::collections::HashMap;

pub fn check(subject: &Subject) -> Vec<Diagnostic> {
    let functions = &subject.model.functions;
    let mut by_name: HashMap<&str, Option<usize>> = HashMap::new();
    for (index, function) in functions.iter().enumerate() {
        // Overloads share a name, and which of them a call means is not worked out.
        by_name.entry(&function.name).and_modify(|known| *known = None).or_insert(Some(index));
    }
    let mut edges = vec![Vec::new(); functions.len()];
    for call in &subject.model.calls {
        if let (Some(caller), Some(&Some(callee))) =
            (call.function, by_name.get(call.name.as_str()))
            && subject.model.callee(call).is_some()
        {
            edges[caller].push((call, callee));
        }
    }
    let mut search = Search {
        edges: &edges,
        visited: vec![false; functions.len()],
        path: Vec::new(),
        cycles: Vec::new(),
    };
    (0..functions.len()).for_each(|function| search.visit(function));
    search.cycles.iter().map(|cycle| explain(subject, cycle)).collect()
}

struct Search<'a> {
    edges: &'a [Vec<(&'a Call, usize)>],
    visited: Vec<bool>,
    path: Vec<&'a Call>,
    cycles: Vec<Vec<&'a Call>>,
}

impl Search<'_> {
    fn visit(&mut self, function: usize) {
        if std::mem::replace(&mut self.visited[function], true) {
            return;
        }
        for &(call, callee) in &self.edges[function] {
            self.path.push(call);
            match self.path.iter().position(|step| step.function == Some(callee)) {
                Some(_)
                    if self
                        .cycles
                        .iter()
                        .flatten()
                        .any(|known| known.function == Some(function)) => {}
                Some(start) => self.cycles.push(self.path[start..].to_vec()),
                None => self.visit(callee),
            }
            self.path.pop();
        }
    }
}

fn explain(subject: &Subject, cycle: &[&Call]) -> Diagnostic {
    let name = &cycle[cycle.len() - 1].name;
    let chain: Vec<String> = cycle.iter().map(|call| format!("`{}`", call.name)).collect();
    let callees = if cycle.len() == 1 { "itself".to_owned() } else { chain.join(", which calls ") };
    let diagnostic = Diagnostic::error(Code::Recursion, format!("`{name}` calls {callees}, and OpenCL C has no recursion"))
        .at(subject.span(&cycle[0].at))
        .because("a GPU has no call stack to return along; compilers do not check this, and some hang or crash on it")
        .help(format!("write `{name}` as a loop; to walk a tree, keep the work still to do in a small array"));
    cycle[1..].iter().fold(diagnostic, |diagnostic, call| {
        diagnostic.also(subject.span(&call.at), "and on from here")
    })
}
