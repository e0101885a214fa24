//! The facts about a program that diagnoses rest on.

use crate::{CType, Place, Space, Word};
use clbook_language::{Number, Type};
use std::collections::{BTreeMap, HashMap, HashSet};
use std::hash::Hash;
use std::ops::Range;

#[derive(Debug, Default)]
pub struct Model {
    /// The program after preprocessing.
    pub words: Vec<Word>,
    /// The names, with their quotation marks, of the headers that the driver is to find.
    pub includes: Vec<Place>,
    /// The `#if`s that turn on the driver's own macros, and whether each held.
    pub(crate) decided: Vec<(Place, bool)>,
    pub records: Vec<Record>,
    /// Typedef names and tags (`struct Body`) at file scope.
    pub types: BTreeMap<String, CType>,
    pub functions: Vec<Function>,
    /// The first function of each name.
    pub(crate) function_names: HashMap<String, usize>,
    pub variables: Vec<Variable>,
    /// In the order of evaluation: a right side comes before what it is assigned to.
    pub uses: Vec<Use>,
    pub calls: Vec<Call>,
    /// Of every branch and loop.
    pub conditions: Vec<Place>,
}

#[derive(Debug, Default)]
pub struct Record {
    pub name: String,
    pub is_union: bool,
    pub members: Vec<Member>,
    pub(crate) least_size: usize,
}

#[derive(Debug)]
pub struct Member {
    pub name: String,
    pub ty: CType,
    pub at: Place,
}

/// A function with a body.
#[derive(Debug)]
pub struct Function {
    pub name: String,
    pub at: Place,
    pub is_kernel: bool,
    /// Indices into [`Model::variables`].
    pub parameters: Vec<usize>,
    /// Its stretches of [`Model::calls`] and [`Model::variables`].
    pub(crate) calls: Range<usize>,
    pub(crate) variables: Range<usize>,
}

#[derive(Debug)]
pub struct Variable {
    pub name: String,
    pub at: Place,
    /// The name with its stars and brackets.
    pub declarator: Place,
    pub ty: CType,
    pub space: Space,
    pub function: Option<usize>,
    pub is_parameter: bool,
    pub initializer: Option<Initializer>,
    /// How many branches and loops enclose the declaration.
    pub depth: usize,
}

#[derive(Debug)]
pub struct Initializer {
    pub at: Place,
    /// For a braced list without designators, the values in it at any depth.
    pub values: Option<Vec<Expression>>,
}

#[derive(Clone, Debug, Default)]
pub struct Expression {
    pub at: Place,
    pub ty: CType,
    /// Its value, if that is plain to see.
    pub constant: Option<Number>,
    /// The text between the quotation marks, if it is a string literal.
    pub literal: Option<String>,
    /// The variable, if it is only that variable's name.
    pub variable: Option<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    /// `+=`, `++`, an atomic and the like.
    Update,
    /// Its address is taken or passed on.
    Address,
}

/// A variable with the subscripts and members that follow it: `b[i].speed`.
#[derive(Clone, Debug)]
pub struct Use {
    pub variable: usize,
    pub at: Place,
    pub access: Access,
    pub indices: Vec<Place>,
    /// Each as a record's index and a member's index.
    pub members: Vec<(usize, usize)>,
    /// False if it is the whole variable.
    pub is_part: bool,
    pub function: Option<usize>,
    pub depth: usize,
}

#[derive(Debug)]
pub struct Call {
    pub name: String,
    pub at: Place,
    pub arguments: Vec<Expression>,
    pub function: Option<usize>,
    /// The condition of the nearest `if` or loop around the call.
    pub condition: Option<Place>,
}

/// `start` and all that `next` leads to from there, each once, the nearest first.
pub fn closure<T: Clone + Eq + Hash, I: IntoIterator<Item = T>>(
    start: impl IntoIterator<Item = T>,
    mut next: impl FnMut(&T) -> I,
) -> Vec<T> {
    let mut seen = HashSet::new();
    let mut found = Vec::from_iter(start.into_iter().filter(|it| seen.insert(it.clone())));
    let mut done = 0;
    while let Some(more) = found.get(done).cloned().map(|it| next(&it)) {
        found.extend(more.into_iter().filter(|it| seen.insert(it.clone())));
        done += 1;
    }
    found
}

impl Model {
    pub fn function(&self, name: &str) -> Option<usize> {
        self.function_names.get(name).copied()
    }

