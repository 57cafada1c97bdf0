//! Groups many small games by their length, and solves each group in the narrowest lanes that are exact.
//!
//! Nobody has moved in these games. Their answers come in any order, each with its game's index.

use std::ops::Range;

use super::lanes::{Kernel, LANES, Lanes, Line, MAX_LENGTH, Opening, Places, Width};
use super::{Choice, Prediction};
use crate::game::Player;
use crate::native::{Avx2, vectorized};

/// Predicts the small ones of `games`, whose numbers `game` finds. Gives the indexes of the others, in order.
#[inline]
pub(crate) fn predict_small<'a>(
    games: Range<usize>,
    game: impl Fn(usize) -> &'a [i64],
    mut put: impl FnMut(usize, Prediction),
) -> Vec<usize> {
    solve::<Opening>(
        games,
        game,
        #[inline(always)]
        |index, (sum, evaluation, best_side)| {
            let choice = Choice {
                player: Player::One,
                best_side,
                evaluation,
            };
            put(index, Prediction::new(sum, choice));
        },
    )
}

/// The same for their lines. A line has a bit for each ply, which is set if that takes from the right.
#[inline]
pub(crate) fn trace_small<'a>(
    games: Range<usize>,
    game: impl Fn(usize) -> &'a [i64],
    put: impl FnMut(usize, u32),
) -> Vec<usize> {
    solve::<Line>(games, game, put)
}

/// Games of one length that wait for a lane each.
#[derive(Clone, Copy, Default)]
struct Group<'a> {
    len: usize,
    games: Lanes<(usize, &'a [i64])>,
}

#[inline(always)]
fn solve<'a, K: Kernel>(
    games: Range<usize>,
    game: impl Fn(usize) -> &'a [i64],
    mut put: impl FnMut(usize, K::Answer),
) -> Vec<usize> {
    let (mut groups, mut others) = ([Group::default(); MAX_LENGTH], Vec::new());
    let (room, avx2) = (&mut Places::new().0, Avx2::detect());
    vectorized(
        #[inline(always)]
        || {
            for index in games {
                let nums = game(index);
                let Some(group) = groups.get_mut(nums.len().wrapping_sub(1)) else {
                    others.push(index);
                    continue;
                };
                if let Some(avx2) = avx2 {
                    // The next games mostly follow in memory, but are read in an order that no processor foresees.
                    avx2.prefetch(nums.as_ptr().wrapping_add(256));
                    avx2.prefetch(nums.as_ptr().wrapping_add(264));
                }
                group.games[group.len % LANES] = (index, nums);
                group.len += 1;
                if group.len == LANES {
                    group.solve::<K>(room, &mut put, &mut others);
                }
            }
            for group in groups.iter_mut().filter(|it| it.len > 0) {
                group.solve::<K>(room, &mut put, &mut others);
            }
        },
    );
    others.sort_unstable();
    others
}

impl Group<'_> {
    /// Leaves the group empty. Its games join the `others` if their numbers are too large for any width.
    #[inline(always)]
    fn solve<K: Kernel>(
        &mut self,
        room: &mut [Lanes<i64>],
        put: &mut impl FnMut(usize, K::Answer),
        others: &mut Vec<usize>,
    ) {
        let (first, len) = (self.games[0], self.games[0].1.len());
        self.games[self.len..].fill(first);
        let nums = &mut room[..len];
        for (lanes, games) in (0..LANES).step_by(4).zip(self.games.as_chunks::<4>().0) {
            let games = games.map(|it| &it.1[..len]);
            for (place, nums) in nums.iter_mut().enumerate() {
                nums[lanes..][..4].copy_from_slice(&games.map(|it| it[place]));
            }
        }
        // At least the largest absolute value, less one.
        let bits = (nums.as_flattened().iter()).fold(0, |bits, it| bits | it ^ it >> 63);
        let fits = |most: i64| bits < most / len as i64;
        let put = |lane: usize, answer| {
            if lane < self.len {
                put(self.games[lane].0, answer);
            }
        };
        if fits(i16::MAX.into()) {
            narrowed::<K, i16>(nums, put);
        } else if fits(i32::MAX.into()) {
            narrowed::<K, i32>(nums, put);
        } else if fits(i64::MAX) {
            K::solve(nums, put);
        } else {
            others.extend(self.games[..self.len].iter().map(|it| it.0));
        }
        self.len = 0;
    }
}

