//! Games of wide and decimal numbers, and a big-number table that shares no code with the solver.

use game_analyzer::Side;
use num_bigint::BigInt;
use rand::{RngExt, rngs::StdRng};

/// `units` over ten to the power `places`.
#[derive(Clone, Copy, Debug)]
pub struct Number {
    pub units: i128,
    pub places: usize,
}

impl Number {
    pub fn whole(self) -> Option<i64> {
        i64::try_from(self.units).ok().filter(|_| self.places == 0)
    }

    /// In one of its spellings.
    pub fn spelled(self, rng: &mut StdRng) -> String {
        let (units, places) = (BigInt::from(self.units), self.places);
        match rng.random_range(0..4) {
            0 => format!("{units}e-{places}"),
            1 => format!("{}E+2", with_point(&units, places + 2)),
            2 => with_point(&(units * 1_000), places + 3),
            _ => plain(&units, places),
        }
    }
}

fn with_point(units: &BigInt, places: usize) -> String {
    let digits = "0".repeat(places) + &units.magnitude().to_string();
    let (whole, fraction) = digits.split_at(digits.len() - places);
    let sign = if *units < BigInt::ZERO { "-" } else { "" };
    format!("{sign}{}.{fraction}", whole.parse::<BigInt>().unwrap())
}

fn plain(units: &BigInt, places: usize) -> String {
    let text = with_point(units, places);
    text.trim_end_matches('0').trim_end_matches('.').to_owned()
}

/// Stretches of full-range, tie-heavy, price-like and very fine numbers, some of them sorted.
pub fn game(rng: &mut StdRng, max_stretch: usize) -> Vec<Number> {
    let mut game = Vec::new();
    for _ in 0..rng.random_range(0..4) {
        let (bound, most_places) = [
            (1 << 63, 0),
            (1 << 63, 9),
            (2, 0),
            (2, 1),
            (1_000, 0),
            (99_999, 2),
            (10i128.pow(18), 15),
        ][rng.random_range(0..7)];
        let number = |rng: &mut StdRng| Number {
            units: rng.random_range(-bound..bound),
            places: rng.random_range(0..=most_places),
        };
        let mut stretch =
            Vec::from_iter((0..rng.random_range(0..=max_stretch)).map(|_| number(rng)));
        match rng.random_range(0..5) {
            0 => stretch.sort_by_key(|number| number.units),
            1 => stretch.sort_by_key(|number| -number.units),
            _ => {}
        }
        game.extend(stretch);
    }
    game
}

/// Panics unless every move of `line` is optimal. Returns the two scores and the margin, as text.
pub fn play(game: &[Number], line: &[Side]) -> [String; 3] {
    replay(game, line, 0).1
}

/// The same for the moves after the `played` first. Before that, each move's value and scores.
pub fn replay(game: &[Number], line: &[Side], played: usize) -> (Vec<[String; 3]>, [String; 3]) {
    let places = game.iter().map(|number| number.places).max().unwrap_or(0);
    let scaled =
        |number: &Number| number.units * BigInt::from(10).pow((places - number.places) as u32);
    let (nums, n) = (Vec::from_iter(game.iter().map(scaled)), game.len());
    // `best[i][j]` is the most that the player to move takes from `nums[i..j]`.
    let mut best = vec![vec![BigInt::ZERO; n + 1]; n + 1];
    for i in (0..n).rev() {
        let mut sum = BigInt::ZERO;
        for j in i + 1..=n {
            sum += &nums[j - 1];
            best[i][j] = &sum - (&best[i + 1][j]).min(&best[i][j - 1]);
        }
    }

    assert_eq!(line.len(), n);
    let (mut i, mut j, mut scores) = (0, n, [BigInt::ZERO, BigInt::ZERO]);
    let mut moves = Vec::new();
    for (ply, &side) in line.iter().enumerate() {
        let least = (&best[i + 1][j]).min(&best[i][j - 1]);
        let value = &nums[if side == Side::Left { i } else { j - 1 }];
        scores[ply % 2] += value;
        moves.push([value, &scores[0], &scores[1]].map(|figure| plain(figure, places)));
        (i, j) = if side == Side::Left {
            (i + 1, j)
        } else {
            (i, j - 1)
        };
        assert!(
            ply < played || &best[i][j] == least,
            "ply {ply} of {game:?}"
        );
    }
    let [one, two] = scores;
    assert!(played > 0 || one == best[0][n]);
    (
        moves,
        [&one, &two, &(&one - &two)].map(|figure| plain(figure, places)),
    )
}
