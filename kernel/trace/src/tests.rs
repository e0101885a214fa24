use crate::{Access, Array, Kind, Space, Trace, races};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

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

fn access() -> impl Strategy<Value = Access> {
    let kind = prop::sample::select(&[Kind::Read, Kind::Read, Kind::Write, Kind::Atomic][..]);
    (kind, 0..2usize, -2..18i64, 1..5i64, 0..3usize, 0..3usize, 0..2usize).prop_map(
        |(kind, array, start, size, group, item, fences)| Access {
            kind,
            array,
            bytes: start..start + size,
            group,
            item: Some(item),
            step: fences,
            fences,
            site: 0,
            rival: None,
        },
    )
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn races_are_those_of_the_definition(mut accesses in prop::collection::vec(access(), 0..25)) {
        accesses.sort_by_key(|it| (it.group, it.step));
        let array = |space| Array { name: "a".into(), space, element_size: 4, length: 4, columns: None };
        let mut trace = Trace { arrays: vec![array(Space::Global), array(Space::Local)], accesses, ..Trace::default() };
        races::mark(&mut trace, &[0, 1]);
        for access in &trace.accesses {
            match access.rival {
                Some(rival) => prop_assert!(race(&trace, access, &trace.accesses[rival])),
                None => prop_assert!(!trace.accesses.iter().any(|other| race(&trace, access, other))),
            }
        }
    }
}
