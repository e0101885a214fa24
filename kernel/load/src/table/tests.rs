mod chosen;

use crate::{Loaded, Target};
use clbook_language::{Field, Shape, Struct, Type};
use clbook_report::{Code, Result};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const LINE: &[Option<usize>] = &[None];
const GRID: &[Option<usize>] = &[None, None];

fn length(n: usize) -> Vec<Option<usize>> {
    vec![Some(n)]
}

fn sides(rows: usize, columns: usize) -> Vec<Option<usize>> {
    vec![Some(rows), Some(columns)]
}

/// A built-in type, or a struct such as `float2 at, float mass`.
fn element(text: &str) -> Type {
    Type::named(text).unwrap_or_else(|| {
        let (mut fields, mut size) = (Vec::new(), 0);
        for (spelling, name) in text.split(", ").map(|field| field.split_once(' ').unwrap()) {
            let (ty, offset) = (Type::named(spelling).unwrap(), size);
            size += ty.size();
            fields.push(Field { name: name.into(), offset, ty, spelling: spelling.into() });
        }
        Type::Struct(Struct { name: "S".into(), size, align: 1, is_union: false, fields }.into())
    })
}

const BODY: &str = "float x, float y, float mass";

fn load(text: &str, ty: &str, shape: impl Into<Vec<Option<usize>>>) -> Result<Loaded> {
    load_by("load('t.csv')", text, ty, shape)
}

fn load_by(
    call: &str,
    text: &str,
    ty: &str,
    shape: impl Into<Vec<Option<usize>>>,
) -> Result<Loaded> {
    let (file, element, shape) = (crate::tests::parse(call), element(ty), Shape(shape.into()));
    super::read(
        text.as_bytes(),
        text.len() as u64,
        &Target::new(&file, &element, &shape, &|_| Ok(())),
    )
}

#[track_caller]
fn gives(text: &str, ty: &str, shape: impl Into<Vec<Option<usize>>>, wanted: &[f64]) -> String {
    let loaded =
        load(text, ty, shape).unwrap_or_else(|error| panic!("{text:?}: {}", error.message));
    let (element, mut numbers) = (element(ty), Vec::new());
    for bytes in loaded.bytes.chunks(element.size()) {
        numbers
            .extend(element.leaves().iter().map(|it| it.scalar.read(&bytes[it.offset..]).as_f64()));
    }
    assert_eq!(numbers, wanted, "{text:?}");
    loaded.remarks.join("; ")
}

#[track_caller]
fn refuses(text: &str, ty: &str, shape: impl Into<Vec<Option<usize>>>, cause: &str) {
    let error = load(text, ty, shape).expect_err(text);
    let said = format!("{} {}", error.message, error.help);
    assert!(error.code == Code::BadFile && said.contains(cause), "{text:?}: {said}");
}

#[test]
fn a_header_is_matched_by_name_however_it_is_written() {
    for header in [
        "mass,x,y",
        "# mass,x,y",
        "#MASS, X, Y",
        "# mass x y",
        "## columns: mass; x; y",
        "# mass [kg] x [m] y [m]",
        "\"Mass\n(kg)\",\"X (m)\",\"Y (m)\"",
        "Bodies\n\nmass,x,y\nkg,m,m",
        "mass,x,y\n(kg),(m),-",
        "# mass,x,y\n# made today",
        "mass,x,y\n# x,y,mass",
    ] {
        for separator in [",", ";", "\t", " "] {
            let rows = "9,1,2\n8,3,4\n".replace(',', separator);
            let said = gives(&format!("{header}\n{rows}"), BODY, LINE, &[1., 2., 9., 3., 4., 8.]);
            assert!(said.ends_with("matched its columns by name"), "{said}");
        }
    }
    gives("# y,x\n2,1", "int2", LINE, &[1., 2.]);
    gives("mass,At Y (m),x\n9,2,1", "float2 at, float mass", LINE, &[1., 2., 9.]);
    gives("X,x\n2,1", "int x, int X", LINE, &[1., 2.]);
    gives("#,mass,x,y\n1,9,1,2", BODY, LINE, &[1., 2., 9.]);
    gives(",mass,x,y\n5,9,1,2\n3,8,3,4", BODY, LINE, &[1., 2., 9., 3., 4., 8.]);
    gives("\"mass\" \"x\" \"y\"\n\"1\" 9 1 2", BODY, LINE, &[1., 2., 9.]);
}

