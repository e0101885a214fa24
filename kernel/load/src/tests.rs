use super::*;
use clbook_language::{Contents, Parser};
use clbook_report::{Code, Source};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::io::Cursor;

pub fn parse(call: &str) -> File {
    let source = Source::new("cell", call);
    let mut parser = Parser::new(&source, 0..source.text.len(), "", &()).unwrap();
    let Ok(Contents::File(file)) = Contents::parse(&mut parser, &[]) else { panic!("{call}") };
    file
}

fn from(name: &str, slices: &str, bytes: &[u8], element: &str) -> Result<Loaded> {
    let (file, shape) = (parse(&format!("load({name:?}){slices}")), Shape::default());
    let element = Type::named(element).unwrap();
    let room = |size| match size {
        0..=0xfffff => Ok(()),
        _ => Err(Diagnostic::error(Code::LimitExceeded, "too large")),
    };
    let target = Target::new(&file, &element, &shape, &room);
    read(Cursor::new(bytes), bytes.len() as u64, &target)
}

fn npy(descr: &str, is_fortran: bool, shape: &str, numbers: &[u8]) -> Vec<u8> {
    let order = if is_fortran { "True" } else { "False" };
    let header = format!("{{'descr': {descr}, 'fortran_order': {order}, 'shape': ({shape}), }}\n");
    [b"\x93NUMPY\x01\x00", &(header.len() as u16).to_le_bytes()[..], header.as_bytes(), numbers]
        .concat()
}

/// Two grey blocks side by side, of the levels 144 and 160, 3 rows high and 10 pixels wide.
fn jpeg() -> Vec<u8> {
    let segment =
        |marker: u8, body: &[u8]| [&[0xff, marker, 0, body.len() as u8 + 2], body].concat();
    let one_code =
        |table: u8, symbol: u8| segment(0xc4, &[&[table, 1][..], &[0; 15], &[symbol]].concat());
    [
        vec![0xff, 0xd8],
        segment(0xdb, &[&[0][..], &[128; 64]].concat()),
        segment(0xc0, &[8, 0, 3, 0, 10, 1, 1, 0x11, 0]),
        one_code(0x00, 1),
        one_code(0x10, 0),
        segment(0xda, &[1, 1, 0, 0, 63, 0]),
        vec![0b0100_1011, 0xff, 0xd9],
    ]
    .concat()
}

fn picture() -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut writer = png::Encoder::new(&mut bytes, 3, 2).write_header().unwrap();
    writer.write_image_data(&[1, 2, 3, 4, 5, 6]).unwrap();
    writer.finish().unwrap();
    bytes
}

