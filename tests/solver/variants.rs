//! Circles and greedy players, held to a minimax that shares no code with the library.

use std::collections::HashMap;

use game_analyzer::Strategy::{self, Best, Greedy};
use game_analyzer::{
    Error, Level, Position, Scores, Shape, Side, choose_move, predict, trace, trace_variant,
};
use proptest::prelude::{prop_assert_eq, proptest};
use rand::{RngExt, SeedableRng, rngs::StdRng};

use crate::arrays::{array, seeded, sequences};

const PAIRS: [[Strategy; 2]; 4] = [
    [Best, Best],
    [Best, Greedy],
    [Greedy, Best],
    [Greedy, Greedy],
];

/// Remembers what each player still gets from each part of one row.
struct Minimax {
    row: Vec<i64>,
    strategies: [Strategy; 2],
    known: HashMap<(usize, usize), [i128; 2]>,
}

impl Minimax {
    fn new(nums: &[i64], opening: usize, strategies: [Strategy; 2]) -> Self {
        let (row, known) = (
            [&nums[opening..], &nums[..opening]].concat(),
            HashMap::new(),
        );
        Self {
            row,
            strategies,
            known,
        }
    }

    fn mover(&self, (i, j): (usize, usize)) -> usize {
        (self.row.len() - (j - i)) % 2
    }

    fn scores_after(&mut self, (i, j): (usize, usize), side: Side) -> [i128; 2] {
        let (index, rest) = match side {
            Side::Left => (i, (i + 1, j)),
            Side::Right => (j - 1, (i, j - 1)),
        };
        let mut scores = self.scores(rest);
        scores[self.mover((i, j))] += i128::from(self.row[index]);
        scores
    }

    fn scores(&mut self, part: (usize, usize)) -> [i128; 2] {
        if part.0 == part.1 {
            return [0; 2];
        }
        if !self.known.contains_key(&part) {
            let side = self.side(part);
            let scores = self.scores_after(part, side);
            self.known.insert(part, scores);
        }
        self.known[&part]
    }

    /// Left on a tie.
    fn side(&mut self, part: (usize, usize)) -> Side {
        let mover = self.mover(part);
        let [left, right] = match self.strategies[mover] {
            Best => [Side::Left, Side::Right].map(|side| self.scores_after(part, side)[mover]),
            _ => [part.0, part.1 - 1].map(|index| self.row[index].into()),
        };
        if left >= right {
            Side::Left
        } else {
            Side::Right
        }
    }
}

fn check(nums: &[i64], shape: Shape, strategies: [Strategy; 2]) {
    let (n, case) = (nums.len(), format!("{nums:?} {shape:?} {strategies:?}"));
    let is_opened = shape == Shape::Circle && n > 0;
    let worth = |k: &usize| match strategies[0] {
        Best => Minimax::new(nums, *k, strategies).scores_after((0, n), Side::Left)[0],
        _ => nums[*k].into(),
    };
    // Of several maxima, this gives the last.
    let opening = (0..n)
        .rev()
        .filter(|_| is_opened)
        .max_by_key(worth)
        .unwrap_or(0);
    let mut minimax = Minimax::new(nums, opening, strategies);
    let game = trace_variant(nums.to_vec(), shape, strategies).unwrap();
    let (outcome, mut part, mut scores) = (game.outcome(), (0, n), [0; 2]);
    assert_eq!(game.len(), n, "{case}");

    let opened = &[Side::Left][..usize::from(is_opened)];
    let mut line = trace(
        &Position::new(minimax.row.clone())
            .unwrap()
            .after(opened)
            .unwrap(),
    );
    for (ply, step) in game.enumerate() {
        let mut side = if is_opened && ply == 0 {
            Side::Left
        } else {
            minimax.side(part)
        };
        if strategies == [Best, Best] && ply >= opened.len() {
            // Trace has a tie rule of its own.
            let traced = line.next().unwrap().side;
            assert_eq!(
                minimax.scores_after(part, traced),
                minimax.scores(part),
                "{case}"
            );
            side = traced;
        }
        let index = (opening
            + if side == Side::Left {
                part.0
            } else {
                part.1 - 1
            })
            % n;
        part = if side == Side::Left {
            (part.0 + 1, part.1)
        } else {
            (part.0, part.1 - 1)
        };
        scores[ply % 2] += nums[index];
        assert_eq!(
            (
                step.ply,
                step.player as usize,
                step.side,
                step.index,
                step.value
            ),
            (ply + 1, ply % 2, side, index, nums[index]),
            "{case}"
        );
        assert_eq!([step.scores.one, step.scores.two], scores, "{case}");
    }
    assert_eq!([outcome.one, outcome.two], scores, "{case}");
}

