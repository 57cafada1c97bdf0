//! The textbook algorithms and their table.

use game_analyzer::{Algorithm, Error, Position, explain, predict, predict_with};
use proptest::prelude::*;

use crate::arrays::{array, game, seeded};
use crate::oracle::Oracle;

const LIMITS: [(Algorithm, usize); 4] = [
    (Algorithm::Minimax, 24),
    (Algorithm::Memoized, 2_000),
    (Algorithm::Table, 2_000),
    (Algorithm::RollingRow, 20_000),
];

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn all_five_algorithms_agree((nums, moves) in game(13)) {
        let start = Position::new(nums).unwrap();
        for position in [start.after(&moves).unwrap(), start] {
            let linear = predict_with(&position, Algorithm::Linear).unwrap();
            for (algorithm, _) in LIMITS {
                prop_assert_eq!(predict_with(&position, algorithm).unwrap(), linear);
            }
        }
    }

    #[test]
    fn the_table_holds_the_lead_of_every_run(nums in array(10)) {
        let rows = explain(&Position::new(nums.clone()).unwrap()).unwrap();
        let lead = |i, j| Oracle::new(&nums[i..=j]).margin(&[]);
        let row = |i| (i..nums.len()).map(|j| lead(i, j)).collect::<Vec<_>>();
        prop_assert_eq!(rows, (0..nums.len()).map(row).collect::<Vec<_>>());
    }
}

#[test]
fn each_algorithm_runs_at_its_limit_on_half_a_default_stack() {
    let position =
        |len| Position::new((0..len as i64).map(|i| i * i % 101 - 50).collect()).unwrap();
    for (algorithm, limit) in LIMITS {
        let thread = std::thread::Builder::new().stack_size(1 << 20);
        let run = thread.spawn(move || predict_with(&position(limit), algorithm));
        assert_eq!(run.unwrap().join().unwrap(), Ok(predict(&position(limit))));
        let refused = predict_with(&position(limit + 1), algorithm);
        assert!(matches!(refused, Err(Error::TooLargeForAlgorithm { .. })));
    }
    assert_eq!(explain(&position(500)).unwrap().len(), 500);
    assert!(explain(&position(501)).is_err());
}
