//! Takes a call from its request's body, through the shared solver, to its response.

use std::{convert::Infallible, pin::pin, sync::Arc};

use futures_util::{StreamExt, stream};
use http::{Response, header::CONTENT_LENGTH};
use tonic::{Status, body::Body};

use super::reader::Reader;
use super::stall_guard::{self, Chunks};
use super::{framer, framer::Framer, protocol::Protocol, supervisor::Watch, terms::Terms};
use crate::admission::{Answer, Call, Direction, Patience, SharedSolver, Transfer};
use crate::{rpc::Method, wire::Encoding};

pub(super) fn serve(
    solver: Arc<SharedSolver>,
    (protocol, method, terms): (Protocol, &'static Method, Terms),
    call: Call,
    watch: Watch,
    body: Body,
) -> impl Future<Output = Result<Response<Body>, Infallible>> {
    let account = Some(Arc::clone(&call.account));
    let patience = Patience::new(Direction::Upload, Some(watch.stall_timeout), account);
    let (inbox, encoding) = (
        Reader::new(body, protocol, terms.inbound, patience),
        terms.outbound,
    );
    async move {
        let answer = watch.over(pin!(solver.answer(method, &call, inbox))).await;
        let chunks = match answer {
            Ok(answer) => chunks(answer, Framer(protocol.format(), encoding), &call, &watch),
            Err(error) => return Ok(protocol.refusal(error.into())),
        };
        if let Protocol::ConnectUnary(_) = protocol {
            // Boxed, or every small gRPC call would carry its state.
            let response = Box::pin(bare_reply(protocol, chunks, encoding, watch, call)).await;
            return Ok(response.unwrap_or_else(|status| protocol.refusal(status)));
        }
        let body = stall_guard::body(chunks, protocol.ending(), watch, Some(call.account));
        Ok(protocol.response(body, encoding))
    }
}

fn chunks(answer: Answer, framer: Framer, call: &Call, watch: &Watch) -> Chunks {
    let (observer, mut stream) = (watch.observer.clone(), Transfer::stream(&call.span));
    Box::pin(answer.chunks(framer).map(move |chunk| {
        let chunk = chunk?;
        stream.add(chunk.bytes.len(), chunk.moves);
        if let Some(observer) = &observer {
            observer.sent_moves(chunk.moves);
        }
        Ok(chunk.bytes)
    }))
}

/// The headers tell what the message's prefix would, so they wait until it is encoded.
async fn bare_reply(
    protocol: Protocol,
    mut chunks: Chunks,
    encoding: Option<Encoding>,
    watch: Watch,
    call: Call,
) -> Result<Response<Body>, Status> {
    let first = async { chunks.next().await.expect("a reply has a message") };
    let (is_compressed, message) = framer::unframe(watch.over(pin!(first)).await?);
    let len = message.len();
    let body = match stall_guard::at_once(message, &watch) {
        Ok(body) => body,
        Err(message) => {
            // The rest has no message, but holds this one's memory until it is sent.
            let chunks = Box::pin(stream::iter([Ok(message)]).chain(chunks));
            stall_guard::body(chunks, protocol.ending(), watch, Some(call.account))
        }
    };
    let mut response = protocol.response(body, encoding.filter(|_| is_compressed));
    response.headers_mut().insert(CONTENT_LENGTH, len.into());
    Ok(response)
}
