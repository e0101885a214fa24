//! The host's mistakes with USM, which a CPU device forgives.

use super::Scene;
use clbook_layer_wire::{Access, Actor, Fault, Kind, Slip};
use clbook_report::{Code, Diagnostic, Span, words};

/// `None` for what no line of the cell did, such as the runtime's own bookkeeping.
pub fn slip(scene: &Scene, Slip { fault, access, allocation }: &Slip) -> Option<Diagnostic> {
    let span = span(scene, access)?;
    let name = allocation.as_ref().and_then(|it| scene.name_of(it));
    let memory = name.map_or("memory".to_owned(), |it| format!("`{it}`"));
    let (does, queue) = (
        format!("{} {} {memory}", actor(access.actor, "this"), verb(access)),
        scene.queue(&access.calls),
    );
    let made = allocation.as_ref().and_then(|it| scene.call(&it.made));
    Some(match fault {
        Fault::DeviceMemory => Diagnostic::error(Code::DevicePointer, format!("{does}, which is the device's own memory"))
            .also(made, "allocated here")
            .because("a CPU device shares the host's memory, so this works by luck; with a GPU the program crashes")
            .help(format!(
                "allocate it with `sycl::malloc_shared`, which both can use; or copy, with `{queue}.memcpy({}, bytes).wait();`",
                match (access.kind, name.unwrap_or("on_device")) {
                    (Kind::Read, name) => format!("on_host, {name}"),
                    (_, name) => format!("{name}, on_host"),
                }
            )),
        Fault::Freed => {
            let (message, help) = match access.actor {
                Actor::Free => (format!("{memory} is freed a second time"), "free it only once"),
                _ => (format!("{does} after it has been freed"), "free it last, after every use"),
            };
            let freed = allocation.as_ref().and_then(|it| scene.call(it.freed.as_ref()?));
            Diagnostic::error(Code::OutOfBounds, message).also(freed, "freed here").help(help)
        }
        Fault::Overrun(bytes) => {
            let has = words::count(allocation.as_ref()?.bytes, "byte");
            Diagnostic::error(Code::OutOfBounds, format!("{does} from byte {} up to byte {}, and it has {has}", bytes.start, bytes.end))
                .also(made, "allocated here")
                .help("see that the two sizes agree: `memcpy`, `memset` and a `malloc_…` with no type count bytes; `copy`, `fill` and `malloc_…<T>` count elements")
        }
        Fault::Unordered(earlier) => unordered(scene, does, access, earlier)?,
    }
    .at(span))
}

fn unordered(scene: &Scene, does: String, access: &Access, earlier: &Access) -> Option<Diagnostic> {
    let (there, queue) = (span(scene, earlier)?, scene.queue(&earlier.calls));
    let (line, other) = (there.line(), actor(earlier.actor, "the"));
    let is_loop = access.calls == earlier.calls;
    let which = if is_loop { "of an earlier round".to_owned() } else { format!("on line {line}") };
    let doing = if earlier.kind == Kind::Read { "reading" } else { "writing" };
    let message = format!("{does} while {other} {which} may still be {doing} it");
    let wait = format!("add `.wait()` to the command on line {line}");
    let diagnostic = match access.actor {
        Actor::Free => Diagnostic::warning(Code::MissingWait, message)
            .because("DPC++ waits before it frees, but SYCL does not promise that")
            .help(format!("call `{queue}.wait();` before this")),
        Actor::Host => Diagnostic::error(Code::MissingWait, message)
            .because("submitting a command does not wait for it, so this can see old values, or spoil those in use")
            .help(format!("{wait}, or call `{queue}.wait();` before this")),
        _ => Diagnostic::error(Code::MissingWait, message)
            .because("a queue may run its commands in any order, or at once; accessors order them, and USM pointers do not")
            .help(format!("{wait}; or, if they share a queue, make that in order: `sycl::queue {queue}{{sycl::property::queue::in_order()}};`")),
    };
    Some(diagnostic.also((!is_loop).then_some(there), "nothing waits for this"))
}

fn span(scene: &Scene, access: &Access) -> Option<Span> {
    let element =
        scene.text.element(scene.place(&access.calls)?).filter(|_| access.actor == Actor::Host);
    element.map(|it| scene.text.span(it.whole)).or(scene.call(&access.calls))
}

fn actor(actor: Actor, article: &str) -> String {
    match actor {
        Actor::Host | Actor::Free => "the host".to_owned(),
        Actor::Kernel => format!("{article} kernel"),
        Actor::Copy => format!("{article} copy"),
        Actor::Fill => format!("{article} fill"),
    }
}

fn verb(access: &Access) -> &'static str {
    match (access.actor, access.kind) {
        (Actor::Free, _) => "frees",
        (_, Kind::Read) => "reads",
        (_, Kind::Write) => "writes",
        (_, Kind::Atomic) => "updates",
    }
}
