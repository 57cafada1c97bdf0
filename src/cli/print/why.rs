//! Why a line is best, told so that it can be redone on paper.

use std::fmt::Display;

use anyhow::Result;

use super::answers::{BOLD, headline};
use super::words::{counted, player, side};
use super::{Output, Places};
use crate::api::proto::{self, Block, Fusion, Player, Side};
use crate::{game, solver::larger_end};

/// The most fusions, and the most blocks, that are shown.
const MAX_SHOWN: usize = 20;
/// A game of up to so many numbers shows its whole row at each fusion.
const MAX_ROW: i32 = 16;

const FUSING: &str = "
A peak is greater than its left neighbour, and at least its right one. Whoever takes a neighbour
is answered with the peak, and then takes the other neighbour. So the three fuse into one block,
which gains its opener left - peak + right. The leftmost peak is fused first:
";
const PLAYING: &str = "\
The players take the larger end block in turn, the left one on a tie, and play all of it from that side:
";

pub(in crate::cli) fn why(out: &mut Output, response: &proto::ExplainResponse) -> Result<()> {
    let (prediction, places) = (response.prediction.unwrap_or_default(), out.places);
    headline(out, &prediction)?;
    if response.blocks.is_empty() {
        return Ok(());
    }
    fusions(out, response)?;
    let terms = play(out, &response.blocks)?;
    let (one, two) = (prediction.player_one_score, prediction.player_two_score);
    let (margin, sum) = (places.exact(prediction.margin), places.exact(one + two));
    out.line(format_args!(
        "\nPlayer one's margin is {terms} = {BOLD}{margin}{BOLD:#}."
    ))?;
    out.line(format_args!(
        "The numbers sum to {sum}, so player one scores ({sum} + {}) / 2 = {}.",
        term(prediction.margin, places),
        places.exact(one)
    ))
}

fn fusions(out: &mut Output, response: &proto::ExplainResponse) -> Result<()> {
    let (fusions, blocks, places) = (&response.fusions, &response.blocks, out.places);
    if !fusions.is_empty() {
        out.line(format_args!("{FUSING}"))?;
        let is_short = blocks.iter().map(|block| block.length).sum::<i32>() <= MAX_ROW;
        let mut rows = Vec::new();
        for (done, fusion) in fusions.iter().enumerate().take(MAX_SHOWN) {
            let [left, peak, right] = parts(fusion);
            let sum = format!(
                "{} - {} + {} = {}",
                places.exact(left.worth),
                term(peak.worth, places),
                term(right.worth, places),
                places.exact(
                    i128::from(left.worth) - i128::from(peak.worth) + i128::from(right.worth)
                )
            );
            let row = is_short.then(|| row_before(&fusions[done..], blocks, places));
            rows.push([indexes(left, right), row.unwrap_or_default(), sum]);
        }
        table(
            out,
            ["indexes", if is_short { "row" } else { "" }, "block"],
            rows,
        )?;
        count_rest(out, fusions.len(), "more fusion")?;
    }
    let worths = |blocks: &[Block]| join(blocks.iter().map(|block| places.exact(block.worth)));
    let valley = match blocks.len().checked_sub(MAX_SHOWN) {
        None | Some(0) => worths(blocks),
        Some(hidden) => {
            let (first, last) = (&blocks[..MAX_SHOWN / 2], &blocks[MAX_SHOWN / 2 + hidden..]);
            format!("{} ... {}", worths(first), worths(last))
        }
    };
    let state = if fusions.is_empty() {
        "There is no peak"
    } else {
        "No peak is left"
    };
    let count = counted(blocks.len(), "block");
    out.line(format_args!(
        "\n{state}, so the row is a valley of {count}: {BOLD}{valley}{BOLD:#}"
    ))
}

/// Shows who takes which block, and gives their sum as text.
fn play(out: &mut Output, blocks: &[Block]) -> Result<String> {
    let (mut valley, mut rows, mut terms, places) = (blocks, Vec::new(), String::new(), out.places);
    while rows.len() < MAX_SHOWN
        && let (Some(&first), Some(&last)) = (valley.first(), valley.last())
    {
        let (from, block);
        (from, block, valley) = match larger_end(first.worth, last.worth) {
            game::Side::Left => (Side::Left, first, &valley[1..]),
            game::Side::Right => (Side::Right, last, &valley[..valley.len() - 1]),
        };
        let (who, sign) = [(Player::One, '+'), (Player::Two, '-')][rows.len() % 2];
        let worth = places.exact(block.worth).to_string();
        terms += &match rows.len() {
            0 => worth.clone(),
            _ => format!(" {sign} {}", term(block.worth, places)),
        };
        rows.push([
            player(who).into(),
            side(from).into(),
            indexes(block, block),
            worth,
        ]);
    }
    out.line(format_args!("{PLAYING}"))?;
    table(out, ["player", "side", "indexes", "worth"], rows)?;
    count_rest(out, blocks.len(), "more block")?;
    Ok(terms + if valley.is_empty() { "" } else { " + ..." })
}

/// The row as it is before the first of the fusions that are still to come, whose three blocks are in brackets.
fn row_before(fusions: &[Fusion], valley: &[Block], places: Places) -> String {
    let mut row = valley.to_vec();
    for parts @ [left, ..] in fusions.iter().rev().map(parts) {
        row.retain(|block| block.start != left.start);
        row.extend(parts);
    }
    row.sort_by_key(|block| block.start);
    let [left, _, right] = parts(&fusions[0]);
    join(row.into_iter().map(|block| {
        let open = if block == left { "[" } else { "" };
        let close = if block == right { "]" } else { "" };
        format!("{open}{}{close}", places.exact(block.worth))
    }))
}

fn parts(fusion: &Fusion) -> [Block; 3] {
    [fusion.left, fusion.peak, fusion.right].map(Option::unwrap_or_default)
}

fn indexes(first: Block, last: Block) -> String {
    match last.start + last.length - 1 {
        end if end == first.start => end.to_string(),
        end => format!("{} to {end}", first.start),
    }
}

/// A figure that follows a plus or a minus.
fn term(units: i64, places: Places) -> String {
    match units {
        ..0 => format!("({})", places.exact(units)),
        _ => places.exact(units).to_string(),
    }
}

fn join(items: impl Iterator<Item = impl Display>) -> String {
    Vec::from_iter(items.map(|item| item.to_string())).join(" ")
}

/// A column without a name is left out.
fn table<const N: usize>(out: &mut Output, names: [&str; N], rows: Vec<[String; N]>) -> Result<()> {
    let line = |cells: [&str; N]| {
        let cell = |i: usize| {
            let width = rows
                .iter()
                .fold(names[i].len(), |most, row| most.max(row[i].len()));
            format!("  {:width$}", cells[i])
        };
        let shown = (0..N).filter(|&i| !names[i].is_empty());
        String::from_iter(shown.map(cell)).trim_end().to_owned()
    };
    out.line(format_args!("{BOLD}{}{BOLD:#}", line(names)))?;
    (rows.iter())
        .try_for_each(|row| out.line(format_args!("{}", line(row.each_ref().map(|it| &**it)))))
}

fn count_rest(out: &mut Output, total: usize, noun: &str) -> Result<()> {
    match total.saturating_sub(MAX_SHOWN) {
        0 => Ok(()),
        rest => out.line(format_args!("  ... and {}", counted(rest, noun))),
    }
}
