//! How streams divide into responses, and how they resume.

use game_analyzer::proto::ReviewRequest;
use prost::Message;

use crate::support::{Server, collect, drain, random, random_moves, raw};
use crate::{framed, predict, trace};

/// Checks a stream against the moves that it should carry.
macro_rules! assert_framed {
    ($responses:expr, $head:ident, $expected_head:expr, $moves:expr, $batch:expr) => {
        let (responses, moves, batch) = ($responses, $moves, $batch.max(1) as usize);
        assert_eq!(responses.len(), moves.len().div_ceil(batch).max(1));
        for (i, response) in responses.iter().enumerate() {
            let end = moves.len().min((i + 1) * batch);
            assert_eq!(response.$head, $expected_head.filter(|_| i == 0));
            assert_eq!(response.moves, moves[i * batch..end]);
            assert_eq!(response.remaining_move_count as usize, moves.len() - end);
        }
    };
}

#[tokio::test]
async fn a_trace_resumes_at_every_ply_in_every_batch_size() {
    let server = Server::start(&[]).await;
    let mut client = server.client().await;
    for (played, evaluate) in [(0, false), (3, false), (3, true)] {
        let mut request = trace(&random(11), 100);
        (request.played, request.evaluate) = (random_moves(played), evaluate);
        let whole = collect(client.trace(request.clone()).await).await.remove(0);
        assert!(
            whole
                .moves
                .iter()
                .map(|step| step.ply as usize)
                .eq(played + 1..=11)
        );
        for (ply, batch) in (0..=11).flat_map(|ply| [0, 1, 4, i32::MAX].map(|batch| (ply, batch))) {
            (request.resume_after_ply, request.batch_size) = (ply, batch);
            let rest = &whole.moves[(ply as usize).saturating_sub(played)..];
            assert_framed!(
                collect(client.trace(request.clone()).await).await,
                prediction,
                whole.prediction,
                rest,
                batch
            );
        }
    }
}

#[tokio::test]
async fn a_review_resumes_at_every_ply_in_every_batch_size() {
    let server = Server::start(&[]).await;
    let mut client = server.client().await;
    let mut request = ReviewRequest {
        nums: random(11),
        played: random_moves(9),
        batch_size: 100,
        ..Default::default()
    };
    let whole = collect(client.review(request.clone()).await)
        .await
        .remove(0);
    assert_eq!(whole.moves.len(), 9);
    for (ply, batch) in (0..=9).flat_map(|ply| [0, 1, 4].map(|batch| (ply, batch))) {
        (request.resume_after_ply, request.batch_size) = (ply, batch);
        let rest = &whole.moves[ply as usize..];
        assert_framed!(
            collect(client.review(request.clone()).await).await,
            summary,
            whole.summary,
            rest,
            batch
        );
    }
}

#[tokio::test]
async fn no_response_passes_one_mebibyte() {
    let server = Server::start(&[]).await;
    let request = ReviewRequest {
        nums: random(40_000).iter().map(|number| number << 27).collect(),
        played: random_moves(40_000),
        batch_size: i32::MAX,
        ..Default::default()
    };
    let responses = collect(server.client().await.review(request).await).await;
    let sizes: Vec<_> = responses.iter().map(Message::encoded_len).collect();
    assert!(
        sizes[0] > (1 << 20) - 100 && sizes.iter().all(|&size| size <= 1 << 20),
        "{sizes:?}"
    );
    assert_eq!(
        responses
            .iter()
            .map(|response| response.moves.len())
            .sum::<usize>(),
        40_000
    );
}

#[tokio::test]
async fn a_request_may_pass_four_mebibytes() {
    let server = Server::start(&[]).await;
    let request = predict(&[1 << 42; 700_001]);
    assert!(request.encoded_len() > 4 << 20);
    let response = server.client().await.predict(request).await.unwrap();
    assert_eq!(response.get_ref().prediction.unwrap().margin, 1 << 42);
}

#[tokio::test]
async fn a_trace_is_made_as_it_is_read_and_a_paused_reader_survives_a_million_messages() {
    let server = Server::start(&[]).await;
    let mut client = server.client().await;
    let stream = client
        .trace(trace(&vec![1; 1_000_000], 1))
        .await
        .unwrap()
        .into_inner();
    // Some 20 bytes a message: the client's window of 2 MiB is nearly full.
    let streamed = ["moves_streamed_total"];
    server.until(&streamed, |moves| moves > 60_000.0).await;
    client.predict(predict(&[1])).await.unwrap();
    assert!(server.metric(&streamed).await < 200_000.0);
    let (responses, end) = drain(stream).await;
    assert_eq!((responses.len(), end.is_ok()), (1_000_000, true));
}

#[tokio::test]
async fn one_move_messages_share_data_frames() {
    let server = Server::start(&[]).await;
    let client = raw::Raw::connect(&server.address).await;
    let response = client
        .send(raw::TRACE, &[], framed(&trace(&random(20_000), 1)))
        .await;
    let mut frames = 0;
    raw::read(response, |_| frames += 1).await.unwrap();
    assert!((1..100).contains(&frames), "{frames}");
}
