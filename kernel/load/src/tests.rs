use super::*;
use clbook_report::Code;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use std::io::Cursor;

fn from(name: &str, bytes: &[u8], element: &str) -> Result<Loaded> {
    let element = Type::named(element).unwrap();
    let room = |size| match size {
        0..=0xfffff => Ok(()),
        _ => Err(Diagnostic::error(Code::LimitExceeded, "too large")),
    };
    let target = Target::new(name, &element, Shape::Grid(None, None), &room);
    read(Cursor::new(bytes), bytes.len() as u64, &target)
}

fn array() -> Vec<u8> {
    let header = "{'descr': '<i2', 'fortran_order': True, 'shape': (2, 3), }\n";
    let numbers = [1i16, 4, 2, 5, 3, 6].map(i16::to_le_bytes).concat();
    [b"\x93NUMPY\x01\x00", &[header.len() as u8, 0][..], header.as_bytes(), &numbers].concat()
}

fn picture() -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut writer = png::Encoder::new(&mut bytes, 3, 2).write_header().unwrap();
    writer.write_image_data(&[1, 2, 3, 4, 5, 6]).unwrap();
    writer.finish().unwrap();
    bytes
}

fn samples() -> [(&'static str, Vec<u8>); 3] {
    [("a.npy", array()), ("a.png", picture()), ("a.csv", b"x,y,z\n1,2,3\n4,5,6\n".to_vec())]
}

#[test]
fn each_format_gives_its_rows() {
    for (name, bytes) in samples() {
        let loaded = from(name, &bytes, "uchar").unwrap();
        assert_eq!((loaded.bytes, loaded.columns), (vec![1, 2, 3, 4, 5, 6], Some(3)), "{name}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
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
        let loaded = from("a.csv", text.as_bytes(), "float").unwrap();
        let wanted: Vec<u8> = rows.iter().flatten().flat_map(|n| value(n).to_le_bytes()).collect();
        prop_assert_eq!((loaded.bytes, loaded.columns), (wanted, Some(3)));
    }

    #[test]
    fn a_damaged_file_gives_whole_rows_or_an_error_with_help(
        which in 0..3usize,
        edits in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 0..4),
        end in any::<prop::sample::Index>(),
        cut in any::<bool>(),
    ) {
        let (name, mut bytes) = samples()[which].clone();
        for (at, byte) in edits {
            *at.get_mut(&mut bytes) = byte;
        }
        if cut {
            bytes.truncate(end.index(bytes.len()));
        }
        match from(name, &bytes, "uchar") {
            Ok(loaded) => prop_assert!(loaded.bytes.len().is_multiple_of(loaded.columns.unwrap())),
            Err(error) => prop_assert!(error.code == Code::LimitExceeded || !error.help.is_empty()),
        }
    }
}
