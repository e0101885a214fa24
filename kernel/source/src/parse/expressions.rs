//! The types of expressions, and the uses and calls in them.

use super::{Meaning, Reader, builtins, children};
use crate::{Access, CType, Call, Expression, Space, Use};
use clbook_language::{Number, Scalar};
use tree_sitter::Node;

/// Something that can be assigned to, with the use of a variable that it would be.
#[derive(Default)]
struct Target {
    ty: CType,
    used: Option<Use>,
}

impl Reader {
    pub(super) fn expression(&mut self, node: Node) -> Expression {
        let float = || match self.words(node) {
            [number] => Number::parse(&number.text),
            [sign, number] if &*sign.text == "-" => Number::parse(&number.text).map(|n| -n),
            _ => None,
        };
        let constant = self.integer(node).map(Number::Int).or_else(float);
        let named = (node.kind() == "identifier").then(|| self.name(node));
        Expression {
            at: self.place(node),
            constant,
            literal: self.literal(node),
            variable: named.and_then(|target| target.used).map(|used| used.variable),
            ty: self.value(node),
        }
    }

    fn operand(&mut self, node: Node, field: &str) -> CType {
        node.child_by_field_name(field).map_or(CType::Unknown, |operand| self.value(operand))
    }

    /// Reads an expression for its value.
    pub(super) fn value(&mut self, node: Node) -> CType {
        Some(self.declared_value(node)).filter(CType::is_known).unwrap_or_default()
    }

    fn declared_value(&mut self, node: Node) -> CType {
        let operator = node.child_by_field_name("operator").map_or("", |operator| operator.kind());
        self.deeper(|reader| match node.kind() {
            "pointer_expression" if operator == "&" => {
                let target = reader.target_in(node, "argument");
                CType::Pointer(reader.record_use(target, Access::Address).into(), Space::Private)
            }
            "identifier" | "subscript_expression" | "field_expression" | "pointer_expression" => {
                let target = reader.target(node);
                let decays = matches!(target.ty, CType::Array(..));
                reader.record_use(target, if decays { Access::Address } else { Access::Read })
            }
            "assignment_expression" => reader.assignment(node, operator),
            "update_expression" => {
                let target = reader.target_in(node, "argument");
                reader.record_use(target, Access::Update)
            }
            "call_expression" => reader.call(node),
            "binary_expression" => {
                let (left, right) = (reader.operand(node, "left"), reader.operand(node, "right"));
                binary(operator, &left, &right)
            }
            "unary_expression" => binary(operator, &reader.operand(node, "argument"), &CType::INT),
            "conditional_expression" => {
                reader.operand(node, "condition");
                match (reader.operand(node, "consequence"), reader.operand(node, "alternative")) {
                    (yes, no) if yes.target().is_some() && no.target().is_some() => yes,
                    (yes, no) => yes.combined(&no),
                }
            }
            "cast_expression" | "compound_literal_expression" => {
                reader.operand(node, "value");
                let mut ty = node
                    .child_by_field_name("type")
                    .map_or(CType::Unknown, |ty| reader.type_descriptor(ty));
                // The grammar takes `(float4)(a, b).w` for a cast of `(a, b).w`.
                let value = node.child_by_field_name("value");
                let chain = Vec::from_iter(std::iter::successors(value, |outer| {
                    let selects =
                        ["field_expression", "subscript_expression"].contains(&outer.kind());
                    outer.child_by_field_name("argument").filter(|_| selects)
                }));
                if let (CType::Vector(..), [selections @ .., root]) = (&ty, chain.as_slice())
                    && root.kind() == "parenthesized_expression"
                {
                    for selection in selections.iter().rev() {
                        match selection.child_by_field_name("field") {
                            Some(lanes) => drop(reader.select(&mut ty, lanes)),
                            None => ty = CType::Unknown,
                        }
                    }
                }
                ty
            }
            "sizeof_expression" | "alignof_expression" => CType::Size { signed: false },
            "number_literal" => number(&reader.word(node)),
            "char_literal" | "true" | "false" => CType::INT,
            "string_literal" | "concatenated_string" => {
                CType::Pointer(CType::Scalar(Scalar::Char).into(), Space::Constant)
            }
            kind => {
                let last = children(node).into_iter().map(|child| reader.value(child)).last();
                last.filter(|_| matches!(kind, "parenthesized_expression" | "comma_expression"))
                    .unwrap_or_default()
            }
        })
    }

    fn assignment(&mut self, node: Node, operator: &str) -> CType {
        let target = self.target_in(node, "left");
        self.operand(node, "right");
        self.record_use(target, if operator == "=" { Access::Write } else { Access::Update })
    }

    fn record_use(&mut self, target: Target, access: Access) -> CType {
        self.model.uses.extend(target.used.map(|used| Use { access, ..used }));
        target.ty
    }

    fn target_in(&mut self, node: Node, field: &str) -> Target {
        node.child_by_field_name(field).map_or(Target::default(), |inner| self.target(inner))
    }