fn samples() -> [(&'static str, Vec<u8>); 5] {
    [
        (
            "a.npy",
            npy("'<i2'", true, "2, 3", &[1i16, 4, 2, 5, 3, 6].map(i16::to_le_bytes).concat()),
        ),
        ("a.npy", npy("'|u1'", false, "2, 3", &[1, 2, 3, 4, 5, 6])),
        (
            "a.npy",
            npy(
                "[('a', '>u2'), ('', '|V1')]",
                false,
                "2, 3",
                &[1, 2, 3, 4, 5, 6].map(|n| [0, n, 9]).concat(),
            ),
        ),
        ("a.png", picture()),
        ("a.csv", b"x,y,z\n1,2,3\n4,5,6\n".to_vec()),
    ]
}

#[test]
fn each_format_gives_its_rows_or_a_slice_of_them() {
    for (name, bytes) in samples() {
        for (slices, numbers, sides) in [
            ("", vec![1, 2, 3, 4, 5, 6], vec![2, 3]),
            ("[1]", vec![4, 5, 6], vec![3]),
            ("[:][1:]", vec![2, 3, 5, 6], vec![2, 2]),
            ("[:, -1]", vec![3, 6], vec![2]),
            ("[1][1]", vec![5], vec![1]),
        ] {
            let loaded = from(name, slices, &bytes, "uchar").unwrap();
            assert_eq!((loaded.bytes, loaded.sides), (numbers, sides), "{name}{slices}");
        }
        for slices in ["[2]", "[0][0][0]"] {
            assert_eq!(from(name, slices, &bytes, "uchar").unwrap_err().code, Code::BadValue);
        }
    }
}

#[test]
fn only_a_slice_needs_room_and_needs_to_fit() {
    let bytes = npy("'<u2'", false, "2, 1048576", &[vec![255; 2 << 20], vec![0; 2 << 20]].concat());
    assert_eq!(from("a.npy", "", &bytes, "uchar").unwrap_err().code, Code::LimitExceeded);
    assert_eq!(from("a.npy", "[0][:3]", &bytes, "uchar").unwrap_err().code, Code::BadValue);
    assert_eq!(from("a.npy", "[1][:3]", &bytes, "uchar").unwrap().bytes, [0; 3]);
}

#[test]
fn a_jpeg_is_whole_or_an_error() {
    let bytes = jpeg();
    assert_eq!(from("a.jpg", "[2][7:9]", &bytes, "uchar").unwrap().bytes, [144, 160]);
    for end in 0..bytes.len() - 2 {
        assert_eq!(from("a.jpg", "", &bytes[..end], "uchar").unwrap_err().code, Code::BadFile);
    }
}

#[test]
fn records_nested_past_the_limit_are_refused() {
    let nested =
        |depth| npy(&("[(')]', ".repeat(depth) + "'|u1'" + &")]".repeat(depth)), false, "1,", &[7]);
    assert_eq!(from("a.npy", "", &nested(MOST_NESTED_RECORDS), "uchar").unwrap().bytes, [7]);
    for depth in [MOST_NESTED_RECORDS + 1, 500] {
        assert_eq!(
            from("a.npy", "", &nested(depth), "uchar").unwrap_err().code,
            Code::LimitExceeded
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 2000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_table_reads_the_same_however_it_is_saved(
        rows in prop::collection::vec(prop::array::uniform3(-4000i32..4000), 1..5),
        (separator, mark) in prop::sample::select(vec![(",", "."), (", ", "."), (";", ","), (";", "."), ("\t", ","), (" ", "."), ("|", ".")]),
        ending in prop::sample::select(vec!["\n", "\r\n", "\r", " \n\n"]),
        start in prop::sample::select(vec!["", "\u{feff}", "# made today\n", "\n"]),
    ) {
        let value = |quarters: &i32| *quarters as f32 / 4.0;
        let line = |row: &[i32; 3]| row.iter().map(|n| format!("{:.2}", value(n)).replace('.', mark)).collect::<Vec<_>>().join(separator) + ending;
        let text = format!("{start}{}", rows.iter().map(line).collect::<String>());
        let loaded = from("a.csv", "", text.as_bytes(), "float").unwrap();
        let wanted: Vec<u8> = rows.iter().flatten().flat_map(|n| value(n).to_le_bytes()).collect();
        prop_assert_eq!((loaded.bytes, loaded.sides), (wanted, vec![rows.len(), 3]));
    }

    #[test]
    fn a_slice_of_an_array_has_the_entries_that_its_indices_name(
        axes in prop::array::uniform3((0..3usize, 1..4usize, 0..2usize)),
        is_fortran in any::<bool>(),
    ) {
        let [a, b, c] = axes.map(|(before, within, after)| before + within + after);
        let [layers, rows, columns] = axes.map(|(before, within, _)| before..before + within);
        let numbers = Vec::from_iter(0..(a * b * c) as u8);
        let bytes = npy("'|u1'", is_fortran, &format!("{a}, {b}, {c}"), &numbers);
        let slices = format!("[{layers:?}][{rows:?}][{columns:?}]").replace("..", ":");
        let mut wanted = Vec::new();
        for (z, y) in layers.flat_map(|z| rows.clone().map(move |y| (z, y))) {
            let at = |x| if is_fortran { (x * b + y) * a + z } else { (z * b + y) * c + x };
            wanted.extend(columns.clone().map(|x| at(x) as u8));
        }
        prop_assert_eq!(from("a.npy", &slices, &bytes, "uchar").unwrap().bytes, wanted);
    }

    #[test]
    fn a_damaged_file_gives_whole_rows_or_an_error_with_help(
        which in 0..6usize,
        edits in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 0..4),
        end in any::<prop::sample::Index>(),
        cut in any::<bool>(),
    ) {
        let (name, mut bytes) = samples().get(which).cloned().unwrap_or(("a.jpg", jpeg()));
        for (at, byte) in edits {
            *at.get_mut(&mut bytes) = byte;
        }
        if cut {
            bytes.truncate(end.index(bytes.len()));
        }
        match from(name, "", &bytes, "uchar") {
            Ok(loaded) => prop_assert_eq!(loaded.bytes.len(), loaded.sides.iter().product::<usize>()),
            Err(error) => prop_assert!(error.code == Code::LimitExceeded || !error.help.is_empty()),
        }
    }
}
