use super::{Directive, Run};
use crate::Notebook;
use crate::operands::{BINDING, Binding};
use crate::running::Running;
use clbook_language::options::Options;
use clbook_report::{Code, Diagnostic, Result};

pub const DIRECTIVE: Directive = Directive {
    name: "let",
    help: "Names a number, for this cell's directives and later cells'.

An expression can stand wherever a directive takes a number. It has C's operators and casts, so `7 / 2` is 3. Integers \
are exact to 64 bits, and floats are doubles.

| it can name | such as |
|---|---|
| a `%let`, a loop's variable, or a `#define` of the same cell | `N`, `t`, `TILE` |
| an element | `a[3]`, `m[1][2]`, `bodies[0].mass` |
| a buffer or slice, as one number | `sum(a)`, `min(a)`, `max(a[:8])`, `len(a)`, `cols(m)`, `rows(m)`, `layers(v)` |
| a function | `min` `max` `clamp` `abs` `fabs` `fmin` `fmax` `fmod` `floor` `ceil` `round` `trunc` `sqrt` `rsqrt` `cbrt` \
`hypot` `pow` `exp` `exp2` `log` `log2` `log10` `sin` `cos` `tan` `asin` `acos` `atan` `atan2` `sinh` `cosh` `tanh` `sizeof` |
| a constant | `M_PI`, `M_E`, `FLT_MAX`, `FLT_EPSILON`, `INT_MAX`, `UINT_MAX`, `LONG_MAX` |

A kernel does not see a `%let`. Pass it as an argument, or as a macro with `-D N=N`.",
    options: &[],
    action: &Run(BINDING, run),
};

fn run(
    notebook: &mut Notebook,
    Binding { name, value }: Binding,
    _: &Options,
    running: &mut Running,
) -> Result<()> {
    if running.round.iter().any(|(variable, _)| variable == name.text()) {
        let message = format!("`{}` is the loop's variable, which cannot be set", name.text());
        return Err(Diagnostic::error(Code::BadValue, message)
            .at(name)
            .help("give this number another name"));
    }
    notebook.bench.numbers.insert(name.text().to_owned(), value);
    Ok(())
}
