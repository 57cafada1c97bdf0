//! The greedy player, and best play against it in O(n²) time and O(n) memory.
//!
//! The greedy reply is forced, so a *round* of two moves leads from one position of the best player
//! to the next. A *row* holds that player's lead in each run of one length, by where the run starts.

use std::hint::select_unpredictable;

use super::{Strategy, first_largest};
use crate::game::{Position, Side};
use crate::native::vectorized;
use crate::solver::{Checkpoint, fusion::larger_end};

/// A number must be left.
pub(in crate::solver) fn greedy_side(nums: &[i64]) -> Side {
    larger_end(nums[0], nums[nums.len() - 1])
}

/// Adds the moves of two greedy players.
pub(super) fn play_out(mut position: Position, sides: &mut Vec<Side>) {
    while !position.remaining().is_empty() {
        play_greedily(&mut position, sides);
    }
}

/// Adds the moves of a best player and a greedy one.
pub(super) fn play_against<E>(
    mut position: Position,
    strategies: [Strategy; 2],
    sides: &mut Vec<Side>,
    checkpoint: Checkpoint<E>,
) -> Result<(), E> {
    if strategies[position.ply() % 2] == Strategy::Greedy && !position.remaining().is_empty() {
        play_greedily(&mut position, sides);
    }
    let len = position.remaining().len() % 2;
    let shortest = shortest_runs(position.remaining(), len);
    play_down_to(&mut position, len, &shortest, sides, checkpoint)?;
    // Either side takes a last number.
    play_out(position, sides);
    Ok(())
}

/// Where the best player opens a circle. `nums` is not empty.
pub(super) fn best_opening<E>(nums: &[i64], checkpoint: Checkpoint<E>) -> Result<usize, E> {
    let (count, twice) = (nums.len(), nums.repeat(2));
    let Some(len) = count.checked_sub(2) else {
        return Ok(0);
    };
    let mut row = shortest_runs(&twice, len % 2);
    lengthen(&mut row, &twice, len % 2, len, checkpoint)?;
    let opened = |k: usize| gains_in(&twice[k..k + count], &row[k..])[0];
    Ok(first_largest((0..count).map(opened)))
}

fn play_greedily(position: &mut Position, sides: &mut Vec<Side>) {
    sides.push(position.take(greedy_side(position.remaining())).side);
}

/// The row of the runs of `len` numbers, which is 0 or 1.
fn shortest_runs(nums: &[i64], len: usize) -> Vec<i64> {
    match len {
        0 => vec![0; nums.len() + 1],
        _ => nums.to_vec(),
    }
}

/// Plays until `len` numbers are left. `row` is that of `len`, within the numbers that are left now.
///
/// Keeping every row would take O(n²) memory. So it finds the row half-way, plays down to that,
/// and then goes on in the part of `row` that can still be reached.
fn play_down_to<E>(
    position: &mut Position,
    len: usize,
    row: &[i64],
    sides: &mut Vec<Side>,
    checkpoint: Checkpoint<E>,
) -> Result<(), E> {
    let (nums, start) = (position.remaining(), position.start());
    let rounds = (nums.len() - len) / 2;
    if rounds == 1 {
        let [left, right] = gains_in(nums, row);
        sides.push(position.take(larger_end(left, right)).side);
        play_greedily(position, sides);
    } else if rounds > 1 {
        let (half_way, mut middle) = (len + rounds / 2 * 2, row[..=2 * rounds].to_vec());
        lengthen(&mut middle, nums, len, half_way, checkpoint)?;
        play_down_to(position, half_way, &middle, sides, checkpoint)?;
        drop(middle);
        play_down_to(
            position,
            len,
            &row[position.start() - start..],
            sides,
            checkpoint,
        )?;
    }
    Ok(())
}

/// Turns the row of the runs of `from` numbers into that of `to`.
fn lengthen<E>(
    row: &mut Vec<i64>,
    nums: &[i64],
    from: usize,
    to: usize,
    checkpoint: Checkpoint<E>,
) -> Result<(), E> {
    for len in (from + 2..=to).step_by(2) {
        checkpoint()?;
        let count = nums.len() - len + 1;
        let [first, second, before_last, last] =
            [0, 1, len - 2, len - 1].map(|at| &nums[at..][..count]);
        let cells = &mut row[..count + 2];
        vectorized(
            #[inline(always)]
            move || {
                for i in 0..count {
                    let ends = [first[i], second[i], before_last[i], last[i]];
                    let [left, right] = gains(ends, [cells[i], cells[i + 1], cells[i + 2]]);
                    cells[i] = left.max(right);
                }
            },
        );
        row.truncate(count);
    }
    Ok(())
}

/// [`gains`] in a run of two numbers or more. `row` starts where the run does.
fn gains_in(run: &[i64], row: &[i64]) -> [i64; 2] {
    let ends = [0, 1, run.len() - 2, run.len() - 1].map(|at| run[at]);
    gains(ends, [row[0], row[1], row[2]])
}

/// The best player's lead after taking left, and after taking right. `leads` are those
/// after a round that takes no, one and two numbers from the left.
#[inline(always)]
fn gains([first, second, before_last, last]: [i64; 4], leads: [i64; 3]) -> [i64; 2] {
    let after_left = select_unpredictable(second >= last, leads[2], leads[1]) - second.max(last);
    let after_right =
        select_unpredictable(first >= before_last, leads[1], leads[0]) - first.max(before_last);
    [first + after_left, last + after_right]
}
