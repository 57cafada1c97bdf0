//! Players, sides and results, in words.

use std::fmt::Display;

use super::figures::Places;
use crate::api::proto::{self, Player, Side};

pub(super) fn player(player: Player) -> &'static str {
    if player == Player::Two { "two" } else { "one" }
}

pub(super) fn side(side: Side) -> &'static str {
    if side == Side::Right { "right" } else { "left" }
}

pub(super) fn verdict(prediction: &proto::Prediction, places: Places) -> String {
    let scores = [prediction.player_one_score, prediction.player_two_score];
    result(prediction.winner(), scores.map(|score| places.exact(score)))
}

pub(super) fn result<S: Display + PartialEq>(winner: Player, [one, two]: [S; 2]) -> String {
    match winner {
        Player::Two => format!("player two wins {two} to {one}"),
        _ if one == two => format!("player one wins on a tie, {one} to {two}"),
        _ => format!("player one wins {one} to {two}"),
    }
}

pub(super) fn counted(count: impl Display, noun: &str) -> String {
    let count = count.to_string();
    format!("{count} {noun}{}", if count == "1" { "" } else { "s" })
}

/// How often a player chose right, where the choice mattered.
pub(super) fn accuracy(player: proto::PlayerSummary) -> String {
    let decisions = i64::from(player.decision_count);
    let best = decisions - i64::from(player.mistake_count) - i64::from(player.blunder_count);
    // Rounded down, so that only faultless play has 100%.
    match (100 * best).checked_div(decisions) {
        Some(percent) => format!("{percent}% ({best} of {decisions})"),
        None => "had none".to_owned(),
    }
}
