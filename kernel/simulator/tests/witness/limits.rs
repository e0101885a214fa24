//! Whatever the module, a run comes to an `Ending` within its limits.

use crate::{run, seeds, spirv};
use clbook_simulator::{Argument, Ending, Execution, Launch, Limits, Module};
use fastrand::Rng;

const LIMITS: Limits = Limits { steps: 5_000_000, bytes: 64 << 20, output: 1 << 16 };

/// It has a little of everything, so that a mutation can land anywhere in the simulator.
const SAMPLE: &str = r#"
    typedef struct { char tag; float3 at; int rows[2][3]; } Thing;
    constant Thing things[2] = {{1, (float3)(1, 2, 3), {{4, 5}}}, {2}};
    constant int *constant row = things[0].rows[1];
    global int calls;
    float weigh(Thing it, int *count) { ++*count; return length(it.at) + it.rows[1][*count % 3]; }
    kernel void k(global int *out) {
        local int tile[8];
        int i = get_local_id(0), count = 0, own[4] = {1, 2, 3, 4};
        event_t copy = async_work_group_copy(tile, out + 32, 8, 0);
        wait_group_events(1, &copy);
        for (int j = 0; j < i; j++)
            switch (j) { case 1: own[j] += tile[j]; break; case 2: continue; default: count += *row; }
        barrier(CLK_LOCAL_MEM_FENCE);
        float whole, part = modf(weigh(things[i & 1], &count), &whole);
        uchar4 bytes = shuffle(as_uchar4(part), (uchar4)(i)).wzyx;
        atomic_add(&calls, work_group_reduce_add(own[i & 3]) + sub_group_broadcast(i, 1));
        vstore2(convert_int2_sat_rte((float2)(whole, bytes[i & 3])), get_global_id(0), out);
        if (i == 0) printf("%s %5.2f %v4hhx\n", "text", part, bytes);
    }"#;

fn outcome(bytes: &[u8]) -> Execution {
    let launch = Launch {
        global: vec![16],
        local: vec![8],
        arguments: vec![Argument::Memory(0)],
        memories: vec![256],
        limits: LIMITS,
        ..Launch::default()
    };
    let module = Module::parse(bytes).and_then(|it| it.signatures().map(|_| it));
    let execution = match module {
        Ok(module) => run(&module, "k", &launch),
        Err(ending) => Execution { ending, ..Execution::default() },
    };
    assert!(execution.steps < 2 * LIMITS.steps, "{} steps", execution.steps);
    assert!(execution.output.text.len() <= LIMITS.output);
    execution
}

fn ending(before: &str, body: &str) -> Ending {
    outcome(&spirv(&format!("{before}\nkernel void k(global int *out) {{ {body} }}"))).ending
}

#[track_caller]
fn assert_lacks(ending: Ending, what: &str) {
    assert!(matches!(&ending, Ending::Unsupported(it, _) if it.contains(what)), "{ending:?}");
}

#[test]
fn a_module_that_is_cut_short_does_not_run() {
    let bytes = spirv(SAMPLE);
    let whole = outcome(&bytes);
    assert_eq!((whole.ending, whole.findings), (Ending::Complete, Vec::new()));
    for length in (0..64).chain((64..bytes.len()).step_by(7)) {
        assert_ne!(outcome(&bytes[..length]).ending, Ending::Complete, "{length} bytes");
    }
}

#[test]
fn a_mutated_module_ends() {
    let original = spirv(SAMPLE);
    let words = Vec::from_iter(original.as_chunks().0.iter().map(|it| u32::from_le_bytes(*it)));
    let next = |at: &usize| Some(at + (words[*at] >> 16) as usize).filter(|it| *it < words.len());
    let starts = Vec::from_iter(std::iter::successors(Some(5), next));
    let mut ran = 0;
    for seed in seeds(10_000) {
        let (mut random, mut changed) = (Rng::with_seed(seed), words.clone());
        for _ in 0..random.usize(1..4) {
            let [start, other] = [(); 2].map(|()| starts[random.usize(..starts.len())]);
            let at = start + random.usize(..(words[start] >> 16) as usize);
            match random.u8(..6) {
                0 => changed[start] = words[start] & !0xffff | words[other] & 0xffff,
                1 => changed[at] ^= 1 << random.u32(..32),
                2 => changed[at] = [0, 1, 64, 1 << 20, 1 << 31, u32::MAX][random.usize(..6)],
                3 => changed[at] = words[at].wrapping_add_signed(random.i32(-3..=3)),
                // Any id: the header has their bound.
                _ => changed[at] = random.u32(..words[3]),
            }
        }
        let bytes = Vec::from_iter(changed.iter().flat_map(|it| it.to_le_bytes()));
        let execution = std::panic::catch_unwind(|| outcome(&bytes));
        ran += usize::from(execution.unwrap_or_else(|_| panic!("seed {seed}")).steps > 0);
    }
    assert!(ran > seeds(10_000).count() / 10, "only {ran} got as far as running");
}

