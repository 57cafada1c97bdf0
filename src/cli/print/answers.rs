//! Each command's answer, for people.

use std::fmt::Display;

use anstyle::Style;
use anyhow::{Context, Result};

use super::table::{self, MoveTable};
use super::words::{self, counted, player, side, verdict};
use super::{chart::Chart, output::Output};
use crate::api::proto::{self, Side};

pub(super) const BOLD: Style = Style::new().bold();
const OPEN: &str = "With optimal play,";
const OVER: &str = "The game is over:";

pub(in crate::cli) fn headline(out: &mut Output, prediction: &proto::Prediction) -> Result<()> {
    let places = out.places;
    let opening = prediction.evaluation.map_or(OVER, |_| OPEN);
    out.line(format_args!(
        "{opening} {BOLD}{}{BOLD:#}.",
        verdict(prediction, places)
    ))
}

pub(in crate::cli) fn solution_headline(
    out: &mut Output,
    solution: &proto::Solution,
    moves_left: usize,
) -> Result<()> {
    let opening = if moves_left == 0 { OVER } else { OPEN };
    let scores = [&solution.player_one_score, &solution.player_two_score];
    let result = words::result(solution.winner(), scores);
    out.line(format_args!("{opening} {BOLD}{result}{BOLD:#}."))
}

pub(in crate::cli) fn prediction(out: &mut Output, prediction: &proto::Prediction) -> Result<()> {
    headline(out, prediction)?;
    let Some(evaluation) = prediction.evaluation else {
        return Ok(());
    };
    let places = out.places;
    out.line(format_args!(
        "Player {} should take from the {}. Player one's margin: {:+} after left, {:+} after right.",
        player(prediction.next_player()),
        side(prediction.best_side()),
        places.exact(evaluation.margin_if_left),
        places.exact(evaluation.margin_if_right),
    ))
}

/// `opening` starts the sentence.
pub(in crate::cli) fn outcome(
    out: &mut Output,
    opening: &str,
    outcome: &proto::Outcome,
) -> Result<()> {
    let scores = [outcome.player_one_score, outcome.player_two_score];
    let result = words::result(
        outcome.winner(),
        scores.map(|score| out.places.exact(score)),
    );
    out.line(format_args!("{opening} {BOLD}{result}{BOLD:#}."))
}

pub(in crate::cli) fn moves(
    out: &mut Output,
    table: &MoveTable,
    rows: impl Iterator<Item = Result<impl Display>>,
) -> Result<()> {
    for (index, row) in rows.enumerate() {
        if index == 0 {
            out.line(format_args!("\n{BOLD}{}{BOLD:#}", table.header()))?;
        }
        out.line(format_args!("{}", row?))?;
    }
    Ok(())
}

/// `moves` has `count` items.
pub(in crate::cli) fn review(
    out: &mut Output,
    table: &MoveTable,
    summary: &proto::ReviewSummary,
    moves: impl Iterator<Item = Result<proto::ReviewedMove>>,
    count: usize,
) -> Result<()> {
    let (before, after) = (
        summary.before.unwrap_or_default(),
        summary.after.unwrap_or_default(),
    );
    let places = out.places;
    if count > 0 {
        let mut chart = Chart::new(before.margin, count, places);
        out.line(format_args!("{BOLD}{}  grade{BOLD:#}", table.header()))?;
        for step in moves {
            let step = step?;
            let played = step.played_move.unwrap_or_default();
            let grade = table::grade(&step, places);
            out.line(format_args!("{}  {grade}", table.row(played)))?;
            chart.add(&played);
        }
        out.line(format_args!(
            "\nPlayer one's margin, were play optimal from each ply on:\n{chart}"
        ))?;
    }
    out.line(format_args!(
        "With optimal play from the start, {}.",
        verdict(&before, places)
    ))?;
    let opening = match after.evaluation {
        Some(_) => "With optimal play from here,",
        None => "As played,",
    };
    out.line(format_args!(
        "{opening} {BOLD}{}{BOLD:#}.",
        verdict(&after, places)
    ))?;
    for (name, player) in [("one", summary.player_one), ("two", summary.player_two)] {
        let player = player.unwrap_or_default();
        let is_capped = player.points_lost == i64::MAX;
        let at_least = if is_capped { "at least " } else { "" };
        out.line(format_args!(
            "Player {name}: {} best, {}, {}; {at_least}{} lost.",
            player.best_count,
            counted(player.mistake_count, "mistake"),
            counted(player.blunder_count, "blunder"),
            counted(places.exact(player.points_lost), "point"),
        ))?;
    }
    let [one, two] =
        [summary.player_one, summary.player_two].map(|it| words::accuracy(it.unwrap_or_default()));
    out.line(format_args!(
        "Accuracy over the moves that had stakes: player one {one}, player two {two}."
    ))
}

pub(in crate::cli) fn explanation(
    out: &mut Output,
    response: &proto::ExplainResponse,
) -> Result<()> {
    headline(out, &response.prediction.unwrap_or_default())?;
    let (rows, places) = (&response.rows, out.places);
    let leads = rows.iter().flat_map(|row| &row.leads);
    let Some(widest) = leads
        .map(|&lead| places.aligned(lead).to_string().len())
        .max()
    else {
        return Ok(());
    };
    let width = widest.max(rows.len().to_string().len()) + 2;
    out.line(format_args!(
        "\nThe lead of the player to move, with numbers i through j left:\n"
    ))?;
    let header: String = (0..rows.len()).map(|j| format!("{j:>width$}")).collect();
    out.line(format_args!("{BOLD}i\\j{header}{BOLD:#}"))?;
    for (i, row) in rows.iter().enumerate() {
        let cells: String = row
            .leads
            .iter()
            .map(|&lead| format!("{:>width$}", places.aligned(lead)))
            .collect();
        out.line(format_args!(
            "{BOLD}{i:>3}{BOLD:#}{}{cells}",
            " ".repeat(i * width)
        ))?;
    }
    Ok(())
}

pub(in crate::cli) fn solution(
    out: &mut Output,
    mut responses: impl Iterator<Item = Result<proto::SolveResponse>>,
) -> Result<()> {
    let mut first = responses.next().transpose()?.unwrap_or_default();
    let solution = first.solution.take().context("the reply has no solution")?;
    let result = words::result(
        solution.winner(),
        [&solution.player_one_score, &solution.player_two_score],
    );
    out.line(format_args!("With optimal play, {BOLD}{result}{BOLD:#}."))?;
    let width = solution
        .number_count
        .to_string()
        .len()
        .max("from ply".len());
    if solution.number_count > 0 {
        out.line(format_args!(
            "\n{BOLD}{:>width$}  side   {:>width$}{BOLD:#}",
            "from ply", "moves"
        ))?;
    }
    let mut ply = 1;
    for response in std::iter::once(Ok(first)).chain(responses) {
        let response = response?;
        let sides = [Side::Left, Side::Right].into_iter().cycle();
        for (from, len) in sides
            .skip_while(|&from| from == Side::Left && response.first_side() == Side::Right)
            .zip(&response.run_lengths)
        {
            out.line(format_args!(
                "{ply:>width$}  {:<5}  {len:>width$}",
                side(from)
            ))?;
            ply += len;
        }
    }
    Ok(())
}
