//! A buffer from the values, the copy or the file that a directive names.

use crate::buffers::Buffers;
use crate::heavy;
use crate::running::Running;
use clbook_language::{Buffer, Contents, Shape, Type, Value, Values, View};
use clbook_report::{Code, Diagnostic, Result, Span, words};

/// What a directive says of a buffer before its `=`.
pub struct Declaration<'a> {
    pub name: &'a str,
    pub element: Type,
    pub shape: Shape,
    pub at: Span,
}

impl Declaration<'_> {
    /// Without contents, the buffer holds zeros. Also gives what in a file was passed over or converted.
    pub fn make(
        self,
        contents: Option<Contents>,
        buffers: &Buffers,
        running: &Running,
    ) -> Result<(Buffer, Vec<String>)> {
        let (room, place, element) =
            (buffers.room_for(self.name), self.at.clone(), self.element.clone());
        let room = move |size| room.check(size).map_err(|error| error.at(place.clone()));
        // A thread's stack takes memory too, so the room is asked for from within it.
        let (sides, bytes, remarks) = match contents {
            Some(Contents::File(file)) => {
                let (at, shape) = (file.at.clone(), self.shape.clone());
                let load = move || clbook_load::load(&file, &element, &shape, &room);
                let loaded = heavy::run(running, load).map_err(|error| error.or_at(at))?;
                (loaded.sides, loaded.bytes.into(), loaded.remarks)
            }
            Some(Contents::Copy(view, at)) => {
                let sides = self.sides_of_copy(&view).map_err(|error| error.at(at.clone()))?;
                let size = element.in_array(&sides).size();
                let copy = move || match room(size).map(|()| view.ty == element)? {
                    true => Ok(view.gathered().bytes),
                    false => view.converted(&element).map(Into::into).map_err(|error| error.at(at)),
                };
                (sides, heavy::pass(size, running, copy)?, Vec::new())
            }
            Some(Contents::Values(values)) => {
                let sides = self.sides(Some(&values))?;
                let whole = element.in_array(&sides);
                let (size, fill) = (whole.size(), move || {
                    room(whole.size()).and_then(|()| values.to_bytes(&whole, &element))
                });
                (sides, heavy::pass(size, running, fill)?.into(), Vec::new())
            }
            None => {
                let sides = self.sides(None)?;
                let size = element.in_array(&sides).size();
                (sides, room(size).map(|()| vec![0; size])?.into(), Vec::new())
            }
        };
        Ok((
            Buffer {
                name: self.name.to_owned(),
                element: self.element,
                sides,
                bytes,
                from_rust: false,
            },
            remarks,
        ))
    }

    fn sides(&self, values: Option<&Values>) -> Result<Vec<usize>> {
        let mut shape = self.shape.clone();
        if let (Some(first @ None), Some(Values::List(Value::List(items, _)))) =
            (shape.0.first_mut(), values)
        {
            *first = Some(items.len());
        }
        shape.stated().ok_or_else(|| {
            let (message, help) = match shape.0[..] {
                [] => (
                    "a buffer needs a length",
                    format!("write `{}[8]`; `%let` names a single number", self.name),
                ),
                [None, ..] => (
                    "only a list, a copy or a file can tell the length of a buffer",
                    "write the number between the brackets".to_owned(),
                ),
                _ => (
                    "only a copy or a file can tell the number of columns",
                    "write the number between the brackets".to_owned(),
                ),
            };
            Diagnostic::error(Code::DirectiveSyntax, message).at(self.at.clone()).help(help)
        })
    }

    fn sides_of_copy(&self, view: &View) -> Result<Vec<usize>> {
        let (theirs, element, name) = (view.sides(), &self.element, self.name);
        let bad = |message: String| Diagnostic::error(Code::BadValue, message);
        if view.ty.leaf_count() != element.leaf_count() {
            let (given, wanted) =
                (words::count(view.ty.leaf_count(), "number"), element.leaf_count());
            return Err(bad(format!(
                "an element of `{}` has {given}, and a `{element}` has {wanted}",
                view.name()
            ))
            .help(format!(
                "make the buffer of `{}`, or write a formula of its elements",
                view.ty
            )));
        }
        self.shape.fit(&theirs).ok_or_else(|| {
            let theirs = Shape::exactly(&theirs);
            bad(format!(
                "`{name}{}` cannot hold a copy of `{}`, which is `{theirs}`",
                self.shape,
                view.name()
            ))
            .help(format!("write `{name}{theirs}`, or copy a slice that fits"))
        })
    }
}
