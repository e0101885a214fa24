//! `script.rs` runs a loop, so these functions are left with a `%for` or `%end` that lacks the other.

use super::{Directive, Run};
use crate::operands::RANGE;
use clbook_report::{Code, Diagnostic};

pub const FOR: Directive = Directive {
    name: "for",
    help: "Repeats the directives up to its `%end`.

`A..B` counts from A, and leaves B out. `{8, 16}` lists the values. NAME is a number in each round. Loops nest, and \
lie within one cell.

```
%for t in 0..100
%launch step(now, next) global=now
%swap now next
%show now as animation
%end
```

A mistake is told once, with its round. After an interrupt or a crash, the buffers are as they were after one whole \
round of the outermost loop, which the message names.",
    options: &[],
    action: &Run(RANGE, |_, _, _, _| {
        Err(Diagnostic::error(Code::DirectiveSyntax, "this `%for` has no `%end`")
            .help("add a line `%end` after the directives to repeat, in this cell"))
    }),
};

pub const END: Directive = Directive {
    name: "end",
    help: "Closes a `%for`.",
    options: &[],
    action: &Run((), |_, (), _, _| {
        Err(Diagnostic::error(Code::DirectiveSyntax, "this `%end` closes no `%for`")
            .help("remove it; a loop's `%for` and `%end` stand in the same cell"))
    }),
};