#[test]
fn columns_that_name_no_member_are_skipped() {
    let said = gives("name,y,x,note\nEarth,2,1,\nMars,4,3,red", "int2", LINE, &[1., 2., 3., 4.]);
    assert!(said.contains("skipped 2 columns (`name`, `note`)"), "{said}");
    gives("x,y,vx,vy\n1,2,3,4", "int2", LINE, &[1., 2., 3., 4.]);
    refuses("id,x,y,t\n1,2,3,4\n1,3,4", "int2", LINE, "3 columns in row 3");
}

#[test]
fn names_in_another_order_are_not_passed_over() {
    for header in ["m,x,y", "# m x y", "# mass,px,py", "body_mass,pos_x,pos_y"] {
        refuses(&format!("{header}\n9,1,2"), BODY, LINE, "would be loaded into");
    }
    refuses("y,x,y,x\n1,2,3,4", "int2", LINE, "would be loaded into");
    refuses("x,y,m,id\n1,2,3,4", BODY, LINE, "no column is named `mass`");
    for header in ["x,y,m", "a,b,c", "# mass of bodies", "pos_x,pos_y,body_mass"] {
        assert!(
            gives(&format!("{header}\n1,2,9"), BODY, LINE, &[1., 2., 9.]).contains("in the order")
        );
    }
}

#[test]
fn thousands_are_not_taken_for_columns_or_decimals() {
    for text in [
        "1,000\n2,500",
        "Sums, in euros\n1,250\n12,500",
        "1 000\n2 500",
        "999\n1,000,000",
        "1,234.5\n2,000.5",
    ] {
        for (ty, shape) in [("float", LINE), ("float", GRID), ("long", LINE)] {
            refuses(text, ty, shape, "thousands");
        }
    }
    refuses("price\n1,000\n2,500", "float", length(2), "write it as `1000` or as `1.000`");
    gives("price\n1000\n2500", "float", length(2), &[1000., 2500.]);
    gives("price\n1.000\n2.500", "float", length(2), &[1., 2.5]);
    gives("1,000\n2,500", "float", sides(2, 2), &[1., 0., 2., 500.]);
    assert_eq!(gives("1,000\n2,500", "int", length(2), &[1000., 2500.]), "read `1,000` as 1000");
    gives("1 000\n2 500", "float", length(2), &[1000., 2500.]);
    refuses("1.250;2", "float", LINE, "write it as `1250` or as `1.2500`");
    gives("1.2500;2", "float", LINE, &[1.25, 2.]);
    assert_eq!(gives("1,250;2", "float", LINE, &[1.25, 2.]), "read `1,250` as 1.25");
}

#[test]
fn commas_within_the_numbers_of_several_columns_are_noticed() {
    refuses("7.5,1,000\n8.5,2,500", "float", GRID, "row 1: `1,000` could be");
    refuses("1,000\n2,500", "float2", LINE, "row 1: `1,000` could be");
    refuses("a,b\n1,5,2,5", "float", GRID, "row 2: `1,5` could be");
    gives("a,b,c,d\n1,5,2,5", "float", GRID, &[1., 5., 2., 5.]);
    gives("a,b\n1,5,2,5", "float", sides(1, 4), &[1., 5., 2., 5.]);
}

#[test]
fn plain_columns_are_not_doubted() {
    gives("100,200\n300,400", "int", LINE, &[100., 200., 300., 400.]);
    gives("100 200\n300 400", "float", GRID, &[100., 200., 300., 400.]);
    gives("50,100,150", "float", LINE, &[50., 100., 150.]);
    gives("id,price\n1,000\n2,500", "float", GRID, &[1., 0., 2., 500.]);
    gives("# id,price\n1,250\n2,500", "float", LINE, &[1., 250., 2., 500.]);
    gives("1,2\n3.5,4.5", "float", GRID, &[1., 2., 3.5, 4.5]);
    gives("2023,5\n2024,7", "int", GRID, &[2023., 5., 2024., 7.]);
    gives("Results, so far\n1,2,3", "int", GRID, &[1., 2., 3.]);
    gives("Run 3\nSensor 1,Sensor 2\n1.5,2", "float", GRID, &[1.5, 2.]);
    gives("1,5 2,5", "float", GRID, &[1.5, 2.5]);
}

#[test]
fn a_decimal_comma_needs_a_sign_of_it() {
    refuses("1,5\n2,5", "float", LINE, "`[2][2]`; for decimal commas, as `[2]`");
    gives("1,5\n2,5", "float", length(2), &[1.5, 2.5]);
    gives("1,5\n2,5", "float", sides(2, 2), &[1., 5., 2., 5.]);
    gives("mass\n1,5\n2", "float", LINE, &[1.5, 2.]);
}

