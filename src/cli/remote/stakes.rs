//! Works out Review's stakes where a server is too old to send them.

use anyhow::Result;

use crate::api::proto::{self, ReviewRequest, ReviewSummary, ReviewedMove};
use crate::{cli::Stream, solver::Stakes, wire::messages};

/// Such a server counts no decision, and its moves are then read once more to count them.
pub(in crate::cli) fn review_with_stakes<'a, M: Iterator<Item = Result<ReviewedMove>> + 'a>(
    request: ReviewRequest,
    review: impl Fn(ReviewRequest) -> Result<(ReviewSummary, M)>,
) -> Result<(ReviewSummary, Stream<'a, ReviewedMove>)> {
    let (mut summary, moves) = review(request.clone())?;
    let [one, two] =
        [&mut summary.player_one, &mut summary.player_two].map(Option::get_or_insert_default);
    let mut moves = moves.peekable();
    let is_current = one.decision_count + two.decision_count > 0
        || matches!(moves.peek(), Some(Ok(first)) if first.stakes() != proto::Stakes::Unspecified);
    if is_current || request.played.is_empty() {
        return Ok((summary, Box::new(moves)));
    }
    // Unread, it would hold the server's memory and the connection's window meanwhile.
    drop(moves);
    let summary_only = false;
    for step in review(ReviewRequest {
        summary_only,
        ..request.clone()
    })?
    .1
    {
        let step = with_stakes(step?);
        let is_decision = i32::from(step.stakes() != proto::Stakes::None);
        match step.played_move.unwrap_or_default().player() {
            proto::Player::Two => two.decision_count += is_decision,
            _ => one.decision_count += is_decision,
        }
    }
    if request.summary_only {
        return Ok((summary, Box::new(std::iter::empty())));
    }
    Ok((
        summary,
        Box::new(review(request)?.1.map(|step| step.map(with_stakes))),
    ))
}

fn with_stakes(mut step: ReviewedMove) -> ReviewedMove {
    let margins = (step.played_move.and_then(|played| played.evaluation)).unwrap_or_default();
    step.stakes = messages::stakes(Stakes::between(
        margins.margin_if_left,
        margins.margin_if_right,
    ));
    step
}
