//! The recurrence as a recursion that remembers each `(i, j)`.

use crate::solver::Checkpoint;

/// `memo[i][j - i]` is `lead(i, j)`, once known.
type Memo = [Vec<Option<i64>>];

pub(super) fn lead<E>(nums: &[i64], checkpoint: Checkpoint<E>) -> Result<i64, E> {
    // The recursion is `n` deep, and threading errors through it would
    // swell its frames. At the limit it takes milliseconds, so one check will do.
    checkpoint()?;
    let n = nums.len();
    let mut memo: Vec<_> = (0..n).map(|i| vec![None; n - i]).collect();
    Ok(n.checked_sub(1)
        .map_or(0, |last| recall(nums, &mut memo, 0, last)))
}

fn recall(nums: &[i64], memo: &mut Memo, i: usize, j: usize) -> i64 {
    if i == j {
        return nums[i];
    }
    if let Some(known) = memo[i][j - i] {
        return known;
    }
    let left = nums[i] - recall(nums, memo, i + 1, j);
    let right = nums[j] - recall(nums, memo, i, j - 1);
    *memo[i][j - i].insert(left.max(right))
}
