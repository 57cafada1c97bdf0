//! Half an hour of mixed calls and random cancellations beside a noisy caller, with every answer checked.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use arrow_array::{cast::AsArray, types::Int64Type};
use arrow_ipc::reader::StreamReader;
use game_analyzer::proto::{self, batch_result::Outcome};
use game_analyzer::{Position, Side};
use rand::{RngExt, rngs::StdRng};
use tokio::task::JoinSet;
use tonic::{Code, Status, codec::CompressionEncoding};

use crate::noise;
use crate::support::raw::{self, Raw};
use crate::support::{Client, Server, line_of, random, random_moves, raw_part, reason, rng, side};

const MINUTES: u32 = 30;
const CLIENTS: u64 = 8;
const MAX_GROWTH_MIB: f64 = 16.0;

/// A game, and the library's answers.
struct Case {
    nums: Vec<i64>,
    played: Vec<i32>,
    margin: i64,
    line: Vec<Side>,
    taken: Vec<i64>,
    lost: Vec<i64>,
}

impl Case {
    fn new(len: usize) -> Self {
        let (nums, played) = (random(len), random_moves(len));
        let start = Position::new(nums.clone()).unwrap();
        let review =
            game_analyzer::review(&start, played.iter().copied().map(side).collect()).unwrap();
        Self {
            margin: game_analyzer::predict(&start).margin(),
            line: game_analyzer::trace(&start).map(|step| step.side).collect(),
            taken: game_analyzer::trace(&start)
                .map(|step| step.value)
                .collect(),
            lost: review.map(|step| step.points_lost).collect(),
            nums,
            played,
        }
    }

    async fn call(&self, mut client: Client, rpc: u8, batch_size: i32) -> Result<(), Status> {
        let (nums, played) = (self.nums.clone(), self.played.clone());
        let mut seen = Vec::new();
        match rpc {
            0 => {
                let response = client
                    .predict(proto::PredictRequest {
                        nums,
                        ..Default::default()
                    })
                    .await?;
                assert_eq!(response.get_ref().prediction.unwrap().margin, self.margin);
            }
            1 => {
                let games = vec![
                    proto::Game {
                        nums,
                        played: vec![],
                    },
                    proto::Game {
                        nums: vec![],
                        played: vec![1],
                    },
                ];
                let response = client
                    .batch_predict(proto::BatchPredictRequest { games })
                    .await?;
                let outcomes: Vec<_> = response
                    .into_inner()
                    .results
                    .into_iter()
                    .flat_map(|result| result.outcome)
                    .collect();
                assert!(
                    matches!(outcomes[..], [Outcome::Prediction(first), Outcome::Failure(_)] if first.margin == self.margin)
                );
            }
            2 | 3 => {
                let request = proto::TraceRequest {
                    nums,
                    batch_size,
                    evaluate: rpc == 3,
                    ..Default::default()
                };
                let mut stream = client.trace(request).await?.into_inner();
                while let Some(response) = stream.message().await? {
                    seen.extend(response.moves.iter().map(|step| step.value));
                }
                assert!(seen == self.taken);
            }
            4 => {
                let part_len = (nums.len() / 100 + 1).max(batch_size as usize);
                let parts: Vec<_> = nums.chunks(part_len).map(raw_part).collect();
                let mut stream = client.solve(tokio_stream::iter(parts)).await?.into_inner();
                let mut responses = Vec::new();
                while let Some(response) = stream.message().await? {
                    responses.push(response);
                }
                assert!(line_of(&responses) == self.line);
                assert_eq!(
                    responses[0].solution.as_ref().unwrap().margin,
                    self.margin.to_string()
                );
            }
            5 | 6 => {
                let (content, played, column, expected) = match rpc {
                    5 => (proto::Content::Line, vec![], "value", &self.taken),
                    _ => (proto::Content::Review, played, "points_lost", &self.lost),
                };
                let request = proto::ExportRequest {
                    games: vec![proto::Game { nums, played }],
                    content: content.into(),
                    skip_rows: 0,
                };
                let mut stream = client.export(request).await?.into_inner();
                while let Some(response) = stream.message().await? {
                    for batch in StreamReader::try_new(&response.arrow_stream[..], None).unwrap() {
                        seen.extend(batch.unwrap()[column].as_primitive::<Int64Type>().values());
                    }
                }
                assert!(seen == *expected);
            }
            7 => {
                let nums = nums[..nums.len().min(200)].to_vec();
                let table = game_analyzer::explain(&Position::new(nums.clone()).unwrap()).unwrap();
                let response = client.explain(proto::ExplainRequest { nums }).await?;
                let rows = response.into_inner().rows.into_iter();
                assert!(rows.map(|row| row.leads).eq(table));
            }
            _ => {
                let request = proto::ReviewRequest {
                    nums,
                    played,
                    batch_size,
                    ..Default::default()
                };
                let mut stream = client.review(request).await?.into_inner();
                while let Some(response) = stream.message().await? {
                    seen.extend(response.moves.iter().map(|step| step.points_lost));
                }
                assert!(seen == self.lost);
            }
        }
        Ok(())
    }
}

