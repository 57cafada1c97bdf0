//! `--server`, against a server whose replies have no stakes, decision counts, blocks or fusions.

use game_analyzer::proto::game_analyzer_server::{GameAnalyzer, GameAnalyzerServer};
use game_analyzer::proto::{ExplainRequest, ExplainResponse, ReviewRequest, ReviewResponse};
use tokio_stream::StreamExt;
use tonic::transport::server::TcpIncoming;
use tonic::{Request, Response, Status, codegen::BoxStream};

use crate::run;
use crate::support::{Client, Server};

/// Passes calls on to today's server, and clears those fields.
struct Older(Client);

#[tonic::async_trait]
impl GameAnalyzer for Older {
    async fn review(
        &self,
        request: Request<ReviewRequest>,
    ) -> Result<Response<BoxStream<ReviewResponse>>, Status> {
        let responses = self
            .0
            .clone()
            .review(request.into_inner())
            .await?
            .into_inner();
        Ok(Response::new(Box::pin(responses.map(|response| {
            let mut response = response?;
            response.moves.iter_mut().for_each(|step| step.stakes = 0);
            if let Some(summary) = &mut response.summary {
                for player in summary.player_one.iter_mut().chain(&mut summary.player_two) {
                    player.decision_count = 0;
                }
            }
            Ok(response)
        }))))
    }

    async fn explain(
        &self,
        request: Request<ExplainRequest>,
    ) -> Result<Response<ExplainResponse>, Status> {
        let mut response = self
            .0
            .clone()
            .explain(request.into_inner())
            .await?
            .into_inner();
        (response.blocks, response.fusions) = Default::default();
        Ok(Response::new(response))
    }
}

#[tokio::test]
async fn a_review_is_the_same_and_what_it_cannot_answer_is_an_error() {
    let server = Server::start(&[]).await;
    let incoming = TcpIncoming::bind(([127, 0, 0, 1], 0).into()).unwrap();
    let address = incoming.local_addr().unwrap();
    let older = GameAnalyzerServer::new(Older(server.client().await));
    tokio::spawn(tonic::transport::Server::builder().serve_with_incoming(older, incoming));

    for game in ["1 5 233 7 --played RRLL", "1 1 1 --played LRL", "1 2"] {
        for flags in ["", "--summary-only", "--json", "--summary-only --json"] {
            let line = format!("review {game} {flags}");
            assert_eq!(
                run(&format!("{line} --server {address}"), "").await,
                run(&line, "").await
            );
        }
    }
    let line = format!("review 1 5 233 7 --played RRLL --summary-only --server {address}");
    assert!(
        run(&line, "")
            .await
            .out
            .ends_with("player one 0% (0 of 2), player two 100% (1 of 1).\n")
    );
    for (command, cause) in [("why", "too old"), ("predict --circle", "Unimplemented")] {
        let outcome = run(&format!("{command} 1 5 2 --server {address}"), "").await;
        assert!(
            outcome.code == 1 && outcome.out.is_empty() && outcome.err.contains(cause),
            "{outcome:?}"
        );
    }
}
