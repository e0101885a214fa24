//! CUDA's spellings, and OpenCL's for the same things.

use super::is_own;
use crate::Subject;
use clbook_report::{Code, Diagnostic};
use clbook_source::Place;

const MOST_SHOWN: usize = 8;

const WORDS: [(&str, &str); 25] = [
    ("__global__", "kernel"),
    ("__device__", ""),
    ("__host__", ""),
    ("__forceinline__", "inline"),
    ("__shared__", "local"),
    ("__constant__", "constant"),
    ("__syncthreads", "barrier(CLK_LOCAL_MEM_FENCE)"),
    ("__syncwarp", "barrier(CLK_LOCAL_MEM_FENCE)"),
    ("__threadfence", "mem_fence(CLK_GLOBAL_MEM_FENCE)"),
    ("__threadfence_block", "mem_fence(CLK_LOCAL_MEM_FENCE)"),
    ("atomicAdd", "atomic_add"),
    ("atomicSub", "atomic_sub"),
    ("atomicInc", "atomic_inc"),
    ("atomicDec", "atomic_dec"),
    ("atomicMin", "atomic_min"),
    ("atomicMax", "atomic_max"),
    ("atomicAnd", "atomic_and"),
    ("atomicOr", "atomic_or"),
    ("atomicXor", "atomic_xor"),
    ("atomicExch", "atomic_xchg"),
    ("atomicCAS", "atomic_cmpxchg"),
    ("__expf", "native_exp"),
    ("__logf", "native_log"),
    ("__fdividef", "native_divide"),
    ("__popc", "popcount"),
];

const INDICES: [(&str, &str); 4] = [
    ("threadIdx", "get_local_id"),
    ("blockIdx", "get_group_id"),
    ("blockDim", "get_local_size"),
    ("gridDim", "get_num_groups"),
];

pub fn find(subject: &Subject) -> Option<Diagnostic> {
    let words = &subject.model.words;
    let mut found: Vec<(Place, String, String)> = Vec::new();
    for (index, word) in words.iter().enumerate() {
        let lookup = |table: &[(&str, &'static str)]| {
            table.iter().find(|entry| entry.0 == &*word.text).map(|entry| entry.1)
        };
        let vector =
            word.text.strip_prefix("make_").filter(|ty| clbook_language::Type::named(ty).is_some());
        let (spelt, ours) = if let Some(function) = lookup(&INDICES) {
            let axis = words.get(index + 2).map_or("x", |axis| &axis.text);
            (
                format!("{}.{axis}", word.text),
                format!("{function}({})", "xyz".find(axis).unwrap_or(0)),
            )
        } else if let Some(ours) =
            lookup(&WORDS).map(str::to_owned).or(vector.map(|ty| format!("({ty})(…)")))
        {
            (word.text.to_string(), ours)
        } else {
            continue;
        };
        if found.len() < MOST_SHOWN
            && !found.iter().any(|known| known.1 == spelt)
            && !is_own(subject, &word.text)
        {
            found.push((word.at.clone(), spelt, ours));
        }
    }
    let advice = |ours: &str| {
        if ours.is_empty() { "leave this out".to_owned() } else { format!("write `{ours}`") }
    };
    let ((at, spelt, _), rest) = found.split_first()?;
    let mut help = found
        .iter()
        .map(|(_, spelt, ours)| format!("for `{spelt}`, {}", advice(ours)))
        .collect::<Vec<_>>();
    if found.iter().any(|(_, spelt, _)| spelt.starts_with("blockIdx")) {
        help.push(
            "`blockIdx.x * blockDim.x + threadIdx.x` is simply `get_global_id(0)`".to_owned(),
        );
    }
    if found.iter().any(|(_, spelt, _)| spelt == "__global__") {
        help.push("a kernel's pointer parameters also need `global` before their type".to_owned());
    }
    let diagnostic = Diagnostic::error(
        Code::CudaSyntax,
        format!("`{spelt}` is CUDA, and this cell is OpenCL C"),
    )
    .at(subject.span(at))
    .help(help.join("\n"));
    Some(rest.iter().fold(diagnostic, |diagnostic, (at, ..)| diagnostic.also(subject.span(at), "")))
}
