//! Numbers that count others: a first number, or those of a judge's file, where each game starts a line with its count.

use std::ops::Range;

use anyhow::{Result, ensure};

use super::lexer::{is_separator, lines};
use super::reading::{Options, Reading};
use crate::cli::game::{Array, Game, Games};
use crate::game::Decimal;

/// The games from line `start` on, if each starts a line of at most `head` numbers. The last may reach past the end.
fn walk(nums: &Array, widths: &[u32], start: usize, head: u32) -> Option<Vec<Range<usize>>> {
    let (mut at, mut games) = (start, Vec::<Range<usize>>::new());
    for &width in widths.get(start..)? {
        if games.last().is_none_or(|game| game.end == at) {
            let count: u32 = nums.get(at).filter(|_| width <= head)?.whole()?;
            games.push(at + 1..at + 1 + count as usize);
        }
        at = Some(at + width as usize).filter(|&at| at <= games[games.len() - 1].end)?;
    }
    Some(games)
}

/// The count that stands alone on the first line.
fn heading(nums: &Array, widths: &[u32]) -> Option<usize> {
    nums.get(0).filter(|_| widths[0] == 1)?.whole()
}

/// The games of a judge's file, and what shows that it is one. A single line or column is none.
pub(super) fn games(nums: &Array, widths: &[u32]) -> Option<(Vec<Range<usize>>, &'static str)> {
    if widths.len() < 2 || widths.len() == nums.len() {
        return None;
    }
    let adds_up = |games: &Vec<Range<usize>>| games[games.len() - 1].end == nums.len();
    let whole = |start, head| walk(nums, widths, start, head).filter(adds_up);
    if let Some(games) = whole(1, u32::MAX).filter(|it| heading(nums, widths) == Some(it.len())) {
        return Some((games, ", under a count of games"));
    }
    let mut games = whole(0, u32::MAX)?;
    if games.pop()?.is_empty() && !games.iter().any(Range::is_empty) {
        return Some((games, ", above a last line of 0"));
    }
    // Each count must then stand alone.
    Some((whole(0, 1)?, ""))
}

fn misfit(game: usize, count: usize, found: usize) -> String {
    format!("game {game} has the count {count}, and {found} follow")
}

/// What is wrong with a file in which, from line `start` on, every other line mostly counts the next.
fn damage_to_pairs(nums: &Array, widths: &[u32], start: usize) -> Option<String> {
    let (mut at, mut fitting, mut has_row, mut cause) = (start, 0, false, None);
    let head = *widths.get(start)? as usize;
    for (game, pair) in widths[start..].chunks(2).enumerate() {
        let count = nums.get(at).filter(|_| pair[0] as usize == head)?.whole()?;
        let found = pair.get(1).map_or(0, |&width| width as usize);
        fitting += usize::from(found == count);
        has_row |= found == count && found > head;
        cause = cause.or_else(|| (found != count).then(|| misfit(game, count, found)));
        at += head + found;
    }
    let parameters = (head > 1).then(|| "each count has more numbers on its line".to_owned());
    (parameters.or(cause)).filter(|_| has_row && 4 * fitting >= widths.len() - start)
}

/// The same for games under a count of them, whose own counts lead from line to line until the file ends.
fn damage_to_end(nums: &Array, widths: &[u32], count: usize) -> Option<String> {
    let games = walk(nums, widths, 1, u32::MAX)?;
    let (last, found) = (games.last()?, games.len());
    // Each of these could be chance.
    let signs = found + usize::from(found == count) + usize::from(widths[1] == 1);
    (signs > 2).then(|| match last.end > nums.len() {
        true => misfit(found - 1, last.len(), nums.len() - last.start),
        false => format!("it counts {count} games, and has {found}"),
    })
}

/// Why a list is too near to a judge's file to be one game.
pub(super) fn damage(nums: &Array, widths: &[u32]) -> Option<String> {
    let pairs = |start| damage_to_pairs(nums, widths, start);
    let below = |count| pairs(1).or_else(|| damage_to_end(nums, widths, count));
    (widths.len() < nums.len())
        .then(|| heading(nums, widths).and_then(below).or_else(|| pairs(0)))?
}

/// The whole number that is all of the first line of `text`.
pub(super) fn alone_on_top(text: &str) -> Option<usize> {
    let (_, line) = lines(text, 1).next()?;
    let cell = line.trim_matches(|c| is_separator(c) || c == '"');
    cell.parse().ok()
}

/// Fails if that number counts the `rest`. Contests write a game so, but a column can start so too.
pub(super) fn check_top(top: Option<usize>, rest: usize, flags: &Options) -> Result<()> {
    ensure!(
        top != Some(rest) || rest == 0 || flags.settles_counts() || flags.column.is_some(),
        "the first number, {rest}, may count the others or be one of them; --drop-count drops it, and --keep-count plays it"
    );
    Ok(())
}

/// Fails if `first` should count the `rest` and does not. Gives a note if it might.
pub(super) fn check_first(first: Decimal, rest: usize, flags: &Options) -> Result<Option<String>> {
    let counts = first.whole() == Some(rest);
    let cause = || format!("the first number is {first}, but {rest} follow it");
    ensure!(counts || !flags.drop_count, cause());
    let note =
        || format!("the first number, {first}, is kept; if it is a count, --drop-count drops it");
    Ok((counts && rest > 0 && !flags.settles_counts()).then(note))
}

/// Checks each game's first number, and drops it if it is a count.
pub(super) fn settle(games: Games, reading: &mut Reading) -> Games {
    let mut doubts = Vec::new();
    let mut settle = |mut game: Game| {
        if let Some(first) = game.nums.get(0) {
            doubts.extend(check_first(first, game.nums.len() - 1, &reading.options)?);
            if reading.options.drop_count {
                game.nums = game.nums.slice(1..game.nums.len());
            }
        }
        Ok(game)
    };
    let games = Games::from_iter(games.into_iter().map(|game| settle(game?)));
    // Among several games, one may start like a count by chance.
    if let Some(doubt) = doubts.first().filter(|_| doubts.len() == games.len()) {
        reading.note(doubt);
    }
    games
}
