//! What OpenCL C's built-in functions return.

use crate::{CType, Expression};
use clbook_language::Scalar;

const SIZES: &str = "get_global_id get_local_id get_group_id get_global_size get_local_size get_num_groups \
    get_global_offset get_global_linear_id get_local_linear_id get_enqueued_local_size";
/// These return the type of their first argument, if that is a floating-point type.
const MATHS: &str = "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh cospi cross degrees erf \
    erfc exp exp10 exp2 expm1 fabs fdim floor fma fmax fmin fmod fract hypot ldexp log log10 log1p log2 mad mix \
    normalize pow pown powr radians recip remainder rint round rsqrt sign sin sinh sinpi sqrt tan tanh trunc";
/// These return the type of their first argument, if all of their arguments agree.
const GENERIC: &str =
    "abs abs_diff add_sat clamp clz hadd mad24 max min mul24 mul_hi popcount rotate sub_sat";
const LENGTHS: &str = "dot length distance fast_length fast_distance";

pub fn result(name: &str, arguments: &[Expression]) -> Option<CType> {
    let among = |list: &str, name: &str| list.split_whitespace().any(|entry| entry == name);
    if among(SIZES, name) {
        return Some(CType::Size { signed: false });
    }
    if name == "get_work_dim" {
        return Some(CType::Scalar(Scalar::UInt));
    }
    if let Some(rest) = name.strip_prefix("convert_").or_else(|| name.strip_prefix("as_")) {
        return CType::builtin(rest.split('_').next()?);
    }
    let first = &arguments.first()?.ty;
    if let Some(width) = name.strip_prefix("vload") {
        Some(CType::Vector(arguments.get(1)?.ty.target()?.scalar()?, width.parse().ok()?))
    } else if name.starts_with("atomic_") || name.starts_with("atom_") {
        first.target().filter(|_| !name.contains("compare_exchange")).cloned()
    } else if among(LENGTHS, name) {
        first.scalar().map(CType::Scalar)
    } else if among(MATHS, name.trim_start_matches("native_").trim_start_matches("half_")) {
        // A scalar beside a vector is widened.
        let may_be_vector = |it: &Expression| matches!(it.ty, CType::Vector(..) | CType::Unknown);
        let is_widest = matches!(first, CType::Vector(..)) || !arguments.iter().any(may_be_vector);
        (first.scalar()?.is_float() && is_widest).then(|| first.clone())
    } else {
        (among(GENERIC, name) && arguments.iter().all(|argument| argument.ty == *first))
            .then(|| first.clone())
    }
}

/// Whether it reads and then writes what its first argument points to.
pub fn updates_its_target(name: &str) -> bool {
    name.starts_with("atom")
        && !["store", "init", "_xchg", "load"].iter().any(|part| name.contains(part))
}
