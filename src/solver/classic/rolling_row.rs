//! The table's order of work, overwriting one row.
//!
//! The benchmark includes this file to run it past its limit, so it imports nothing.

pub(super) fn lead<E>(
    nums: &[i64],
    checkpoint: &(dyn Fn() -> Result<(), E> + Sync),
) -> Result<i64, E> {
    // `row[j]` is `lead(i + 1, j)` until it is overwritten with `lead(i, j)`.
    let mut row = nums.to_vec();
    for i in (0..nums.len()).rev() {
        checkpoint()?;
        let mut shorter = nums[i];
        for (cell, last) in row[i + 1..].iter_mut().zip(&nums[i + 1..]) {
            *cell = (nums[i] - *cell).max(last - shorter);
            shorter = *cell;
        }
    }
    Ok(row.last().copied().unwrap_or(0))
}