fn check_all(nums: &[i64]) {
    for shape in [Shape::Row, Shape::Circle] {
        for strategies in PAIRS {
            check(nums, shape, strategies);
        }
    }
}

#[test]
fn every_small_array() {
    for nums in (0..=5).flat_map(|len| sequences(&[-1, 0, 1, 3], len)) {
        check_all(&nums);
    }
}

/// The opening of a circle between best players, by one prediction for each.
fn opening_by_trial(nums: &[i64]) -> Option<usize> {
    let margin = |&k: &usize| {
        let row = Position::new([&nums[k..], &nums[..k]].concat()).unwrap();
        predict(&row.after(&[Side::Left]).unwrap()).margin()
    };
    (0..nums.len()).rev().max_by_key(margin)
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn every_shape_and_pair_of_strategies(nums in array(14)) {
        check_all(&nums);
    }

    #[test]
    fn longer_rows_against_greedy(nums in array(70), greedy_first: bool) {
        check(&nums, Shape::Row, PAIRS[1 + usize::from(greedy_first)]);
    }

    #[test]
    fn longer_circles_open_where_trying_each_number_would(mut nums in array(150), turn in 0..150usize) {
        let turn = turn.min(nums.len());
        nums.rotate_left(turn);
        let first = trace_variant(nums.clone(), Shape::Circle, [Best; 2]).unwrap().next();
        prop_assert_eq!(first.map(|step| step.index), opening_by_trial(&nums));
    }

    #[test]
    fn the_greedy_level_plays_the_greedy_strategy_whatever_the_seed(nums in array(14), seed: u64) {
        let mut position = Position::new(nums.clone()).unwrap();
        for step in trace_variant(nums, Shape::Row, [Greedy; 2]).unwrap() {
            prop_assert_eq!(choose_move(&position, Level::Greedy, seed), Some(step.side));
            position = position.after(&[step.side]).unwrap();
        }
    }
}

#[test]
fn the_published_answers() {
    let outcome = |nums: &[i64], shape, strategies| {
        trace_variant(nums.to_vec(), shape, strategies)
            .unwrap()
            .outcome()
    };
    // SPOJ's TWENDS, Codeforces 381A, and the JOI's Cake 2.
    assert_eq!(
        outcome(&[3, 2, 10, 4], Shape::Row, [Best, Greedy]).margin(),
        7
    );
    assert_eq!(
        outcome(&[2, 2, 1, 5, 3, 8, 7, 3], Shape::Row, [Best, Greedy]).margin(),
        5
    );
    assert_eq!(
        outcome(&[4, 1, 2, 10], Shape::Row, [Greedy; 2]),
        Scores { one: 12, two: 5 }
    );
    assert_eq!(
        outcome(&[2, 8, 1, 10, 9], Shape::Circle, [Best, Greedy]).one,
        18
    );
}

#[test]
fn only_best_against_greedy_has_a_low_limit_and_all_have_the_bound() {
    let mut rng = StdRng::seed_from_u64(1);
    let long = Vec::from_iter((0..20_001).map(|_| rng.random_range(-99..=99)));
    for shape in [Shape::Row, Shape::Circle] {
        for strategies @ [one, two] in PAIRS {
            let result = trace_variant(long.clone(), shape, strategies);
            let is_refused = matches!(
                result,
                Err(Error::TooLargeForAlgorithm { limit: 20_000, .. })
            );
            assert_eq!((is_refused, result.is_ok()), (one != two, one == two));
            for nums in [vec![i64::MAX, 0, -1], vec![i64::MIN]] {
                assert_eq!(
                    trace_variant(nums, shape, strategies).unwrap_err(),
                    Error::ScoreOverflow
                );
            }
        }
    }
}
