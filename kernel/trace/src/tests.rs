use crate::{Access, Array, Kind, Recorder, Space, Trace};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const BASE: u64 = 1 << 48;

fn record(events: &str) -> Trace {
    let a =
        Array { name: "a".into(), space: Space::Global, element_size: 4, length: 4, columns: None };
    let mut recorder = Recorder::new(vec![a]);
    recorder.start(&[BASE]);
    let text: String = events.lines().map(|line| format!("\x1e{line}\n")).collect();
    text.as_bytes().chunks(7).for_each(|chunk| assert_eq!(recorder.feed(chunk), b""));
    recorder.finish()
}

#[test]
fn a_negative_index_stays_with_its_buffer() {
    let trace = record(&format!("group 0\nread global {} 8 0 3", BASE - 4));
    assert_eq!(trace.elements(&trace.accesses[0]), -1..1);
    assert!(trace.is_outside(&trace.accesses[0]));
}

#[test]
fn oclgrinds_own_messages_are_passed_on() {
    let mut recorder = Recorder::new(Vec::new());
    assert_eq!(recorder.feed(b"\x1egroup 0\nInvalid re"), b"");
    assert_eq!(recorder.feed(b"ad\n"), b"Invalid read\n");
}

/// The definition, applied to every pair.
fn race(trace: &Trace, a: &Access, b: &Access) -> bool {
    let overlap = a.array == b.array && a.bytes.start < b.bytes.end && b.bytes.start < a.bytes.end;
    let unordered = match a.group == b.group {
        true => a.item != b.item && a.fences == b.fences,
        false => trace.arrays[a.array].space == Space::Global,
    };
    let harmless = a.kind == b.kind && a.kind != Kind::Write;
    overlap && unordered && !harmless && !trace.is_outside(a) && !trace.is_outside(b)
}

fn event() -> impl Strategy<Value = String> {
    let access = ("read|read|write|atomic", "local|global", 0..18u64, 1..5, 0..3).prop_map(
        |(kind, space, offset, size, item)| {
            format!("{kind} {space} {} {size} {item} 1", BASE + offset)
        },
    );
    prop_oneof![5 => access, 1 => "barrier [0-3]"]
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn races_are_those_of_the_definition(
        groups in prop::collection::vec(prop::collection::vec(event(), 0..10), 1..4),
    ) {
        let group = |(number, events): (usize, &Vec<String>)| {
            format!("group {number}\nlocal {BASE} 16 4 0 k.tile\n{}\n", events.join("\n"))
        };
        let trace = record(&groups.iter().enumerate().map(group).collect::<String>());
        for access in &trace.accesses {
            match access.rival {
                Some(rival) => prop_assert!(race(&trace, access, &trace.accesses[rival])),
                None => prop_assert!(!trace.accesses.iter().any(|other| race(&trace, access, other))),
            }
        }
    }

    #[test]
    fn any_events_give_accesses_to_known_arrays(
        events in "((group|local|barrier|read|kernel)( (0|1|4|-|x|local|281474976710656)){0,5}\n){0,12}",
    ) {
        let trace = record(&events);
        prop_assert!(trace.accesses.iter().all(|access| !trace.elements(access).is_empty()));
    }
}
