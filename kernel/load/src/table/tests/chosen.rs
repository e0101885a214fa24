use super::{GRID, LINE, length, load, load_by};

#[track_caller]
fn floats(call: &str, text: &str) -> Vec<f32> {
    let loaded = load_by(call, text, "float", GRID).unwrap_or_else(|it| panic!("{text:?}: {it:?}"));
    loaded.bytes.as_chunks().0.iter().map(|bytes| f32::from_le_bytes(*bytes)).collect()
}

#[track_caller]
fn refusal(rest: &str, text: &str) -> String {
    let error = load_by(&format!("load('t.csv', {rest})"), text, "float", GRID).expect_err(text);
    format!("{}; {}", error.message, error.help)
}

const WEATHER: [&str; 13] = [
    "date,temp,rain\n2024-01-01,3.5,1\n2024-01-02,-4,0.25\n",
    "\u{feff}Date;Temp;Rain\r\n01.02.2024;3,5;1\r\n02.02.2024;-4;0,25\r\n",
    "Weather, by day\n\nwhen,Temp (°C),Rain [mm],\n1/2/24 12:00,3.5,1,\n,,,\n1/3/24 12:00,-4,0.25,",
    "city,temp,rain,note\n\"Oslo, NO\",3.5,1,\nSan José,-4,0.25,wet; cold",
    "city\ttemp\train\nNew York 1\t3.5\t1\nLe Mans 24\t-4\t0.25",
    "day  temp rain\nMon  3.5  1\nTue  -4   0.25",
    "# date,temp,rain\n2024-01-01,3.5,1\n2024-01-02,-4,0.25\n# the end",
    "date,temp,rain\n,°C,mm\n2024-01-01,3.5,1\n2024-01-02,-4,0.25",
    ",date,temp,rain\n0,2024-01-01,3.5,1\n1,2024-01-02,-4,0.25",
    "\"temp\" \"rain\"\n\"Oslo\" 3.5 1\n\"Rome\" -4 0.25",
    "temp,wind,rain,city\n3.5,,1,Oslo\n-4,7,0.25,Rome",
    "\"city\",\"temp\",\"rain\"\n\"Oslo\",\"3,5\",\"1\"\n\"Rome\",\"-4\",\"0,25\"",
    "city | temp | rain\nOslo | 3.5 | 1\nRome | -4 | 0.25",
];

#[test]
fn columns_are_chosen_by_name_in_any_order() {
    for text in WEATHER {
        assert_eq!(floats("load('t.csv', 'temp', 'rain')", text), [3.5, 1., -4., 0.25]);
        assert_eq!(floats("load('t.csv', 'rain', 'temp', 'rain')[1:]", text), [0.25, -4., 0.25]);
    }
    assert_eq!(floats("load('t.csv', 3, 2)", WEATHER[0]), [1., 3.5, 0.25, -4.]);
    assert_eq!(floats("load('t.csv', 'rain', 2)", WEATHER[1]), [1., 3.5, 0.25, -4.]);
    assert_eq!(floats("load('t.csv')[:][1:]", WEATHER[0]), [3.5, 1., -4., 0.25]);
    assert_eq!(floats("load('t.csv', 1)", "1,5\n2,5"), [1., 2.]);
}

#[test]
fn the_error_for_dates_or_names_gives_the_load_that_works() {
    let others = [
        "Oslo,3.5,1\nRome,-4,0.25",
        "country,2023,2024\nNO,3.5,1\nIT,-4,0.25",
        "day,v,v\nMon,3.5,1\nTue,-4,0.25",
        "day,\"a \"\"b\"\"\",c\nMon,3.5,1\nTue,-4,0.25",
    ];
    for text in WEATHER.into_iter().chain(others) {
        let cure = |ty, shape: &[_]| {
            let help = load(text, ty, shape).expect_err(text).help.clone();
            let call = help.split('`').nth(1).unwrap_or_else(|| panic!("{text:?}: {help}"));
            assert!(
                call.starts_with("load(") && load_by(call, text, ty, shape).is_ok(),
                "{text:?}: {help}"
            );
            floats(call, text)
        };
        assert_eq!(cure("float", GRID), [3.5, 1., -4., 0.25], "{text:?}");
        assert_eq!(cure("float2", LINE), [3.5, 1., -4., 0.25], "{text:?}");
        assert_eq!(cure("float", &length(2)), [3.5, -4.], "{text:?}");
    }
    assert!(
        load(WEATHER[0], "float", GRID)
            .unwrap_err()
            .help
            .ends_with(r#"`load("t.csv", "temp", "rain")`"#)
    );
}

#[test]
fn a_choice_that_cannot_be_met_says_why() {
    for (rest, text, cause) in [
        ("'tmep'", WEATHER[0], "did you mean `temp`?"),
        ("'temp', 'snowfall'", WEATHER[0], "`snowfall`; it has `date`, `temp`, `rain`"),
        ("'Temp (°F)'", WEATHER[2], "no column named"),
        ("'date'", WEATHER[0], "row 2, column 1: `2024-01-01` is not a number"),
        ("0", WEATHER[0], "from 1 to 3"),
        ("4", WEATHER[0], "from 1 to 3"),
        ("'a'", "1,2,3", "choose them by number"),
        ("'v'", "v,v\n1,2", "1 or 2"),
        ("'v'", "city,v\nOslo,\nRome,2", "row 2, column 2: the cell is empty"),
        ("2", "city,v\nOslo,NA\nRome,2", "row 2, column 2: `NA`"),
        ("'v'", "city,v\nOslo,1,5\nRome,2,5", "2 names, but row 2 has 3 columns"),
        ("2", "city,v\nOslo,1,5\nRome,2,5", "could be two numbers"),
        ("'v'", "city,v\nRome,2\nOslo, NO,1", "3 columns in row 3"),
        ("2, 3", "country,2023,2024\nNO,3.5,1", "could be the columns' names"),
    ] {
        let said = refusal(rest, text);
        assert!(said.contains(cause), "{rest} of {text:?}: {said}");
    }
}

#[test]
fn a_row_of_totals_is_mentioned() {
    let (call, text) = ("load('t.csv', 'v')", "day,v\nMon,1\nTue,2\nTotal,3");
    let loaded = load_by(call, text, "float", LINE).unwrap();
    assert!(loaded.remarks.join("; ").ends_with("`Total,3` too, which `[:-1]` would leave out"));
    assert_eq!(floats(&format!("{call}[:-1]"), text), [1., 2.]);
}
