use super::*;

fn runs(median: u64) -> Runs {
    Runs::new(vec![median * 9 / 10, median * 99 / 100, median, median * 101 / 100, median * 2])
}

fn sweep(rounds: impl IntoIterator<Item = (Number, u64)>) -> Sweep {
    let mut sweep = Sweep::new(vec!["T".to_owned()]);
    for (value, median) in rounds {
        sweep.add(
            (2, "k"),
            vec![value],
            runs(median),
            Some(Moved { bytes: 8000, is_estimate: false }),
        );
    }
    sweep
}

fn text(medians: impl IntoIterator<Item = u64>) -> String {
    sweep(std::iter::zip((0..).map(Number::Int), medians)).show().plain().to_owned()
}

#[test]
fn only_a_time_that_stands_out_is_marked() {
    let clear = text([4000, 1000, 2000]);
    assert!(clear.contains("1  1.00 µs   990 ns to 1.01 µs  8.00 kB  8.00  fastest\n"), "{clear}");
    assert!(clear.contains("The fastest is T = 1, 2.0× faster than the next."));
    assert!(!text([4000, 1000, 1050]).contains("fastest"));
    assert!(!text([1000]).contains("fastest"));
}

#[test]
fn a_long_sweep_is_abridged_around_its_fastest() {
    let text = text((0..5000).map(|round| if round == 2500 { 1000 } else { 9000 }));
    assert!(text.lines().count() < MOST_ROWS + 10);
    assert!(text.lines().any(|line| line.starts_with("2500") && line.ends_with("fastest")));
}

#[test]
fn any_values_and_times_can_be_drawn() {
    let values = [0.0, -1.0, 1e-320, 0.1, 1.0, 1.0 + f64::EPSILON, 1e18, 1e299, f64::MAX, f64::NAN];
    for (a, b, c) in (0..1000)
        .map(|it| (it / 100, it / 10 % 10, it % 10))
        .filter(|it| it.0 <= it.1 && it.1 <= it.2)
    {
        let rounds = [a, b, c].map(|at| (Number::Float(values[at]), 10u64.pow(at as u32) - 1));
        assert!(sweep(rounds).show().plain().starts_with("k over T: 3 timings"));
    }
}
