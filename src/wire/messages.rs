//! The solver's answers as messages.
//!
//! Counts become `int32`. No message has more than `i32::MAX` numbers.

use crate::api::proto;
use crate::game::{Decimal, DecimalMove, Move, Player, Scores, Side};
use crate::solver::{
    Block, Evaluation, Fusion, Grade, PlayerSummary, Prediction, ReviewedMove, Solution, Stakes,
    Summary,
};

pub(super) fn player(player: Player) -> i32 {
    i32::from(match player {
        Player::One => proto::Player::One,
        Player::Two => proto::Player::Two,
    })
}

pub(crate) fn side(side: Side) -> i32 {
    i32::from(match side {
        Side::Left => proto::Side::Left,
        Side::Right => proto::Side::Right,
    })
}

#[inline(always)]
pub(crate) fn stakes(stakes: Stakes) -> i32 {
    i32::from(match stakes {
        Stakes::None => proto::Stakes::None,
        Stakes::Points => proto::Stakes::Points,
        Stakes::Game => proto::Stakes::Game,
    })
}

fn evaluation(evaluation: Evaluation) -> proto::Evaluation {
    proto::Evaluation {
        margin_if_left: evaluation.margin_if_left,
        margin_if_right: evaluation.margin_if_right,
    }
}

pub(crate) fn prediction(prediction: Prediction) -> proto::Prediction {
    let next = prediction.next;
    proto::Prediction {
        winner: player(prediction.winner()),
        tied: prediction.margin() == 0,
        margin: prediction.margin(),
        player_one_score: prediction.scores.one,
        player_two_score: prediction.scores.two,
        next_player: next.map(|next| player(next.player)).unwrap_or_default(),
        best_side: next.map(|next| side(next.best_side)).unwrap_or_default(),
        evaluation: next.map(|next| evaluation(next.evaluation)),
    }
}

pub(crate) fn outcome(scores: Scores) -> proto::Outcome {
    proto::Outcome {
        winner: player(scores.winner()),
        tied: scores.margin() == 0,
        margin: scores.margin(),
        player_one_score: scores.one,
        player_two_score: scores.two,
    }
}

pub(crate) fn block(block: Block) -> proto::Block {
    proto::Block {
        start: block.start as i32,
        length: block.length as i32,
        worth: block.worth,
    }
}

pub(crate) fn fusion(fusion: Fusion) -> proto::Fusion {
    proto::Fusion {
        left: Some(block(fusion.left)),
        peak: Some(block(fusion.peak)),
        right: Some(block(fusion.right)),
    }
}

pub(crate) fn solution(solution: Solution) -> proto::Solution {
    proto::Solution {
        winner: player(solution.winner()),
        tied: solution.margin.units() == 0,
        margin: solution.margin.to_string(),
        player_one_score: solution.player_one_score.to_string(),
        player_two_score: solution.player_two_score.to_string(),
        number_count: solution.number_count.cast_signed(),
    }
}

#[inline(always)]
pub(crate) fn played_move(step: Move, choice: Option<Evaluation>) -> proto::Move {
    proto::Move {
        ply: step.ply as i32,
        player: player(step.player),
        side: side(step.side),
        index: step.index as i32,
        value: step.value,
        player_one_score: step.scores.one,
        player_two_score: step.scores.two,
        evaluation: choice.map(evaluation),
    }
}

pub(crate) fn decimal_move(step: DecimalMove) -> proto::DecimalMove {
    let text = |units| Decimal::new(units, step.places).to_string();
    proto::DecimalMove {
        ply: step.ply as i32,
        player: player(step.player),
        side: side(step.side),
        index: step.index as i32,
        value: text(step.value),
        player_one_score: text(step.scores[0]),
        player_two_score: text(step.scores[1]),
    }
}

#[inline(always)]
pub(crate) fn reviewed_move(step: ReviewedMove) -> proto::ReviewedMove {
    proto::ReviewedMove {
        played_move: Some(played_move(step.played, Some(step.evaluation))),
        grade: i32::from(match step.grade {
            Grade::Best => proto::Grade::Best,
            Grade::Mistake => proto::Grade::Mistake,
            Grade::Blunder => proto::Grade::Blunder,
        }),
        points_lost: step.points_lost,
        stakes: stakes(step.evaluation.stakes()),
    }
}

pub(crate) fn summary(summary: Summary) -> proto::ReviewSummary {
    let player = |player: PlayerSummary| proto::PlayerSummary {
        points_lost: player.points_lost,
        best_count: player.best_count as i32,
        mistake_count: player.mistake_count as i32,
        blunder_count: player.blunder_count as i32,
        decision_count: player.decision_count as i32,
    };
    proto::ReviewSummary {
        before: Some(prediction(summary.before)),
        after: Some(prediction(summary.after)),
        player_one: Some(player(summary.player_one)),
        player_two: Some(player(summary.player_two)),
    }
}