#[inline(always)]
fn narrowed<K: Kernel, N: Width>(wide: &[Lanes<i64>], put: impl FnMut(usize, K::Answer)) {
    let nums = &mut Places::<N>::new().0;
    for (narrow, &number) in nums.as_flattened_mut().iter_mut().zip(wide.as_flattened()) {
        *narrow = N::narrow(number);
    }
    K::solve(&nums[..wide.len()], put);
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use rand::{RngExt, SeedableRng, rngs::StdRng};

    use super::*;
    use crate::game::{Position, Side};

    /// Holds both kinds of answer to fusion, and tells how many games were left to that.
    fn check(games: &[Vec<i64>]) -> usize {
        let (mut predictions, mut lines) = (vec![None; games.len()], vec![None; games.len()]);
        let game = |index: usize| &games[index][..];
        let others = predict_small(0..games.len(), game, |index, it| {
            assert_eq!(predictions[index].replace(it), None);
        });
        let untraced = trace_small(0..games.len(), game, |index, it| {
            assert_eq!(lines[index].replace(it), None);
        });
        assert!(others == untraced && others.is_sorted());
        for (index, nums) in games.iter().enumerate() {
            let expected = others.binary_search(&index).is_err().then(|| {
                let position = Position::new(nums.clone()).unwrap();
                let rights = crate::trace(&position).filter(|it| it.side == Side::Right);
                (
                    crate::predict(&position),
                    rights.map(|it| 1 << (it.ply - 1)).sum(),
                )
            });
            assert_eq!(predictions[index].zip(lines[index]), expected, "{nums:?}");
        }
        others.len()
    }

    #[test]
    fn every_tie_in_up_to_nine_numbers_goes_as_in_the_line_at_every_width() {
        for unit in [1, 1 << 20, 1 << 40] {
            let game = |len, code: i64| (0..len).map(move |i| unit * (code / 3i64.pow(i) % 3 - 1));
            let games = (1..=9).flat_map(|len| (0..3i64.pow(len)).map(move |it| game(len, it)));
            assert_eq!(check(&Vec::from_iter(games.map(Vec::from_iter))), 0);
        }
    }

    #[test]
    fn every_width_is_exact_on_both_sides_of_its_bound() {
        let mut rng = StdRng::seed_from_u64(1);
        for most in [i16::MAX.into(), i32::MAX.into(), i64::MAX] {
            for len in 1..=MAX_LENGTH {
                let bound = most / len as i64;
                let power = 1 << bound.ilog2();
                for size in [power - 1, power, bound - 1, bound, bound.saturating_add(1)] {
                    let alternating = Vec::from_iter([size, -size].into_iter().cycle().take(len));
                    let mixed = |_| {
                        let values = [size, -size, size - 1, 0];
                        Vec::from_iter((0..len).map(|_| values[rng.random_range(0..4)]))
                    };
                    let mixed = Vec::from_iter((0..LANES).map(mixed));
                    // Alone, so that its own numbers choose the width.
                    let extremes = [vec![size; len], vec![-size; len], alternating];
                    let left: usize = extremes.map(|it| check(&[it])).iter().sum();
                    assert!(left + check(&mixed) == 0 || (most == i64::MAX && size >= power));
                }
            }
        }
    }

    #[test]
    fn other_games_are_left_to_fusion() {
        let too_long = vec![1; MAX_LENGTH + 1];
        let games = [vec![], vec![i64::MIN], vec![i64::MAX, 1], too_long];
        assert_eq!(check(&games), 4);
    }

    proptest! {
        #![proptest_config(crate::seeded(100))]

        #[test]
        fn a_batch_agrees_with_each_game_alone(games in vec(prop_oneof![
            40 => vec(0..=1i64, 0..36),
            40 => vec(-3..=3i64, 0..36),
            4 => vec(-1_000_000..=1_000_000i64, 0..36),
            1 => vec(-(1i64 << 58)..1 << 58, 0..32),
        ], 0..400)) {
            check(&games);
        }
    }
}
