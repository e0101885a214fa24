//! A buffer from the values or the file that a directive names.

use crate::buffers::Buffers;
use crate::heavy;
use crate::running::Running;
use clbook_language::{Buffer, Contents, Type, Value, Values};
use clbook_load::Shape;
use clbook_report::{Code, Diagnostic, Result, Span};
use std::sync::Arc;

/// What a directive says of a buffer before its `=`.
pub struct Declaration<'a> {
    pub name: &'a str,
    pub element: Type,
    pub shape: Shape,
    pub at: Span,
}

impl Declaration<'_> {
    /// Without contents, the buffer holds zeros.
    pub fn make(
        self,
        contents: Option<Contents>,
        buffers: &Buffers,
        running: &mut Running,
    ) -> Result<Buffer> {
        let (room, place) = (buffers.room_for(self.name), self.at.clone());
        let room = move |size| room.check(size).map_err(|error| error.at(place.clone()));
        let (bytes, columns) = match contents {
            Some(Contents::File(path, at)) => {
                let (file, element, shape) = (path.clone(), self.element.clone(), self.shape);
                let load = move || clbook_load::load(&file, &element, shape, &room);
                let loaded = heavy::run(running, load).map_err(|error| error.or_at(at))?;
                if !loaded.remarks.is_empty() {
                    running.say(format!("Loaded {path}: {}.", loaded.remarks.join("; ")));
                }
                (loaded.bytes, loaded.columns)
            }
            Some(Contents::Values(values)) => self.written(Some(values), room, running)?,
            None => self.written(None, room, running)?,
        };
        Ok(Buffer {
            name: self.name.to_owned(),
            element: self.element,
            columns,
            bytes: Arc::new(bytes),
            from_rust: false,
        })
    }

    fn written(
        &self,
        values: Option<Values>,
        room: impl Fn(usize) -> Result<()> + Send + 'static,
        running: &Running,
    ) -> Result<(Vec<u8>, Option<usize>)> {
        let open = |message: &str| {
            Diagnostic::error(Code::DirectiveSyntax, message)
                .at(self.at.clone())
                .help("write the number between the brackets")
        };
        let (rows, columns) = match self.shape {
            Shape::Line(rows) => (rows, None),
            Shape::Grid(_, None) => return Err(open("only a file can tell the number of columns")),
            Shape::Grid(rows, columns) => (rows, columns),
        };
        let rows = match (rows, &values) {
            (Some(rows), _) => rows,
            (None, Some(Values::List(Value::List(items, _)))) => items.len(),
            (None, _) => return Err(open("only a list or a file can tell the length of a buffer")),
        };
        let element = self.element.clone();
        let row =
            columns.map_or(element.clone(), |columns| Type::Array(element.clone().into(), columns));
        let whole = Type::Array(row.into(), rows);
        let size = whole.size();
        let bytes = match values {
            // The thread's stack takes memory too, so the room is asked for from within it.
            Some(values) => heavy::pass(size, running, move || {
                room(size).and_then(|()| values.to_bytes(&whole, &element))
            })?,
            None => room(size).map(|()| vec![0; size])?,
        };
        Ok((bytes, columns))
    }
}
