//! Holds our encoders to the generated ones.

use proptest::{collection::vec, prelude::*};
use prost::Message;
use serde::Serialize;

use super::{MoveStream, Moves, protobuf::encoded};
use crate::api::{GO_ON, proto};
use crate::game::{Decimal, DecimalPosition};
use crate::solver::DecimalTrace;
use crate::wire::{Format, messages};
use crate::{Position, Side, review, trace};

fn number() -> impl Strategy<Value = i64> {
    let any_size = (any::<i64>(), 0..64).prop_map(|(bits, shift)| bits >> shift);
    prop_oneof![Just(0), Just(i64::MIN), any_size]
}

fn check<H: Message + Serialize + Clone, M: MoveStream>(
    head: Option<(&str, H)>,
    moves: impl Fn() -> M,
    expected: impl Message + Serialize,
) {
    for format in [Format::Protobuf, Format::Json] {
        let (mut ours, mut generated) = (Vec::new(), Vec::new());
        moves()
            .write_response(format, head.clone(), 2, &mut ours)
            .unwrap();
        format.write(&expected, &mut generated).unwrap();
        assert_eq!(ours, generated);
    }
}

proptest! {
    #![proptest_config(crate::seeded(2_000))]

    /// Every field is named, so that a new one cannot be forgotten in the encoder.
    #[test]
    fn the_bytes_are_those_of_prost(
        n in prop::array::uniform8(number()),
        kinds in prop::array::uniform4(0..4),
        evaluated: bool,
    ) {
        let played = proto::Move {
            ply: n[0] as i32 & i32::MAX,
            player: kinds[0],
            side: kinds[1],
            index: n[1] as i32 & i32::MAX,
            value: n[2],
            player_one_score: n[3],
            player_two_score: n[4],
            evaluation: evaluated.then_some(proto::Evaluation { margin_if_left: n[5], margin_if_right: n[6] }),
        };
        let reviewed = proto::ReviewedMove { played_move: Some(played), grade: kinds[2], points_lost: n[7], stakes: kinds[3] };
        prop_assert_eq!(encoded(&played), played.encode_to_vec());
        prop_assert_eq!(encoded(&reviewed), reviewed.encode_to_vec());
    }

    #[test]
    fn whole_responses_are_those_of_the_generated_code(
        nums in prop_oneof![vec(-(1i64 << 60)..1 << 60, 0..5), vec(-9..9i64, 200)],
        is_first: bool,
    ) {
        let remaining_move_count = nums.len().saturating_sub(2) as i32;
        let (sides, start) = (vec![Side::Left; nums.len()], Position::new(nums).unwrap());
        let graded = review(&start, sides).unwrap();
        let summary = is_first.then(|| messages::summary(graded.summary()));
        let moves = graded.clone().take(2).map(messages::reviewed_move).collect();
        let expected = proto::ReviewResponse { summary, moves, remaining_move_count };
        check(summary.map(|it| ("summary", it)), || Moves::Graded(graded.clone()), expected);

        let prediction = summary.and_then(|it| it.before);
        let moves = trace(&start).take(2).map(|it| messages::played_move(it, None)).collect();
        let expected = proto::TraceResponse { prediction, moves, remaining_move_count };
        check(prediction.map(|it| ("prediction", it)), || Moves::Line(trace(&start)), expected);
    }

    #[test]
    fn responses_of_decimals_are_those_of_the_generated_code(
        nums in vec((any::<i128>(), prop_oneof![Just(4), 4..128u32], 0..3u32), 0..5),
        places in prop_oneof![Just(38), 0..=38u32],
    ) {
        let number = |&(bits, shift, zeros): &(i128, u32, u32)| {
            Decimal::new((bits >> shift) / 10i128.pow(zeros) * 10i128.pow(zeros), places)
        };
        let start = DecimalPosition::new(nums.iter().map(number).collect(), &[]).unwrap();
        let trace = || DecimalTrace::new(start.clone(), GO_ON).unwrap();
        let solution = Some(messages::solution(trace().0));
        let expected = proto::TraceDecimalResponse {
            solution: solution.clone(),
            moves: trace().1.take(2).map(messages::decimal_move).collect(),
            remaining_move_count: nums.len().saturating_sub(2) as i32,
        };
        check(solution.map(|it| ("solution", it)), || trace().1, expected);
    }
}