#[test]
fn numbers_that_may_be_names_are_settled_by_the_user() {
    for text in [
        "2023,2024\n1.5,2.5",
        "Sales\n2024;2023\n7;8",
        "# Sales, by year\n2023,2024\n7,8",
        "0,1\n.5,.25",
        "10 20\n1.5 2.5\n3.5 4.5",
        "2023\n1.5",
    ] {
        refuses(text, "float", GRID, "could be the columns' names");
    }
    let text = "2023,2024\n1.5,2.5";
    refuses(
        text,
        "float",
        LINE,
        "put `#` before the row; if they are values, write `2023` as `2023.0`",
    );
    gives(&format!("#{text}"), "float", GRID, &[1.5, 2.5]);
    gives(&text.replace("2023", "2023.0"), "float", GRID, &[2023., 2024., 1.5, 2.5]);
    gives(text, "float", sides(2, 2), &[2023., 2024., 1.5, 2.5]);
    gives(&format!("from,to\n{text}"), "float", GRID, &[2023., 2024., 1.5, 2.5]);
    assert_eq!(
        gives(text, "float", sides(1, 2), &[1.5, 2.5]),
        "skipped 1 header row (`2023,2024`)"
    );
}

#[test]
fn a_gap_in_a_single_column_may_be_a_missing_value() {
    for text in ["1\n\n3", "1\r\n \r\n3", "v\n\n3", "1,\n,\n3,", "1\n\"\"", "1\n\n2\n\n3"] {
        refuses(text, "float", LINE, "row 2: the row is empty");
    }
    gives("Title\n\"\"\nv\n1", "float", LINE, &[1.]);
    refuses("v\n１２\n3", "float", LINE, "row 2, column 1");
    refuses("1\n\n3", "float", length(3), "row 2: the row is empty");
    assert_eq!(gives("1\n\n3", "float", length(2), &[1., 3.]), "skipped 1 empty row");
    assert_eq!(gives("1\r\r\n3\r\r\n", "float", LINE, &[1., 3.]), "");
}

#[test]
fn any_comment_is_skipped_and_mentioned() {
    for comment in [
        "#Made by me, 2026",
        "#NOTE",
        "  #3,4",
        "#Why?",
        "#TODO! ask",
        "####",
        "#,,",
        "# 5\" disks",
    ] {
        for text in [format!("{comment}\n1,2\n3,4"), format!("1,2\n{comment}\n3,4")] {
            let said = gives(&text, "int", GRID, &[1., 2., 3., 4.]);
            assert_eq!(said, format!("skipped 1 comment (`{}`)", comment.trim()));
        }
    }
}

#[test]
fn a_spreadsheets_error_is_no_comment() {
    for value in ["#N/A", "#DIV/0!", "#NAME?", "#WERT!", "#NV", "####"] {
        refuses(&format!("1,2\n{value},4"), "float", GRID, "row 2, column 1");
        refuses(&format!("{value},2\n3,4"), "float", GRID, "row 1, column 1");
    }
}

#[test]
fn all_that_is_skipped_is_said() {
    assert_eq!(
        gives("Title\n\n,a,b,\n,1,2,\n,,,\n# end", "int", GRID, &[1., 2.]),
        "skipped 1 comment (`# end`); skipped 2 header rows (`Title`, `,a,b,`); \
         skipped 2 empty rows; skipped 2 empty columns"
    );
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 5000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn any_text_gives_whole_elements_or_an_error_with_help(
        text in "([,;\t \"#.:(é\r]|\n|\n|,|x|y|mass|0|1|000|2023){0,24}",
        rest in prop::sample::select(vec![")", ")", ")[1:]", ")[:][1]", ", 2)", ", 'x')", ", 'y', 1, 1)[0]"]),
        ty in prop::sample::select(vec!["float", "int", "int2", BODY]),
        shape in prop::sample::select(vec![LINE.to_vec(), GRID.to_vec(), length(2), sides(2, 2)]),
    ) {
        match load_by(&format!("load('t.csv'{rest}"), &text, ty, shape) {
            Ok(loaded) => prop_assert!(loaded.bytes.len().is_multiple_of(element(ty).size())),
            Err(error) => prop_assert!(!error.help.is_empty()),
        }
    }
}
