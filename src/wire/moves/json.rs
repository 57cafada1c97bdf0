//! Encodes moves as proto3 JSON. The text is that of the generated code, which allocates for each figure.

use serde::Serialize;

use super::{MoveStream, Moves, Step, figure};
use crate::api::{Error, proto};
use crate::{game::DecimalMove, native::Avx2, wire::messages};

/// A move takes under 400 bytes, so these fit in [`MAX_BATCH_BYTES`](super::MAX_BATCH_BYTES).
const MAX_MOVES: usize = 2_500;

/// Appends texts as they are, and `{integers}` as their digits.
macro_rules! put {
    ($out:expr, $($part:tt),+) => {{ $(put!(@ $out, $part);)+ }};
    (@ $out:expr, {$number:expr}) => { $out.extend(itoa::Buffer::new().format($number).as_bytes()) };
    (@ $out:expr, $text:expr) => { $out.extend($text.as_bytes()) };
}

pub(super) fn write_response(
    head: Option<(&str, impl Serialize)>,
    moves: &mut impl MoveStream,
    most: usize,
    out: &mut Vec<u8>,
) -> Result<(), Error> {
    out.push(b'{');
    if let Some((name, head)) = head {
        put!(out, "\"", name, "\":");
        serde_json::to_writer(&mut *out, &head).map_err(Error::internal)?;
        out.push(b',');
    }
    put!(out, r#""moves":["#);
    moves.write_json(most.min(MAX_MOVES), out);
    out.pop_if(|last| *last == b',');
    put!(out, r#"],"remainingMoveCount":"#, { moves.len() }, "}");
    Ok(())
}

pub(super) fn write_moves(moves: &mut Moves, count: usize, out: &mut Vec<u8>) {
    moves.take(count, |step| {
        match step {
            Step::Played(it, choice) => write_move(&messages::played_move(it, choice), out),
            Step::Reviewed(it) => write_reviewed_move(&messages::reviewed_move(it), out),
        }
        out.push(b',');
    });
}

/// With a comma after it.
pub(super) fn write_decimal_move(step: &DecimalMove, out: &mut Vec<u8>) {
    let place = proto::Move {
        ply: step.ply as i32,
        player: messages::player(step.player),
        side: messages::side(step.side),
        index: step.index as i32,
        ..Default::default()
    };
    write_place(&place, out);
    for (name, units) in [
        (r#","value":""#, step.value),
        (r#"","playerOneScore":""#, step.scores[0]),
        (r#"","playerTwoScore":""#, step.scores[1]),
    ] {
        let mut text = [0; figure::MAX_BYTES];
        let len = figure::Figure::new(Avx2::detect(), units, step.places).write(&mut text);
        put!(out, name);
        out.extend(&text[..len]);
    }
    put!(out, r#""},"#);
}

/// The fields before a move's figures.
#[inline(always)]
fn write_place(step: &proto::Move, out: &mut Vec<u8>) {
    let (player, side) = (step.player().as_str_name(), step.side().as_str_name());
    put!(out, r#"{"ply":"#, { step.ply }, r#","player":""#, player);
    put!(out, r#"","side":""#, side, r#"","index":"#, { step.index });
}

pub(crate) fn write_move(step: &proto::Move, out: &mut Vec<u8>) {
    write_place(step, out);
    put!(out, r#","value":""#, { step.value });
    put!(out, r#"","playerOneScore":""#, { step.player_one_score });
    put!(out, r#"","playerTwoScore":""#, { step.player_two_score });
    if let Some(it) = step.evaluation {
        put!(out, r#"","evaluation":{"marginIfLeft":""#, {
            it.margin_if_left
        });
        return put!(
            out,
            r#"","marginIfRight":""#,
            { it.margin_if_right },
            r#""}}"#
        );
    }
    put!(out, r#""}"#);
}

fn write_reviewed_move(step: &proto::ReviewedMove, out: &mut Vec<u8>) {
    put!(out, r#"{"playedMove":"#);
    write_move(&step.played_move.unwrap_or_default(), out);
    put!(out, r#","grade":""#, (step.grade().as_str_name()));
    put!(out, r#"","pointsLost":""#, { step.points_lost });
    put!(
        out,
        r#"","stakes":""#,
        (step.stakes().as_str_name()),
        r#""}"#
    );
}