    /// The function in whose body a place lies.
    pub fn function_at(&self, at: &Place) -> Option<&Function> {
        self.functions.iter().rfind(|function| function.at.start <= at.start)
    }

    /// The program's function that a call means. One that shares a built-in's name may leave the
    /// call to the built-in, as a kernel `dot` does with `dot(u, v)`.
    pub fn callee(&self, call: &Call) -> Option<usize> {
        self.function(&call.name).filter(|&function| self.takes(function, &call.arguments))
    }

    /// False only if the arguments plainly do not suit the function.
    pub(crate) fn takes(&self, function: usize, arguments: &[Expression]) -> bool {
        let parameters = &self.functions[function].parameters;
        let suits = |(&parameter, argument): (&usize, &Expression)| match (
            &self.variables[parameter].ty,
            &argument.ty,
        ) {
            (wanted, given) if !wanted.is_known() || !given.is_known() => true,
            (CType::Pointer(..), given) => given.target().is_some() || argument.constant.is_some(),
            (wanted @ CType::Record(_), given)
            | (wanted, given @ (CType::Record(_) | CType::Vector(..))) => wanted == given,
            _ => true,
        };
        parameters.len() == arguments.len() && parameters.iter().zip(arguments).all(suits)
    }

    /// A function and all that it calls, directly or not.
    pub fn reachable(&self, from: usize) -> Vec<usize> {
        closure([from], |&caller| self.calls_in(caller).filter_map(|call| self.callee(call)))
    }

    pub fn calls_in(&self, function: usize) -> impl Iterator<Item = &Call> {
        self.calls[self.functions[function].calls.clone()].iter()
    }

    pub fn variables_in(&self, function: usize) -> impl Iterator<Item = &Variable> {
        self.variables[self.functions[function].variables.clone()].iter()
    }

    pub fn uses_of(&self, variable: usize) -> impl Iterator<Item = &Use> {
        self.uses.iter().filter(move |used| used.variable == variable)
    }

    /// The members of a type at any depth, each as a record's index and a member's index.
    pub fn members_within(&self, ty: &CType) -> Vec<(usize, usize)> {
        let (mut found, mut types) = (Vec::new(), vec![ty]);
        while let Some(ty) = types.pop() {
            if let CType::Record(record) = *ty.flattened().0
                && !found.contains(&(record, 0))
            {
                let members = &self.records[record].members;
                found.extend((0..members.len()).map(|member| (record, member)));
                types.extend(members.iter().map(|member| &member.ty));
            }
        }
        found
    }

    pub fn member(&self, (record, member): (usize, usize)) -> &Member {
        &self.records[record].members[member]
    }

    /// A type's size without padding, which only the device knows. Unknown parts count as nothing.
    pub fn least_size(&self, ty: &CType) -> usize {
        let (base, count) = ty.flattened();
        let one = match base {
            CType::Record(record) => self.records[*record].least_size,
            CType::Vector(scalar, n) => Type::Vector(*scalar, *n).size(),
            CType::Pointer(..) => size_of::<u32>(),
            _ => base.scalar().map_or(0, |scalar| scalar.size()),
        };
        one.saturating_mul(count.unwrap_or(0))
    }

    pub fn spell(&self, ty: &CType) -> String {
        match ty {
            CType::Void => "void".to_owned(),
            CType::Bool => "bool".to_owned(),
            CType::Scalar(scalar) => scalar.name().to_owned(),
            CType::Size { signed } => if *signed { "ptrdiff_t" } else { "size_t" }.to_owned(),
            CType::Vector(scalar, n) => Type::Vector(*scalar, *n).to_string(),
            CType::Pointer(target, Space::Private) => format!("{} *", self.spell(target)),
            CType::Pointer(target, space) => format!("{} {} *", space.name(), self.spell(target)),
            CType::Array(..) => {
                let levels = std::iter::successors(Some(ty), |ty| ty.target());
                let lengths = levels.map_while(|level| match level {
                    CType::Array(_, n) => {
                        Some(format!("[{}]", n.map_or(String::new(), |n| n.to_string())))
                    }
                    _ => None,
                });
                format!("{}{}", self.spell(ty.flattened().0), lengths.collect::<String>())
            }
            CType::Record(record) => self.records[*record].name.clone(),
            CType::Opaque(name) => (*name).to_owned(),
            CType::Foreign(name) => name.to_string(),
            CType::Unknown => "TYPE".to_owned(),
        }
    }
}
