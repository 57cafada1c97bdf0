//! `Solver`: any numbers, in parts.

#[path = "../support/exact.rs"]
mod exact;

use game_analyzer::{Decimal, Error, Position, Side, Solution, Solver, predict, trace};
use proptest::prelude::*;
use rand::{RngExt, SeedableRng, rngs::StdRng};

use crate::arrays::{array, seeded, sequences};

fn finish(solver: Solver) -> (Solution, Vec<Side>) {
    let (solution, runs) = solver.finish().unwrap();
    let runs = Vec::from_iter(runs);
    assert!(runs.windows(2).all(|pair| pair[0].side != pair[1].side));
    assert!(runs.iter().all(|run| run.len > 0));
    let line = Vec::from_iter(runs.iter().flat_map(|run| vec![run.side; run.len as usize]));
    assert_eq!(solution.number_count, line.len() as u64);
    (solution, line)
}

fn figures(solution: Solution) -> [String; 3] {
    [
        solution.player_one_score,
        solution.player_two_score,
        solution.margin,
    ]
    .map(|figure| figure.to_string())
}

fn solve(texts: &[&str]) -> Result<[String; 3], Error> {
    let mut solver = Solver::new();
    for text in texts {
        solver.push(text.parse()?)?;
    }
    Ok(figures(solver.finish()?.0))
}

fn traced(nums: &[i64]) -> Vec<Side> {
    trace(&Position::new(nums.to_vec()).unwrap())
        .map(|step| step.side)
        .collect()
}

proptest! {
    #![proptest_config(seeded(300))]

    #[test]
    fn any_split_gives_the_prediction_and_the_trace(nums in prop_oneof![array(30), array(6_000)], seed: u64) {
        let (mut rng, mut solver, mut rest) = (StdRng::seed_from_u64(seed), Solver::new(), &nums[..]);
        while !rest.is_empty() {
            let part = rest.split_off(..rng.random_range(0..=rest.len())).unwrap();
            match rng.random_range(0..4) {
                0 => part.iter().for_each(|&number| solver.push(number.into()).unwrap()),
                _ => solver.extend(part).unwrap(),
            }
        }
        let (solution, line) = finish(solver);
        prop_assert_eq!(line, traced(&nums));
        let expected = predict(&Position::new(nums).unwrap());
        let expected_figures = [expected.scores.one, expected.scores.two, expected.margin()];
        prop_assert_eq!(figures(solution), expected_figures.map(|figure| figure.to_string()));
        prop_assert_eq!(solution.winner(), expected.winner());
    }

    #[test]
    fn wide_and_decimal_games_agree_with_a_big_number_table(seed: u64, long in prop::bool::weighted(0.04)) {
        let mut rng = StdRng::seed_from_u64(seed);
        // Long stretches pass through the sieve.
        let game = exact::game(&mut rng, if long { 400 } else { 20 });
        let mut solver = Solver::new();
        for part in game.chunk_by(|a, b| a.whole().is_some() == b.whole().is_some()) {
            match Option::<Vec<_>>::from_iter(part.iter().map(|number| number.whole())) {
                Some(nums) => solver.extend(&nums).unwrap(),
                None => part.iter().for_each(|number| solver.push(number.spelled(&mut rng).parse().unwrap()).unwrap()),
            }
        }
        let (solution, line) = finish(solver);
        prop_assert_eq!(figures(solution), exact::play(&game, &line));
    }
}

#[test]
fn the_tie_rule_holds_at_every_width() {
    for nums in (0..=6).flat_map(|len| sequences(&[-1, 0, 1], len)) {
        for exponent in [-38, -19, -18, 18, 19, 37] {
            let mut solver = Solver::new();
            for number in &nums {
                solver
                    .push(format!("{number}e{exponent}").parse().unwrap())
                    .unwrap();
            }
            assert_eq!(finish(solver).1, traced(&nums), "{nums:?}, {exponent}");
        }
    }
}

#[test]
fn whole_numbers_are_sifted_exactly_after_a_decimal() {
    let mut rng = StdRng::seed_from_u64(1);
    let nums = Vec::from_iter((0..5_000).map(|_| rng.random_range(-50..50)));
    // Any positive amount below 1 plays alike, and the finest needs 128 bits.
    let halved = Vec::from_iter(std::iter::once(1).chain(nums.iter().map(|number| 2 * number)));
    for first in ["0.5", "1e-30"] {
        let mut solver = Solver::new();
        solver.push(first.parse().unwrap()).unwrap();
        solver.extend(&nums).unwrap();
        assert_eq!(finish(solver).1, traced(&halved));
    }
}

