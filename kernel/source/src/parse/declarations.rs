//! Types, variables and functions.

use super::{Meaning, Reader, children};
use crate::{CType, Expression, Function, Initializer, Member, Place, Record, Space, Variable};
use clbook_language::Scalar;
use clbook_language::limits::NESTING;
use std::collections::HashMap;
use tree_sitter::Node;

/// The part of a declaration that its declarators share.
#[derive(Clone)]
struct Base {
    ty: CType,
    space: Space,
    is_const: bool,
    is_kernel: bool,
}

struct Declared<'t> {
    name: String,
    at: Place,
    declarator: Place,
    ty: CType,
    space: Space,
    /// Present if it is a function, and then `ty` is what it returns.
    parameters: Option<Node<'t>>,
}

fn declarators(node: Node) -> Vec<Node> {
    node.children_by_field_name("declarator", &mut node.walk()).collect()
}

impl Reader {
    fn base(&mut self, node: Node) -> Base {
        let specifier = node.child_by_field_name("type");
        let ty = specifier.map_or(CType::Unknown, |specifier| self.specifier(specifier));
        // The qualifiers stand before the first star, and not inside a struct's braces.
        let all = self.word_range(node);
        let first = declarators(node).first().map(|first| self.word_range(*first));
        let body = specifier
            .and_then(|s| s.child_by_field_name("body"))
            .map_or(0..0, |b| self.word_range(b));
        let qualifiers: Vec<&str> = (all.start..first.map_or(all.end, |first| first.end))
            .filter(|index| !body.contains(index))
            .map(|index| &*self.model.words[index].text)
            .scan(0, |brackets, text| {
                *brackets += clbook_language::lexer::nesting(text);
                Some((*brackets, text))
            })
            .filter_map(|(brackets, text)| (brackets == 0).then_some(text))
            .take_while(|text| !matches!(*text, "*" | "="))
            .collect();
        let of_typedef = match specifier.and_then(|name| self.meaning(&self.word(name))) {
            Some(Meaning::Type(_, space)) => *space,
            _ => Space::Private,
        };
        Base {
            ty,
            space: qualifiers.iter().find_map(|word| Space::named(word)).unwrap_or(of_typedef),
            is_const: qualifiers
                .iter()
                .any(|word| word.trim_start_matches("__").starts_with("const")),
            is_kernel: qualifiers.iter().any(|word| word.trim_start_matches("__") == "kernel"),
        }
    }

    /// The type in a cast or a `sizeof`.
    pub(super) fn type_descriptor(&mut self, node: Node) -> CType {
        let base = self.base(node);
        declarators(node).first().map_or(base.ty.clone(), |first| self.declarator(*first, &base).ty)
    }

    pub(super) fn specifier(&mut self, node: Node) -> CType {
        self.deeper(|reader| match node.kind() {
            "struct_specifier" | "union_specifier" => reader.record(node),
            "enum_specifier" => reader.enumeration(node),
            "sized_type_specifier" => {
                let has = |name: &str| reader.words(node).iter().any(|word| &*word.text == name);
                let base =
                    ["char", "short", "long"].into_iter().find(|name| has(name)).unwrap_or("int");
                CType::builtin(&format!("{}{base}", if has("unsigned") { "u" } else { "" }))
                    .unwrap_or_default()
            }
            _ => reader.named_type(&reader.word(node)).unwrap_or_else(|| {
                let start = reader.place(node).start;
                let own = reader.words(node).iter().filter(|word| word.at.start >= start);
                CType::Foreign(own.map(|word| &*word.text).collect::<String>().into())
            }),
        })
    }

    pub(super) fn named_type(&self, name: &str) -> Option<CType> {
        match self.meaning(name) {
            Some(Meaning::Type(ty, _)) => Some(ty.clone()),
            _ => CType::builtin(name),
        }
    }

