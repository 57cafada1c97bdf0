//! Plain recursion: player one maximizes the margin, player two minimizes it.

use crate::game::Player;
use crate::solver::Checkpoint;

/// A subtree of this height is a few thousand steps.
const CHECKPOINT_HEIGHT: usize = 12;

pub(super) fn lead<E>(nums: &[i64], checkpoint: Checkpoint<E>) -> Result<i64, E> {
    margin(nums, Player::One, checkpoint)
}

fn margin<E>(nums: &[i64], player: Player, checkpoint: Checkpoint<E>) -> Result<i64, E> {
    let Some(last) = nums.len().checked_sub(1) else {
        return Ok(0);
    };
    if nums.len() == CHECKPOINT_HEIGHT {
        checkpoint()?;
    }
    let (opponent, best): (_, fn(i64, i64) -> i64) = match player {
        Player::One => (Player::Two, i64::max),
        Player::Two => (Player::One, i64::min),
    };
    let left = player.signed(nums[0]) + margin(&nums[1..], opponent, checkpoint)?;
    let right = player.signed(nums[last]) + margin(&nums[..last], opponent, checkpoint)?;
    Ok(best(left, right))
}
