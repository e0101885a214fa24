//! The operators and functions, each applied to a whole block of numbers at a time.

use std::ops::RangeInclusive;

/// What an integer may be.
pub const WHOLES: RangeInclusive<i128> = i64::MIN as i128..=u64::MAX as i128;

/// Puts each result in place of its first operand, and stops at the position of one that has none.
type Apply<T> = fn(&mut [T], &[T]) -> Result<(), usize>;

#[derive(Debug)]
pub struct Operation {
    /// An operator's sign, or a function's name with its parameters.
    pub form: &'static str,
    /// With only one of the two, it converts its operands.
    pub(super) whole: Option<Apply<i128>>,
    pub(super) real: Option<Apply<f64>>,
}

impl Operation {
    pub fn name(&self) -> &'static str {
        self.form.split('(').next().unwrap_or_default()
    }

    pub(super) fn arity(&self) -> usize {
        self.form.split(',').count()
    }

    pub(super) fn compares(&self) -> bool {
        PRECEDENCE[COMPARISONS].concat().contains(&self.form)
    }

    /// For two integers.
    pub fn of(&self, a: i128, b: i128) -> Option<i128> {
        let mut result = [a];
        self.whole?(&mut result, &[b]).ok().map(|()| result[0])
    }
}

#[inline(always)]
fn each<T: Copy>(a: &mut [T], b: &[T], work: impl Fn(T, T) -> Option<T>) -> Result<(), usize> {
    for (position, (a, b)) in std::iter::zip(a, b).enumerate() {
        *a = work(*a, *b).ok_or(position)?;
    }
    Ok(())
}

macro_rules! whole {
    ($work:expr) => {
        Some(|a, b| {
            let work: fn(i128, i128) -> Option<i128> = $work;
            each(a, b, |a, b| work(a, b).filter(|it| WHOLES.contains(it)))
        })
    };
}

/// NaN and infinity pass through, but do not arise.
macro_rules! real {
    ($work:expr) => {
        Some(|a, b| {
            let work: fn(f64, f64) -> f64 = $work;
            each(a, b, |a, b| {
                Some(work(a, b)).filter(|it| it.is_finite() || !(a.is_finite() && b.is_finite()))
            })
        })
    };
}

const fn new(
    form: &'static str,
    whole: Option<Apply<i128>>,
    real: Option<Apply<f64>>,
) -> Operation {
    Operation { form, whole, real }
}

macro_rules! comparison {
    ($sign:tt) => {
        new(stringify!($sign), whole!(|a, b| Some((a $sign b).into())), real!(|a, b| u8::from(a $sign b).into()))
    };
}

macro_rules! maths {
    ($form:literal, $method:ident) => {
        new($form, None, real!(|x, _| x.$method()))
    };
}

/// Most integers are small, and then the processor can do the work.
#[inline(always)]
fn narrowed(
    a: i128,
    b: i128,
    small: fn(i64, i64) -> Option<i64>,
    large: fn(i128, i128) -> Option<i128>,
) -> Option<i128> {
    let both = i64::try_from(a).ok().zip(i64::try_from(b).ok());
    both.and_then(|(a, b)| small(a, b)).map(i128::from).or_else(|| large(a, b))
}

/// The binary operators, from those that bind least.
pub const PRECEDENCE: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// Their levels in [`PRECEDENCE`].
pub(super) const COMPARISONS: std::ops::Range<usize> = 5..7;

static OPERATORS: [Operation; 16] = [
    new("+", whole!(i128::checked_add), real!(|a, b| a + b)),
    new("-", whole!(i128::checked_sub), real!(|a, b| a - b)),
    new(
        "*",
        whole!(|a, b| narrowed(a, b, i64::checked_mul, i128::checked_mul)),
        real!(|a, b| a * b),
    ),
    new(
        "/",
        whole!(|a, b| narrowed(a, b, i64::checked_div, i128::checked_div)),
        real!(|a, b| a / b),
    ),
    new("%", whole!(|a, b| narrowed(a, b, i64::checked_rem, i128::checked_rem)), None),
    new("<<", whole!(|a, b| (0..64).contains(&b).then(|| a << b)), None),
    new(">>", whole!(|a, b| (0..64).contains(&b).then(|| a >> b)), None),
    new("&", whole!(|a, b| Some(a & b)), None),
    new("|", whole!(|a, b| Some(a | b)), None),
    new("^", whole!(|a, b| Some(a ^ b)), None),
    comparison!(==),
    comparison!(!=),
    comparison!(<),
    comparison!(>),
    comparison!(<=),
    comparison!(>=),
];

/// Any in [`PRECEDENCE`] but `&&` and `||`, which may leave an operand unworked.
pub fn operator(sign: &str) -> &'static Operation {
    OPERATORS.iter().find(|it| it.form == sign).expect("only known signs are looked up")
}

pub static FUNCTIONS: [Operation; 31] = [
    new("min(x, y)", whole!(|a, b| Some(a.min(b))), real!(f64::min)),
    new("max(x, y)", whole!(|a, b| Some(a.max(b))), real!(f64::max)),
    new("abs(x)", whole!(|a, _| Some(a.abs())), real!(|x, _| x.abs())),
    new("fmin(x, y)", None, real!(f64::min)),
    new("fmax(x, y)", None, real!(f64::max)),
    new("fmod(x, y)", None, real!(|x, y| x % y)),
    new("pow(x, y)", None, real!(f64::powf)),
    new("hypot(x, y)", None, real!(f64::hypot)),
    new("atan2(y, x)", None, real!(f64::atan2)),
    new("rsqrt(x)", None, real!(|x, _| x.sqrt().recip())),
    maths!("fabs(x)", abs),
    maths!("floor(x)", floor),
    maths!("ceil(x)", ceil),
    maths!("round(x)", round),
    maths!("trunc(x)", trunc),
    maths!("sqrt(x)", sqrt),
    maths!("cbrt(x)", cbrt),
    maths!("exp(x)", exp),
    maths!("exp2(x)", exp2),
    maths!("log(x)", ln),
    maths!("log2(x)", log2),
    maths!("log10(x)", log10),
    maths!("sin(x)", sin),
    maths!("cos(x)", cos),
    maths!("tan(x)", tan),
    maths!("asin(x)", asin),
    maths!("acos(x)", acos),
    maths!("atan(x)", atan),
    maths!("sinh(x)", sinh),
    maths!("cosh(x)", cosh),
    maths!("tanh(x)", tanh),
];

pub(super) fn function(name: &str) -> Option<&'static Operation> {
    let named = |name: &str| FUNCTIONS.iter().find(|it| it.name() == name);
    // C's `sinf` is `sin`.
    named(name).or_else(|| named(name.strip_suffix('f')?))
}