/// Calls until `end`, and returns how each call ended.
async fn work(plain: Client, cases: Arc<[Case]>, mut rng: StdRng, end: Instant) -> Vec<String> {
    let mut outcomes = Vec::new();
    while Instant::now() < end {
        // The longer a game, the rarer.
        let case = &cases[rng
            .random_range(0..cases.len())
            .min(rng.random_range(0..cases.len()))];
        let client = match [CompressionEncoding::Gzip, CompressionEncoding::Zstd]
            .get(rng.random_range(0..6))
        {
            Some(&encoding) => plain
                .clone()
                .send_compressed(encoding)
                .accept_compressed(encoding),
            None => plain.clone(),
        };
        let patience = Duration::from_millis(if rng.random_bool(0.3) {
            rng.random_range(0..50)
        } else {
            60_000
        });
        let call = case.call(
            client,
            rng.random_range(0..9),
            [1, 100, i32::MAX][rng.random_range(0..3)],
        );
        outcomes.push(match tokio::time::timeout(patience, call).await {
            Ok(Ok(())) => "correct".to_owned(),
            Ok(Err(status)) if status.code() == Code::Unavailable => reason(&status),
            Ok(Err(status)) => panic!("{status:?}"),
            Err(_) if patience.as_secs() == 0 => "cancelled".to_owned(),
            Err(_) => panic!("a call hung"),
        });
    }
    outcomes
}

/// Each minute in another way.
async fn make_noise(client: Raw, minute: u64) {
    let unread = raw::framed(&proto::TraceRequest {
        nums: random(100_000),
        ..Default::default()
    });
    match minute % 3 {
        0 => loop {
            let _uploads = noise::trickle(&client, 8_000_000).await;
            tokio::time::sleep(Duration::from_secs(10)).await;
        },
        1 => _ = noise::slow_algorithms(&client).join_all().await,
        _ => loop {
            let mut responses = Vec::new();
            for _ in 0..100 {
                responses.push(client.send(raw::TRACE, &[], unread.clone()).await);
            }
            tokio::time::sleep(Duration::from_secs(10)).await;
        },
    }
}

pub async fn run() {
    let server = Server::start(&["--memory-budget=128MiB"]).await;
    let cases: Arc<[Case]> = [0, 3, 20, 500, 5_000, 50_000, 200_000, 1_000_000]
        .map(Case::new)
        .into();
    let (mut outcomes, mut resting) = (BTreeMap::new(), Vec::new());
    for minute in 0..u64::from(MINUTES) {
        let end = Instant::now() + Duration::from_secs(60);
        let noisy = tokio::spawn(make_noise(Raw::connect(&server.address).await, minute));
        let mut workers = JoinSet::new();
        for client in 0..CLIENTS {
            workers.spawn(work(
                server.client().await,
                Arc::clone(&cases),
                rng(minute * CLIENTS + client),
                end,
            ));
        }
        for outcome in workers.join_all().await.into_iter().flatten() {
            *outcomes.entry(outcome).or_insert(0) += 1;
        }
        assert!(!noisy.is_finished());
        noisy.abort();
        server.idle().await;
        // Freed memory goes back to the system within a second.
        tokio::time::sleep(Duration::from_secs(2)).await;
        resting.push(server.memory("VmRSS").round());
    }
    println!(
        "{outcomes:?}; {} evictions; MiB after each minute: {resting:?}; peak {:.0} MiB",
        server.metric(&["evictions_total"]).await,
        server.memory("VmHWM")
    );
    assert!(resting.iter().all(|&mib| mib < resting[0] + MAX_GROWTH_MIB));
}
