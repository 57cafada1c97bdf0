//! Requests for every RPC, with the answers that the solver gives in this process.

use bytes::Bytes;
use game_analyzer::embed::{Call, Upload};
use game_analyzer::proto::{self, Content, Game, Level, Shape, Strategy};
use prost::Message;
use serde::Serialize;

use crate::support::{random, random_moves, raw_part};

/// One message in both formats.
pub struct Encoded {
    pub protobuf: Bytes,
    pub json: Bytes,
}

impl Encoded {
    fn new(message: &(impl Message + Serialize)) -> Self {
        Self {
            protobuf: message.encode_to_vec().into(),
            json: serde_json::to_vec(message).unwrap().into(),
        }
    }
}

pub struct Case {
    pub method: &'static str,
    pub requests: Vec<Encoded>,
    pub responses: Vec<Encoded>,
}

impl Case {
    fn new<Response: Message + Default + Serialize>(
        method: &'static str,
        requests: &[impl Message + Serialize],
    ) -> Self {
        let (requests, stop) = (Vec::from_iter(requests.iter().map(Encoded::new)), &|| false);
        let mut parts = requests.iter().map(|it| it.protobuf.clone());
        let mut call = match method {
            "Solve" => parts
                .try_fold(Upload::default(), |upload, it| upload.and(it, stop))
                .map(Upload::end),
            _ => Call::new(method, parts.next().unwrap(), stop),
        }
        .unwrap();
        let first = call.next_response(stop).unwrap();
        let responses = std::iter::successors(Some(first), |_| call.next_response(stop).ok());
        let responses = responses
            .map(|it| Encoded::new(&Response::decode(&it[..]).unwrap()))
            .collect();
        Self {
            method,
            requests,
            responses,
        }
    }

    pub fn is_unary(&self) -> bool {
        !matches!(
            self.method,
            "Trace" | "TraceDecimal" | "TraceVariant" | "Review" | "Export" | "Solve"
        )
    }
}

/// For a game of `len` numbers. Replays are left out where their JSON would take hundreds of megabytes.
pub fn all(len: usize, batch_size: i32) -> Vec<Case> {
    let (nums, played) = (|| random(len), || random_moves(len));
    let game = |nums, played| Game { nums, played };
    let export = |content: Content, played| {
        let request = proto::ExportRequest {
            games: vec![game(nums(), played)],
            content: content.into(),
            skip_rows: 0,
            first_game: 0,
        };
        Case::new::<proto::ExportResponse>("Export", &[request])
    };
    let solve = |part_len| {
        Case::new::<proto::SolveResponse>(
            "Solve",
            &Vec::from_iter(nums().chunks(part_len).map(raw_part)),
        )
    };
    let mut cases = vec![
        Case::new::<proto::PredictResponse>(
            "Predict",
            &[proto::PredictRequest {
                nums: nums(),
                ..Default::default()
            }],
        ),
        Case::new::<proto::BatchPredictResponse>(
            "BatchPredict",
            &[proto::BatchPredictRequest {
                games: vec![game(nums(), vec![]), game(vec![], vec![1])],
            }],
        ),
        Case::new::<proto::ChooseMoveResponse>(
            "ChooseMove",
            &[proto::ChooseMoveRequest {
                nums: nums(),
                level: Level::Easy.into(),
                ..Default::default()
            }],
        ),
        Case::new::<proto::DealResponse>(
            "Deal",
            &[proto::DealRequest {
                seed: len as u64,
                ..Default::default()
            }],
        ),
        Case::new::<proto::ExplainResponse>(
            "Explain",
            &[proto::ExplainRequest {
                nums: random(len.min(200)),
            }],
        ),
        export(Content::Result, vec![]),
        solve(len),
        solve(len.div_ceil(100)),
    ];
    if len > 200_000 {
        return cases;
    }
    let trace = |evaluate| {
        let request = proto::TraceRequest {
            nums: nums(),
            batch_size,
            evaluate,
            ..Default::default()
        };
        Case::new::<proto::TraceResponse>("Trace", &[request])
    };
    let opponent = if len <= 5_000 {
        Strategy::Greedy
    } else {
        Strategy::Best
    };
    cases.extend([
        trace(false),
        trace(true),
        Case::new::<proto::TraceDecimalResponse>(
            "TraceDecimal",
            &[proto::TraceDecimalRequest {
                nums: nums().into_iter().map(crate::support::price).collect(),
                batch_size,
                ..Default::default()
            }],
        ),
        Case::new::<proto::TraceVariantResponse>(
            "TraceVariant",
            &[proto::TraceVariantRequest {
                nums: nums(),
                shape: Shape::Circle.into(),
                player_two: opponent.into(),
                batch_size,
                ..Default::default()
            }],
        ),
        Case::new::<proto::ReviewResponse>(
            "Review",
            &[proto::ReviewRequest {
                nums: nums(),
                played: played(),
                batch_size,
                ..Default::default()
            }],
        ),
        export(Content::Line, vec![]),
        export(Content::Review, played()),
    ]);
    cases
}
