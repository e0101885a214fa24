use super::*;
use clbook_language::{Buffer, Field, File, Number, Shape, Struct, Type};
use clbook_report::{Source, Span};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::fs;
use std::io::{ErrorKind, Write};

fn record(name: &str, members: &[(&str, Type)]) -> Type {
    let fields = members.iter().zip(0..).map(|((name, ty), nth)| Field {
        name: (*name).into(),
        offset: 64 * nth,
        ty: ty.clone(),
        spelling: ty.to_string(),
    });
    let size = members.iter().map(|(_, ty)| ty.size().max(64)).sum();
    Type::Struct(
        Struct { name: name.into(), size, align: 1, is_union: false, fields: fields.collect() }
            .into(),
    )
}

fn element(name: &str) -> Type {
    Type::named(name).unwrap_or_else(|| {
        let inner = record("Inner", &[("v", element("short").in_array(&[2, 2]))]);
        record(name, &[("id", element("uchar")), ("at", element("float3")), ("inner", inner)])
    })
}

/// `numbers` are repeated, and one that does not fit leaves a zero.
fn buffer(element: Type, sides: Vec<usize>, numbers: &[Number]) -> Buffer {
    let (mut bytes, leaves) =
        (vec![0; element.in_array(&sides).size()], element.in_array(&sides).leaves());
    for (leaf, number) in leaves.iter().zip(numbers.iter().cycle()) {
        let _ = leaf.scalar.write(*number, &mut bytes[leaf.offset..]);
    }
    Buffer::new("a", element, sides, bytes)
}

fn saved_and_loaded(buffer: &Buffer, name: &str, shape: Shape) -> Result<(Vec<u8>, Vec<usize>)> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    save(&View::whole(buffer), &path, false, &Interrupt::default())?;
    let at = Span::new(&Source::new("cell", ""), 0..0);
    let file = File { path: path.display().to_string(), at, columns: vec![], slices: vec![] };
    let loaded = clbook_load::load(&file, &buffer.element, &shape, &|_| Ok(()))?;
    Ok((loaded.bytes, loaded.sides))
}

fn number() -> impl Strategy<Value = Number> {
    let special = vec![f64::NAN, f64::INFINITY, -f64::INFINITY, -0.0, 1.234, 1e21, 1e-40];
    prop_oneof![
        (0..300i128).prop_map(Number::Int),
        (2020..2026i128).prop_map(Number::Int),
        (i64::MIN as i128..=u64::MAX as i128).prop_map(Number::Int),
        any::<f64>().prop_map(Number::Float),
        prop::sample::select(special).prop_map(Number::Float),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 150,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn load_gives_back_what_was_saved(
        ty in prop::sample::select(vec!["uchar", "int", "ulong", "long2", "half", "float", "double", "float3", "ushort2", "uchar3", "Body"]),
        sides in prop::collection::vec(1..4usize, 1..=3),
        numbers in prop::collection::vec(number(), 1..12),
    ) {
        let buffer = buffer(element(ty), sides.clone(), &numbers);
        let is_picture = sides.len() == 2 && (ty.starts_with("uchar") || ty.starts_with("ushort"));
        for name in &["a.npy", "a.csv", "a.png"][..2 + usize::from(is_picture)] {
            let is_open = sides.len() < 3 || *name == "a.npy";
            let shape = if is_open { Shape(vec![None; sides.len()]) } else { Shape::exactly(&sides) };
            let loaded = saved_and_loaded(&buffer, name, shape).map_err(|error| error.message.clone());
            prop_assert_eq!(loaded, Ok((buffer.bytes.to_vec(), sides.clone())), "{}", name);
        }
    }
}

#[test]
fn no_table_of_integers_is_taken_for_names_or_decimals() {
    for numbers in [[1, 5, 2, 5], [1, 250, 2, 500], [2023, 2024, 7, 8], [0, 1, 2, 3]] {
        for (ty, sides) in [("int", vec![2, 2]), ("float", vec![2, 2]), ("int2", vec![2])] {
            let buffer = buffer(element(ty), sides.clone(), &numbers.map(Number::Int));
            let loaded = saved_and_loaded(&buffer, "a.csv", Shape(vec![None; sides.len()]));
            assert_eq!(loaded.unwrap(), (buffer.bytes.to_vec(), sides));
        }
    }
}

#[test]
fn a_record_is_saved_only_if_load_can_read_it() {
    let nested = |depth| {
        let ty = (0..depth).fold(element("int2"), |inner, _| record("S", &[("s", inner)]));
        saved_and_loaded(&buffer(ty, vec![1], &[Number::Int(7)]), "a.npy", Shape::default())
    };
    assert_eq!(nested(clbook_load::MOST_NESTED_RECORDS).unwrap().0[4], 7);
    assert_eq!(
        nested(clbook_load::MOST_NESTED_RECORDS + 1).unwrap_err().help,
        "save one part at a time, such as `a.s`"
    );
}

#[test]
fn a_failure_half_way_leaves_the_folder_as_it_was() {
    let (folder, interrupt) = (tempfile::tempdir().unwrap(), Interrupt::default());
    let path = folder.path().join("a.csv");
    let left = || (fs::read_dir(&folder).unwrap().count(), fs::read_to_string(&path).unwrap());

    let raced = Draft::begin(&path, false, &interrupt).unwrap();
    let error = raced.finish(|_| fs::write(&path, "old").map(|()| Vec::new())).unwrap_err();
    assert!(error.help.contains("`overwrite`"));
    assert_eq!(left(), (1, "old".to_owned()));

    let full = Draft::begin(&path, true, &interrupt).unwrap();
    let error =
        full.finish(|out| out.write_all(&[0; 1 << 20]).and(Err(ErrorKind::StorageFull.into())));
    assert!(error.unwrap_err().help.contains("make room"));
    assert_eq!(left(), (1, "old".to_owned()));

    interrupt.raise();
    let mut seed = 1u32;
    let noise = std::iter::repeat_with(|| {
        seed = seed.wrapping_mul(1_664_525).wrapping_add(1_013_904_223);
        (seed >> 24) as u8
    });
    let noise = Vec::from_iter(noise.take(512 * 512));
    for (name, side) in ["a.csv", "a.npy", "a.png"].into_iter().flat_map(|it| [(it, 2), (it, 512)])
    {
        let buffer =
            Buffer::new("a", element("uchar"), vec![side; 2], noise[..side * side].to_vec());
        let error = save(&View::whole(&buffer), &path.with_file_name(name), true, &interrupt);
        assert_eq!(error.unwrap_err().code, Code::Interrupted);
        assert_eq!(left(), (1, "old".to_owned()));
    }
}
