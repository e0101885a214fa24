//! Making `printf` safe on NVIDIA's driver, which drops the text before a vector, and never ends a
//! launch that calls it too often.

use clbook_device::Code;
use clbook_diagnosis::Subject;
use clbook_source::format::{self, Conversion};
use clbook_source::rewrite::{Operand, replace_calls};

/// The kernel that gives the number of calls since it last ran.
pub const TALLY: &str = "clbook_printf_tally";

/// A call takes whole slots of the driver's buffer. The size of its header is a generous guess.
const SLOT: usize = 256;
const HEADER: usize = 64;

/// The program with each vector printed lane by lane, and only the first `most` calls let through.
/// OpenCL C 1.2 has no variable that all work-items share, so the counter is in NVIDIA's assembly.
/// A pragma quietens it, since after one `-w` that compiler may stay quiet for good.
pub fn tamed(subject: &Subject, code: &Code, most: u64) -> Code {
    let counter = format!(
        r#"#pragma clang diagnostic ignored "-Weverything"
__asm__(".global .u64 clbook_printf_calls;");
int clbook_may_print(ulong clbook_slots) {{
    ulong clbook_n;
    __asm__ volatile("atom.global.add.u64 %0, [clbook_printf_calls], %1;" : "=l"(clbook_n) : "l"(clbook_slots));
    return clbook_n + clbook_slots <= {most};
}}
kernel void {TALLY}(global ulong *clbook_out) {{
    ulong clbook_n;
    __asm__ volatile("atom.global.exch.b64 %0, [clbook_printf_calls], 0;" : "=l"(clbook_n));
    *clbook_out = clbook_n;
}}
"#
    );
    let text = replace_calls(&subject.unit, &subject.model, "printf", &call);
    Code { text: counter + &text.replace('\0', " "), options: code.options.clone() }
}

/// Each value is worked out once, whether or not it is printed.
fn call(operands: Vec<Operand>) -> String {
    let Some((first, values)) = operands.split_first() else { return "printf()".to_owned() };
    let old = first.literal.as_deref().unwrap_or_default();
    let mut conversions = format::conversions(old).into_iter();
    let (mut steps, mut format, mut passed, mut copied) =
        <(String, String, String, usize)>::default();
    for (index, value) in values.iter().enumerate() {
        let mut name = format!("clbook_{index}");
        match value.literal {
            Some(_) => name.clone_from(&value.text),
            None => steps += &format!("__auto_type {name} = ({}); ", value.text),
        }
        let Some(conversion @ Conversion { lanes: Some(lanes), .. }) = conversions.next() else {
            passed += &format!(", {name}");
            continue;
        };
        let (lane, cast) = one_lane(&conversion);
        format = format + &old[copied..conversion.range.start] + &vec![lane; lanes].join(",");
        copied = conversion.range.end;
        passed.extend((0..lanes).map(|lane| format!(", {cast}{name}.s{lane:x}")));
    }
    let format =
        if copied == 0 { first.text.clone() } else { format!("\"{format}{}\"", &old[copied..]) };
    let strings: usize = values.iter().flat_map(|it| &it.literal).map(String::len).sum();
    let slots = (HEADER + format.len() + strings + 8 * passed.matches(", ").count()).div_ceil(SLOT);
    format!("({{ {steps}clbook_may_print({slots}) ? printf({format}{passed}) : -1; }})")
}

/// The conversion for one lane of a vector, and the cast that gives the lane its own width.
fn one_lane(vector: &Conversion) -> (String, &'static str) {
    let letter = vector.letter.unwrap_or('d');
    let (is_signed, is_integer) = ("di".contains(letter), "diouxX".contains(letter));
    let (length, cast) = match vector.length {
        _ if !is_integer => ("", "(double)"),
        "hh" => ("", if is_signed { "(char)" } else { "(uchar)" }),
        "h" => ("", if is_signed { "(short)" } else { "(ushort)" }),
        "l" => ("l", ""),
        _ => ("", ""),
    };
    (format!("%{}{length}{letter}", vector.style), cast)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn rewritten(format: &str, values: &[&str]) -> String {
        let first = Operand { text: format!("\"{format}\""), literal: Some(format.to_owned()) };
        let values = values.iter().map(|it| Operand { text: (*it).to_owned(), literal: None });
        call(std::iter::once(first).chain(values).collect())
    }

    #[test]
    fn a_vector_is_printed_lane_by_lane() {
        let text = rewritten("%d: %.1v2hlf, 5%%", &["i++", "v"]);
        assert!(text.contains("clbook_0 = (i++);"), "{text}");
        let call =
            r#"printf("%d: %.1f,%.1f, 5%%", clbook_0, (double)clbook_1.s0, (double)clbook_1.s1)"#;
        assert!(text.contains(call), "{text}");
    }

    #[test]
    fn a_narrow_lane_keeps_its_width() {
        let text = rewritten("%#v2hhx", &["v"]);
        assert!(text.contains(r#""%#x,%#x", (uchar)clbook_0.s0, (uchar)clbook_0.s1"#), "{text}");
    }
}
