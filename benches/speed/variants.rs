//! Circles and best play against greedy, in the library on one thread.

use game_analyzer::Strategy::{Best, Greedy};
use game_analyzer::{Position, Shape, Strategy, predict, trace_variant};

use crate::measure::{Target, compare, seconds};
use crate::rolling_row;
use crate::solver::{sorted, v_shaped};
use crate::support::random;

/// The outcome and the whole line.
fn play(nums: &[i64], shape: Shape, strategies: [Strategy; 2]) -> f64 {
    let nums = nums.to_vec();
    seconds(|| trace_variant(nums, shape, strategies).unwrap())
}

pub async fn run() {
    let row = Position::new(sorted(1_000_000)).unwrap();
    for (shape, make) in [
        ("random", random as fn(usize) -> Vec<i64>),
        ("sorted", sorted),
        ("V-shaped", v_shaped),
        ("constant", |len| vec![7; len]),
    ] {
        let [short, medium, long] = [100_000, 1_000_000, 10_000_000].map(make);
        let circle = |nums: &[i64]| play(nums, Shape::Circle, [Best; 2]);
        let million = format!("A circle of 1 million {shape} numbers");
        let ten_million = format!("A circle of 10 million {shape} numbers");
        let (target, ours) = (Target::Time(16.0), async || circle(&medium));
        compare([&million, "100,000"], target, 7, ours, async || {
            circle(&short)
        })
        .await;
        compare(
            [&ten_million, "1 million"],
            target,
            3,
            async || circle(&long),
            ours,
        )
        .await;
        let theirs = async || seconds(|| predict(&row));
        compare(
            [&million, "Solving a sorted row of as many"],
            Target::Time(40.0),
            7,
            ours,
            theirs,
        )
        .await;
    }

    let nums = random(20_000);
    for (name, shape, bound) in [("row", Shape::Row, 1.0), ("circle", Shape::Circle, 3.0)] {
        compare(
            [
                &format!("The line against greedy, in a {name} of 20,000"),
                "The rolling row",
            ],
            Target::Time(bound),
            5,
            async || play(&nums, shape, [Best, Greedy]),
            async || seconds(|| rolling_row::lead::<()>(&nums, &|| Ok(()))),
        )
        .await;
    }
}