    fn target(&mut self, node: Node) -> Target {
        let operator = node.child_by_field_name("operator").map_or("", |operator| operator.kind());
        self.deeper(|reader| {
            let mut target = match (node.kind(), node.named_child(0)) {
                ("identifier", _) => return reader.name(node),
                ("parenthesized_expression", Some(inner)) => return reader.target(inner),
                ("subscript_expression" | "field_expression", _) => {
                    reader.target_in(node, "argument")
                }
                ("pointer_expression", _) if operator == "*" => reader.target_in(node, "argument"),
                _ => return Target { ty: reader.value(node), used: None },
            };
            if operator != "." {
                target.ty = match &target.ty {
                    CType::Vector(lane, _) => CType::Scalar(*lane),
                    ty => ty.target().cloned().unwrap_or_default(),
                };
            }
            let index =
                node.child_by_field_name("index").inspect(|index| drop(reader.value(*index)));
            let member = node
                .child_by_field_name("field")
                .and_then(|field| reader.select(&mut target.ty, field));
            if let Some(used) = &mut target.used {
                used.indices.extend(index.map(|index| reader.place(index)));
                used.members.extend(member);
                (used.at, used.is_part) = (reader.place(node), true);
            }
            target
        })
    }

    fn name(&self, node: Node) -> Target {
        match self.meaning(&self.word(node)) {
            Some(&Meaning::Variable(variable, _)) => Target {
                ty: self.model.variables[variable].ty.clone(),
                used: Some(Use {
                    variable,
                    at: self.place(node),
                    access: Access::Read,
                    indices: Vec::new(),
                    members: Vec::new(),
                    is_part: false,
                    function: self.function,
                    depth: self.conditions.len(),
                }),
            },
            Some(Meaning::Constant(_)) => Target { ty: CType::INT, used: None },
            _ => Target::default(),
        }
    }

    /// Narrows `ty` to a member or to some lanes, and tells which member it was.
    fn select(&self, ty: &mut CType, field: Node) -> Option<(usize, usize)> {
        let name = self.word(field);
        match std::mem::take(ty) {
            CType::Record(record) => {
                let member = self.model.records[record]
                    .members
                    .iter()
                    .position(|member| member.name == name)?;
                *ty = self.model.member((record, member)).ty.clone();
                return Some((record, member));
            }
            CType::Vector(lane, width) => {
                let lanes = match name.as_str() {
                    "lo" | "hi" | "even" | "odd" => width.div_ceil(2),
                    _ => name.trim_start_matches(['s', 'S']).len(),
                };
                *ty = if lanes == 1 { CType::Scalar(lane) } else { CType::Vector(lane, lanes) };
            }
            _ => {}
        }
        None
    }

    fn call(&mut self, node: Node) -> CType {
        let callee =
            node.child_by_field_name("function").filter(|callee| callee.kind() == "identifier");
        let name = callee.map_or(String::new(), |callee| self.word(callee));
        let declared = match self.meaning(&name) {
            Some(Meaning::Function(result)) => Some(result.clone()),
            _ => None,
        };
        let mut arguments = Vec::new();
        for (index, argument) in
            node.child_by_field_name("arguments").map(children).into_iter().flatten().enumerate()
        {
            let known_uses = self.model.uses.len();
            arguments.push(self.expression(argument));
            if index == 0 && builtins::updates_its_target(&name) {
                let variables = &self.model.variables;
                let is_target = |used: &&mut Use| {
                    used.access == Access::Address
                        || (!used.is_part && variables[used.variable].ty.target().is_some())
                };
                self.model.uses[known_uses..]
                    .iter_mut()
                    .filter(is_target)
                    .for_each(|used| used.access = Access::Update);
            }
        }
        let own = self.model.function(&name);
        let declared = declared.filter(|_| own.is_none_or(|own| self.model.takes(own, &arguments)));
        let result = declared.or_else(|| builtins::result(&name, &arguments)).unwrap_or_default();
        let (at, function, condition) =
            (self.place(node), self.function, self.conditions.last().cloned());
        self.model.calls.push(Call { name, at, arguments, function, condition });
        result
    }
}

fn binary(operator: &str, left: &CType, right: &CType) -> CType {
    match operator {
        "<<" | ">>" => left.combined(&CType::INT),
        "==" | "!=" | "<" | ">" | "<=" | ">=" | "&&" | "||" | "!" => {
            let may_be_vector = |ty: &CType| matches!(ty, CType::Vector(..) | CType::Unknown);
            if may_be_vector(left) || may_be_vector(right) { CType::Unknown } else { CType::INT }
        }
        _ => left.combined(right),
    }
}

fn number(text: &str) -> CType {
    let lower = text.to_ascii_lowercase();
    let hexadecimal = lower.starts_with("0x");
    let name = match Number::parse(text) {
        Some(Number::Int(n)) => {
            let most = if hexadecimal || lower.contains('u') {
                u32::MAX.into()
            } else {
                i128::from(i32::MAX)
            };
            let sign = if lower.contains('u') { "u" } else { "" };
            format!("{sign}{}", if lower.contains('l') || n > most { "long" } else { "int" })
        }
        Some(Number::Float(_)) => if lower.ends_with('f') { "float" } else { "double" }.to_owned(),
        None => return CType::Unknown,
    };
    CType::builtin(&name).unwrap_or_default()
}
