//! Answers for people: verdicts in words, aligned tables and a chart.

mod chart;
mod output;
mod table;

use anstyle::Style;
use anyhow::Result;

use self::chart::Chart;
pub(super) use self::output::{Output, ReaderLeft};
pub(super) use self::table::MoveTable;
use crate::api::proto::{self, Player, Side};

const BOLD: Style = Style::new().bold();

fn player(player: Player) -> &'static str {
    if player == Player::Two { "two" } else { "one" }
}

fn side(side: Side) -> &'static str {
    if side == Side::Right { "right" } else { "left" }
}

fn verdict(prediction: &proto::Prediction) -> String {
    let (one, two) = (prediction.player_one_score, prediction.player_two_score);
    match prediction.winner() {
        Player::Two => format!("player two wins {two} to {one}"),
        _ if prediction.tied => format!("player one wins on a tie, {one} to {two}"),
        _ => format!("player one wins {one} to {two}"),
    }
}

fn headline(out: &mut Output, prediction: &proto::Prediction) -> Result<()> {
    let opening = match prediction.evaluation {
        Some(_) => "With optimal play,",
        None => "The game is over:",
    };
    out.line(format_args!(
        "{opening} {BOLD}{}{BOLD:#}.",
        verdict(prediction)
    ))
}

pub(super) fn prediction(out: &mut Output, prediction: &proto::Prediction) -> Result<()> {
    headline(out, prediction)?;
    let Some(evaluation) = prediction.evaluation else {
        return Ok(());
    };
    out.line(format_args!(
        "Player {} should take from the {}. Player one's margin: {:+} after left, {:+} after right.",
        player(prediction.next_player()),
        side(prediction.best_side()),
        evaluation.margin_if_left,
        evaluation.margin_if_right,
    ))
}

pub(super) fn trace(
    out: &mut Output,
    table: &MoveTable,
    prediction: &proto::Prediction,
    moves: impl Iterator<Item = Result<proto::Move>>,
) -> Result<()> {
    headline(out, prediction)?;
    if prediction.evaluation.is_some() {
        out.line(format_args!("\n{BOLD}{}{BOLD:#}", table.header()))?;
    }
    for step in moves {
        out.line(format_args!("{}", table.row(&step?)))?;
    }
    Ok(())
}

/// `moves` has `count` items.
pub(super) fn review(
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
    if count > 0 {
        let mut chart = Chart::new(before.margin, count);
        out.line(format_args!("{BOLD}{}  grade{BOLD:#}", table.header()))?;
        for step in moves {
            let step = step?;
            let played = step.played_move.unwrap_or_default();
            out.line(format_args!(
                "{}  {}",
                table.row(&played),
                table::grade(&step)
            ))?;
            chart.add(&played);
        }
        out.line(format_args!(
            "\nPlayer one's margin, were play optimal from each ply on:\n{chart}"
        ))?;
    }
    out.line(format_args!(
        "With optimal play from the start, {}.",
        verdict(&before)
    ))?;
    let opening = match after.evaluation {
        Some(_) => "With optimal play from here,",
        None => "As played,",
    };
    out.line(format_args!("{opening} {BOLD}{}{BOLD:#}.", verdict(&after)))?;
    for (name, player) in [("one", summary.player_one), ("two", summary.player_two)] {
        let player = player.unwrap_or_default();
        out.line(format_args!(
            "Player {name}: {} best, {}, {}; {} lost.",
            player.best_count,
            counted(player.mistake_count.into(), "mistake"),
            counted(player.blunder_count.into(), "blunder"),
            counted(player.points_lost, "point"),
        ))?;
    }
    Ok(())
}

fn counted(count: i64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(super) fn explanation(out: &mut Output, response: &proto::ExplainResponse) -> Result<()> {
    headline(out, &response.prediction.unwrap_or_default())?;
    let rows = &response.rows;
    let leads = rows.iter().flat_map(|row| &row.leads);
    let Some(widest) = leads.map(|lead| lead.to_string().len()).max() else {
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
            .map(|lead| format!("{lead:>width$}"))
            .collect();
        out.line(format_args!(
            "{BOLD}{i:>3}{BOLD:#}{}{cells}",
            " ".repeat(i * width)
        ))?;
    }
    Ok(())
}
