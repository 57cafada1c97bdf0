//! The recurrence bottom-up, keeping the whole table.

use crate::solver::Checkpoint;

pub(super) fn lead<E>(nums: &[i64], checkpoint: Checkpoint<E>) -> Result<i64, E> {
    let rows = rows(nums, checkpoint)?;
    Ok(rows.first().map_or(0, |row| row[nums.len() - 1]))
}

/// `rows[i][k]` is `lead(i, i + k)`.
pub(super) fn rows<E>(nums: &[i64], checkpoint: Checkpoint<E>) -> Result<Vec<Vec<i64>>, E> {
    let n = nums.len();
    let mut rows: Vec<Vec<i64>> = (0..n).map(|i| vec![nums[i]; n - i]).collect();
    for i in (0..n).rev() {
        checkpoint()?;
        for k in 1..n - i {
            rows[i][k] = (nums[i] - rows[i + 1][k - 1]).max(nums[i + k] - rows[i][k - 1]);
        }
    }
    Ok(rows)
}