    fn record(&mut self, node: Node) -> CType {
        let is_union = node.kind() == "union_specifier";
        let keyword = if is_union { "union" } else { "struct" };
        let tag =
            node.child_by_field_name("name").map(|name| format!("{keyword} {}", self.word(name)));
        let body = node.child_by_field_name("body");
        let index = match tag.as_deref().and_then(|tag| self.named_type(tag)) {
            Some(CType::Record(index))
                if body.is_none() || self.model.records[index].members.is_empty() =>
            {
                index
            }
            _ => {
                let name = tag.clone().unwrap_or(keyword.to_owned());
                self.model.records.push(Record { name, is_union, ..Record::default() });
                self.model.records.len() - 1
            }
        };
        if let Some(tag) = tag {
            self.declare(tag, Meaning::Type(CType::Record(index), Space::Private));
        }
        let Some(body) = body else { return CType::Record(index) };
        let members: Vec<Member> =
            children(body).into_iter().flat_map(|field| self.members(field)).collect();
        let sizes = members.iter().map(|member| self.model.least_size(&member.ty));
        let least_size = sizes.fold(0, if is_union { usize::max } else { usize::saturating_add });
        let record = &mut self.model.records[index];
        (record.members, record.least_size) = (members, least_size);
        CType::Record(index)
    }

    fn members(&mut self, field: Node) -> Vec<Member> {
        let base = self.base(field);
        match (declarators(field), &base.ty) {
            // The members of a struct or union with no name count as the outer one's.
            (none, CType::Record(inner))
                if none.is_empty() && !self.model.records[*inner].name.contains(' ') =>
            {
                std::mem::take(&mut self.model.records[*inner].members)
            }
            (all, _) => {
                let declared = all.into_iter().map(|node| self.declarator(node, &base));
                declared.map(|d| Member { name: d.name, ty: d.ty, at: d.at }).collect()
            }
        }
    }

    fn enumeration(&mut self, node: Node) -> CType {
        let mut next = Some(0);
        for enumerator in node.child_by_field_name("body").map(children).unwrap_or_default() {
            let value =
                enumerator.child_by_field_name("value").map_or(next, |value| self.integer(value));
            let name = enumerator.child_by_field_name("name").map(|name| self.word(name));
            self.declare(name.unwrap_or_default(), Meaning::Constant(value));
            next = value.and_then(|value| value.checked_add(1));
        }
        if let Some(tag) = node.child_by_field_name("name") {
            self.declare(
                format!("enum {}", self.word(tag)),
                Meaning::Type(CType::INT, Space::Private),
            );
        }
        CType::Scalar(Scalar::Int)
    }

