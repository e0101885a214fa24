// The words of OpenCL C, of SYCL's C++ and of directives that get a colour.

export interface Words {
  keyword: RegExp;
  type: RegExp;
  constant: RegExp;
  /** These count only where they are called, since `step` and `length` name many variables. */
  builtIn: RegExp;
}

/** Matches the whole of any one of some patterns, which are separated by white space. */
function anyOf(...lists: string[]): RegExp {
  return new RegExp(`^(?:${lists.join(" ").trim().split(/\s+/).join("|")})$`);
}

const LANES = "(2|3|4|8|16)";
const ROUNDING = "(_rt[ezpn])?";
const NUMERIC = `(u?(char|short|int|long)|half|float|double)${LANES}?`;

const C_KEYWORDS = `
  auto break case const continue default do else enum extern for goto if inline register return
  sizeof static struct switch typedef union volatile while __attribute__`;

const C_TYPES = "void bool char short int long float double signed unsigned size_t ptrdiff_t u?intptr_t";

const C_CONSTANTS = `
  true false NULL NAN INFINITY MAXFLOAT HUGE_VALF? CHAR_BIT (U?(CHAR|SHRT|INT|LONG)|SCHAR)_(MIN|MAX)
  (FLT|DBL|HALF)_(MIN|MAX|EPSILON|DIG|MANT_DIG|RADIX|(MIN|MAX)(_10)?_EXP)
  M_(E|LOG2E|LOG10E|LN2|LN10|PI|PI_[24]|[12]_PI|2_SQRTPI|SQRT2|SQRT1_2)(_[FH])?`;

const MATHEMATICS = `
  a?(sin|cos|tan)(h|pi)? atan2(pi)? sincos cbrt r?sqrt hypot pow[nr]? rootn exp(2|10|m1)? ldexp frexp
  log(2|10|1p|b)? ilogb erfc? [lt]gamma lgamma_r ceil floor round rint trunc fract modf copysign fabs
  fdim fma fmax fmin fmod mad maxmag minmag nan nextafter remainder remquo
  (half|native)_(cos|sin|tan|divide|exp(2|10)?|log(2|10)?|powr|recip|r?sqrt)
  abs abs_diff (add|sub|mad)_sat r?hadd clz ctz popcount (mad|mul)(_hi|24) rotate upsample
  clamp degrees radians max min mix sign step smoothstep cross dot (fast_)?(distance|length|normalize)
  is(equal|notequal|greater|greaterequal|less|lessequal|lessgreater|finite|inf|nan|normal|ordered|unordered)
  signbit any all select bitselect`;

export const OPENCL: Words = {
  keyword: anyOf(
    C_KEYWORDS,
    "(__)?(kernel|global|local|constant|private|generic|read_only|write_only|read_write)",
    "restrict pipe vec_step",
  ),
  type: anyOf(
    C_TYPES,
    NUMERIC,
    `image(1d|1d_array|1d_buffer|2d|2d_array|2d_depth|2d_array_depth|3d)_t sampler_t event_t queue_t
     ndrange_t clk_event_t reserve_id_t cl_mem_fence_flags memory_order memory_scope
     atomic_(u?int|u?long|float|double|flag|u?intptr_t|size_t|ptrdiff_t)`,
  ),
  constant: anyOf(C_CONSTANTS, "CLK?_[A-Z0-9_a-z]+ memory_(order|scope)_[a-z_]+"),
  builtIn: anyOf(
    MATHEMATICS,
    `get_(work_dim|num_groups|group_id|global_offset|(global|local)_(size|id|linear_id)|enqueued_local_size)
     get_((max_)?sub_group_size|(enqueued_)?num_sub_groups|sub_group_(local_)?id)
     barrier (read_|write_)?mem_fence async_work_group_(strided_)?copy wait_group_events prefetch
     (work|sub)_group_(barrier|all|any|broadcast|(reduce|scan_(in|ex)clusive)_(add|min|max))
     atom(ic)?_(add|sub|xchg|inc|dec|cmpxchg|min|max|and|or|xor) atomic_init atomic_work_item_fence
     atomic_(load|store|exchange|compare_exchange_(strong|weak)|flag_(test_and_set|clear))(_explicit)?
     atomic_fetch_(add|sub|min|max|and|or|xor)(_explicit)?
     convert_${NUMERIC}(_sat)?${ROUNDING} as_${NUMERIC} v(load|store)${LANES}
     v(load|store)a?_half${LANES}?${ROUNDING} shuffle2? to_(global|local|private) get_fence printf
     (read|write)_image(f|i|ui|h) get_image_(width|height|depth|dim|array_size|channel_(data_type|order))`,
  ),
};

export const SYCL: Words = {
  keyword: anyOf(
    C_KEYWORDS,
    `alignas alignof and catch class co_await co_return co_yield concept const_cast consteval constexpr
     constinit decltype delete dynamic_cast explicit final friend mutable namespace new noexcept not
     operator or override private protected public reinterpret_cast requires static_assert static_cast
     template this thread_local throw try typeid typename using virtual xor`,
  ),
  type: anyOf(
    C_TYPES,
    NUMERIC,
    `u?int(8|16|32|64)_t char(8|16|32)_t wchar_t array string vector
     queue handler buffer (host_|local_)?accessor (nd_)?(range|item) id (sub_)?group stream event
     device platform context atomic_ref vec marray exception exception_list`,
  ),
  constant: anyOf(
    C_CONSTANTS,
    "nullptr read_only write_only read_write no_init (default|cpu|gpu|accelerator)_selector_v",
  ),
  builtIn: anyOf(
    MATHEMATICS,
    `submit parallel_for single_task wait wait_and_throw malloc_(device|host|shared) free memcpy memset
     reduction group_(barrier|broadcast) (reduce|(in|ex)clusive_scan)_over_group printf
     get_(global|local|group)(_linear)?_(id|range) get_(group|sub_group|id|range|linear_id)`,
  ),
};

export const DIRECTIVE = {
  /** Needed only where `%name` could also be a remainder. */
  name: /^%(buffer|let|for|end|swap|launch|show|expect|trace|step|time|profile|save|layout|export|devices?|who|reset|hint|solution|progress|help)\b/,
  /** Those that a SYCL cell can hold. */
  mark: /^%(trace|step|profile|expect)\b/,
  /** Those that take `-D`. */
  building: anyOf("%launch %time %trace %step %profile"),
  /** These count only before `=`. */
  option: anyOf("global local check group item min max"),
  keyword: anyOf("as within overwrite"),
  builtIn: anyOf(
    `fill random load local sizeof sum len cols rows layers clamp abs
     (f?(min|max)|fmod|pow|hypot|atan2|r?sqrt|cbrt|fabs|floor|ceil|round|trunc|exp2?|log(2|10)?)f?
     (a?(sin|cos|tan)|(sin|cos|tan)h)f?`,
  ),
};