#[test]
fn known_games() {
    assert_eq!(
        solve(&["1.50", "2.25", "9.99", "0.10"]).unwrap(),
        ["11.49", "2.35", "9.14"]
    );
    assert_eq!(solve(&[]).unwrap(), ["0", "0", "0"]);
    assert_eq!(
        solve(&["0.25", "-0.5", "0.75", "0.25"]).unwrap(),
        ["1", "-0.25", "1.25"]
    );
    let mut solver = Solver::new();
    solver.extend(&[i64::MIN; 3]).unwrap();
    assert_eq!(
        figures(finish(solver).0),
        [
            "-18446744073709551616",
            "-9223372036854775808",
            "-9223372036854775808"
        ]
    );
}

#[test]
fn the_sum_may_be_just_below_ten_to_the_38() {
    let nines = |count| "9".repeat(count);
    let (most, all_but_one) = (nines(38), nines(37) + "8");
    assert_eq!(solve(&[&most]).unwrap(), [&*most, "0", &most]);
    assert_eq!(
        solve(&[&all_but_one, "-1"]).unwrap(),
        [&*all_but_one, "-1", &most]
    );
    assert_eq!(solve(&[&nines(37), "0.9"]).unwrap()[2], nines(36) + "8.1");
    assert_eq!(
        solve(&["1e-38", "0"]).unwrap()[0],
        format!("0.{}1", "0".repeat(37))
    );
    for over in [
        &[&*most, "-1"][..],
        &["1e38"],
        &["1e37", "0.1"],
        &["0.1", "1e37"],
        &["1", "1e-38"],
        &["9e37", "1e-38"],
    ] {
        assert_eq!(solve(over), Err(Error::DecimalOverflow), "{over:?}");
    }
}

#[test]
fn no_answer_follows_an_overflow() {
    let mut solver = Solver::new();
    solver.push("1e-30".parse().unwrap()).unwrap();
    assert_eq!(solver.extend(&[i64::MAX]), Err(Error::DecimalOverflow));
    assert_eq!(solver.extend(&[]), Err(Error::DecimalOverflow));
    assert_eq!(solver.push(0.into()), Err(Error::DecimalOverflow));
    assert_eq!(solver.finish().err(), Some(Error::DecimalOverflow));
}

#[test]
fn decimal_text() {
    let padded = format!("1.{}", "0".repeat(98));
    for (text, expected) in [
        ("+007.10", "7.1"),
        ("-.5", "-0.5"),
        ("5.", "5"),
        ("-0.0", "0"),
        ("1e-5", "0.00001"),
        ("12.5E+3", "12500"),
        ("1200e-2", "12"),
        ("1e0000000002", "100"),
        ("0e99999999999999999999", "0"),
        (&padded, "1"),
    ] {
        assert_eq!(text.parse::<Decimal>().unwrap().to_string(), expected);
    }
    let price: Decimal = "-11.490".parse().unwrap();
    assert_eq!(
        (price.units(), price.places(), &*format!("{price:>8}")),
        (-1149, 2, "  -11.49")
    );

    let cause = |text: &str| text.parse::<Decimal>().unwrap_err().to_string();
    for text in [
        "",
        ".",
        "-",
        "e5",
        "1e",
        "1e+",
        "1e1.5",
        "1e2e3",
        "--1",
        "-+1",
        ".-5",
        "1.2.3",
        " 1",
        "1 ",
        "1,5",
        "1_0",
        "0x10",
        "NaN",
        "inf",
        "٣",
        "0e99999999x",
    ] {
        assert!(cause(text).contains("is not a decimal"), "{text}");
    }
    assert!(cause(&(padded + "0")).contains("100 bytes"));
    for text in ["1e-39", "1e-99999999999999999999"] {
        assert!(cause(text).contains("38 decimal places"));
    }
    for text in ["1e99999999999999999999", &"9".repeat(100)] {
        assert_eq!(text.parse::<Decimal>(), Err(Error::DecimalOverflow));
    }
}
