//! The reference: a table of the mover's best *score*, in `i128`. It shares no
//! code, and not even the recurrence, with the library.

use game_analyzer::{Evaluation, Side};

pub struct Oracle<'a> {
    nums: &'a [i64],
    /// `best[i][j]` is the most that the player to move takes from `nums[i..j]`.
    best: Vec<Vec<i128>>,
}

impl<'a> Oracle<'a> {
    pub fn new(nums: &'a [i64]) -> Self {
        let n = nums.len();
        let mut best = vec![vec![0; n + 1]; n + 1];
        for i in (0..n).rev() {
            let mut sum = 0;
            for j in i + 1..=n {
                sum += i128::from(nums[j - 1]);
                best[i][j] = sum - best[i + 1][j].min(best[i][j - 1]);
            }
        }
        Self { nums, best }
    }

    /// The final scores if play is optimal after `moves`.
    pub fn scores(&self, moves: &[Side]) -> [i128; 2] {
        let (mut i, mut j, mut scores) = (0, self.nums.len(), [0; 2]);
        for (ply, side) in moves.iter().enumerate() {
            let index = if *side == Side::Left { i } else { j - 1 };
            (i, j) = if *side == Side::Left {
                (i + 1, j)
            } else {
                (i, j - 1)
            };
            scores[ply % 2] += i128::from(self.nums[index]);
        }
        let rest: i128 = self.nums[i..j].iter().map(|&n| i128::from(n)).sum();
        scores[moves.len() % 2] += self.best[i][j];
        scores[1 - moves.len() % 2] += rest - self.best[i][j];
        scores
    }

    pub fn margin(&self, moves: &[Side]) -> i64 {
        let [one, two] = self.scores(moves);
        (one - two).try_into().unwrap()
    }

    pub fn evaluation(&self, moves: &[Side]) -> Evaluation {
        Evaluation {
            margin_if_left: self.margin(&[moves, &[Side::Left]].concat()),
            margin_if_right: self.margin(&[moves, &[Side::Right]].concat()),
        }
    }
}