    fn declarator<'t>(&self, outermost: Node<'t>, base: &Base) -> Declared<'t> {
        let (at, Base { ty, space, .. }) = (self.place(outermost), base.clone());
        let mut declared = Declared {
            name: String::new(),
            at: at.clone(),
            declarator: at,
            ty,
            space,
            parameters: None,
        };
        let mut next = Some(outermost);
        for _ in 0..NESTING {
            let Some(node) = next else { break };
            next = node.child_by_field_name("declarator");
            match node.kind().trim_start_matches("abstract_") {
                "pointer_declarator" => {
                    declared.ty =
                        CType::Pointer(declared.ty.into(), std::mem::take(&mut declared.space));
                }
                "array_declarator" => {
                    let length =
                        node.child_by_field_name("size").and_then(|size| self.integer(size));
                    declared.ty =
                        CType::Array(declared.ty.into(), length.and_then(|n| n.try_into().ok()));
                }
                "function_declarator" => {
                    declared.parameters = node.child_by_field_name("parameters")
                }
                "parenthesized_declarator" => next = node.named_child(0),
                "init_declarator" => {
                    declared.declarator =
                        next.map_or(declared.declarator, |inner| self.place(inner))
                }
                _ => (declared.name, declared.at) = (self.word(node), self.place(node)),
            }
        }
        // Typedefs can pile up levels without end.
        if std::iter::successors(Some(&declared.ty), |ty| ty.target()).nth(NESTING).is_some() {
            declared.ty = CType::Unknown;
        }
        declared
    }

    pub(super) fn declaration(&mut self, node: Node) {
        let base = self.base(node);
        for declarator in declarators(node) {
            let declared = self.declarator(declarator, &base);
            if node.kind() == "type_definition" {
                if let CType::Record(record) = declared.ty {
                    let name = &mut self.model.records[record].name;
                    if name.starts_with("struct") || name.starts_with("union") {
                        name.clone_from(&declared.name);
                    }
                }
                self.declare(declared.name, Meaning::Type(declared.ty, declared.space));
            } else if declared.parameters.is_some() {
                self.declare_function(declared.name, declared.ty);
            } else {
                let value = declarator.child_by_field_name("value");
                let constant =
                    value.filter(|_| base.is_const).and_then(|value| self.integer(value));
                let variable = self.variable(declared, false, constant);
                self.model.variables[variable].initializer =
                    value.map(|value| self.initializer(value));
            }
        }
    }

    /// Which overload a call means is not worked out.
    fn declare_function(&mut self, name: String, result: CType) {
        let differs = matches!(self.meaning(&name), Some(Meaning::Function(it)) if *it != result);
        self.declare(name, Meaning::Function(if differs { CType::Unknown } else { result }));
    }

    fn variable(
        &mut self,
        declared: Declared,
        is_parameter: bool,
        constant: Option<i128>,
    ) -> usize {
        let Declared { name, at, declarator, ty, space, .. } = declared;
        let (ty, space) = match ty {
            CType::Array(element, _) if is_parameter => {
                (CType::Pointer(element, space), Space::Private)
            }
            ty => (ty, space),
        };
        let (index, function, depth) =
            (self.model.variables.len(), self.function, self.conditions.len());
        self.declare(name.clone(), Meaning::Variable(index, constant));
        let initializer = None;
        self.model.variables.push(Variable {
            name,
            at,
            declarator,
            ty,
            space,
            function,
            is_parameter,
            initializer,
            depth,
        });
        index
    }

    fn initializer(&mut self, node: Node) -> Initializer {
        let (mut values, mut plain) = (Vec::<Expression>::new(), node.kind() == "initializer_list");
        let mut unread = vec![node];
        while let Some(item) = unread.pop() {
            match item.kind() {
                "initializer_list" => unread.extend(children(item).into_iter().rev()),
                "initializer_pair" => {
                    plain = false;
                    unread.extend(item.child_by_field_name("value"));
                }
                _ => values.push(self.expression(item)),
            }
        }
        Initializer { at: self.place(node), values: plain.then_some(values) }
    }

    pub(super) fn function_definition(&mut self, node: Node) {
        let base = self.base(node);
        let Some(declared) = declarators(node).first().map(|first| self.declarator(*first, &base))
        else {
            return;
        };
        let (name, index) = (declared.name, self.model.functions.len());
        self.declare_function(name.clone(), declared.ty);
        self.model.function_names.entry(name.clone()).or_insert(index);
        let (calls, variables) = (self.model.calls.len(), self.model.variables.len());
        let function = Function {
            name: name.clone(),
            at: declared.at,
            is_kernel: base.is_kernel,
            parameters: Vec::new(),
            calls: 0..0,
            variables: 0..0,
        };
        self.model.functions.push(function);
        let outer = self.function.replace(index);
        self.scopes.push(HashMap::new());
        for parameter in declared.parameters.map(children).unwrap_or_default() {
            let base = self.base(parameter);
            let Some(declared) = declarators(parameter).first().map(|d| self.declarator(*d, &base))
            else {
                continue;
            };
            let variable = self.variable(declared, true, None);
            self.model.functions[index].parameters.push(variable);
        }
        if let Some(body) = node.child_by_field_name("body") {
            self.statement(body);
        }
        self.scopes.pop();
        self.function = outer;
        self.model.functions[index].calls = calls..self.model.calls.len();
        self.model.functions[index].variables = variables..self.model.variables.len();
    }
}
