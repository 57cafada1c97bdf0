//! The results of many small games, beside the transport: as many bytes to a stock tonic server, and its ready reply.

use prost::Message;

use crate::calls::call;
use crate::measure::{Target, compare};
use crate::peers::Peer;
use crate::requests::small_games;
use crate::support::Server;
use crate::support::raw::{self, Raw};

pub async fn run() {
    let server = Server::start(&[]).await;
    let stock = Peer::start(&format!("replay:results:{}", server.address)).await;
    let ours = Raw::connect(&server.address).await;
    let theirs = Raw::connect(&stock.greeting).await;
    let (batch, export) = small_games();
    for (name, path, message, target) in [
        (
            "BatchPredict",
            raw::BATCH_PREDICT,
            batch.encode_to_vec(),
            Target::None,
        ),
        (
            "Export of results",
            raw::EXPORT,
            export.encode_to_vec(),
            Target::Time(2.0),
        ),
    ] {
        let [request, unknown] =
            [&message, &raw::field(15, &message)].map(|it| raw::frame(false, it));
        let reply = ours.call(path, &[], request.clone()).await.unwrap();
        assert!(reply == theirs.call(path, &[], unknown.clone()).await.unwrap());
        let work = format!("{name}, 10,000 games of 8 to 16 numbers");
        for (beside, sent, target) in [
            (
                "tonic, given an unknown field, with a ready reply",
                &unknown,
                target,
            ),
            (
                "tonic, decoding the games, with a ready reply",
                &request,
                Target::None,
            ),
        ] {
            compare(
                [&work, beside],
                target,
                301,
                async || call(&ours, path, &request).await,
                async || call(&theirs, path, sent).await,
            )
            .await;
        }
    }
}