#[test]
fn an_enormous_module_is_refused() {
    let mut bytes = spirv(SAMPLE);
    bytes.extend((1u32 << 16).to_le_bytes().repeat(20 << 20));
    assert_lacks(outcome(&bytes).ending, "64 MiB");
}

#[test]
fn so_is_one_that_grows_enormous_as_its_calls_are_written_out() {
    for (first, count) in
        [("return x ^ 1;", 60), ("return x;", 60), ("return sin((float16)x).x;", 20)]
    {
        let doubles = |n| format!("int f{}(int x) {{ return f{n}(f{n}(x)); }}\n", n + 1);
        let functions = String::from_iter((0..count).map(doubles));
        let before = format!("int f0(int x) {{ {first} }}\n{functions}");
        assert_lacks(ending(&before, &format!("*out = f{count}(*out);")), "more code");
    }
}

#[test]
fn thousands_of_loops_and_branches_run() {
    let body = "for (int j = 0; j < 2; j++) if (n & j) n ^= 5; else n++;".repeat(2000);
    assert_eq!(ending("", &format!("uint n = *out; {body} if (!n) *out = 1;")), Ending::Complete);
}

#[test]
fn recursion_is_named() {
    assert_lacks(ending("int f(int x) { return f(x + 1); }", "*out = f(0);"), "recursion");
    let mutual = "int g(int); int f(int x) { return g(x) ^ g(x); } int g(int x) { return f(x); }";
    assert_lacks(ending(mutual, "*out = f(0);"), "recursion");
    let chain = (0..300).map(|n| format!("int f{}(void) {{ return f{n}(); }}\n", n + 1));
    let chain = format!("int f0(void) {{ return 1; }}\n{}", String::from_iter(chain));
    assert_lacks(ending(&chain, "*out = f300();"), "deep");
}

#[test]
fn pipes_and_device_side_enqueue_are_named() {
    assert_lacks(
        ending("", "queue_t queue = get_default_queue(); enqueue_marker(queue, 0, 0, 0);"),
        "enqueue",
    );
    let reads = spirv("kernel void k(read_only pipe int in) { int n; read_pipe(in, &n); }");
    let launch = Launch {
        global: vec![1],
        local: vec![1],
        arguments: vec![Argument::Value(vec![0; 8])],
        ..Launch::default()
    };
    assert_lacks(run(&Module::parse(&reads).unwrap(), "k", &launch).ending, "pipes");
}

#[test]
fn an_endless_loop_ends() {
    for body in [
        "for (;;);",
        "again: goto again;",
        "for (ulong n = 1; n; n++) out[get_global_id(0)] ^= n;",
        "for (;;) barrier(CLK_GLOBAL_MEM_FENCE);",
        "while (atomic_inc(out) != -1);",
        "for (uint n = 1; n; n++) printf(\"%4000d\", n);",
        "for (uint n = 1; n; n++) { int big[100000]; big[n % 9] = 1; }",
        "for (uint n = 1; n; n++) out[100 + n] = out[0]++;",
        "local int a[1]; for (uint n = 1; n; n++) async_work_group_copy(a, out, 1, 0);",
        "local int a[1]; async_work_group_strided_copy(a, out, -1, 0, 0); for (;;);",
    ] {
        let ending = ending("", body);
        assert!(matches!(ending, Ending::OutOfSteps | Ending::Halted), "{body}: {ending:?}");
    }
}

#[test]
fn a_huge_variable_is_refused_before_it_is_made() {
    for (before, body) in [
        ("", "int a[1 << 28]; a[*out] = 1; *out = a[0];"),
        ("", "int a[1 << 28] = {0}; *out = a[*out];"),
        ("", "local int a[1 << 28]; a[*out] = 1;"),
        ("typedef struct { int a[1 << 26]; } Big;", "Big a, b; a.a[0] = 1; b = a; *out = b.a[0];"),
        ("global int a[1 << 28];", "a[*out] = 1;"),
        ("constant int a[1 << 28] = {1};", "*out = a[*out];"),
    ] {
        assert_eq!(ending(before, body), Ending::OutOfMemory, "{before} {body}");
    }
    assert_lacks(ending("", "char a[1 << 30][1 << 20]; a[*out][0] = 1;"), "too large");
}
