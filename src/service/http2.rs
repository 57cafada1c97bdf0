//! The HTTP/2 settings that the service needs of the server around it.

use std::time::Duration;

use http::Request;
use tonic::{body::Body, transport::Server};
use tower::layer::util::{Identity, Stack};
use tower::util::MapRequestLayer;

use super::grpc;

pub(crate) const MAX_STREAMS: u32 = 128;
/// h2's default would hang up on a client that cancels 21 calls at once.
pub(crate) const MAX_PENDING_RESETS: usize = 8 * MAX_STREAMS as usize;
/// A larger window lets an upload arrive in bursts that hold up small calls.
pub(crate) const STREAM_WINDOW: u32 = 512 << 10;
/// Each frame costs a hand-over between tasks, and HTTP/2's default is only 16 KiB.
pub(crate) const MAX_FRAME_BYTES: u32 = 128 << 10;
/// Uploads that wait for memory or a slot are not read. Were they able to fill
/// the connection's window, they would block every other call on it.
pub(crate) const CONNECTION_WINDOW: u32 = MAX_STREAMS * STREAM_WINDOW;
const ROUND_TRIP: Duration = Duration::from_secs(2);

type Stamp = fn(Request<Body>) -> Request<Body>;
pub(super) type Layers = Stack<MapRequestLayer<Stamp>, Identity>;

pub(super) fn server(stall_timeout: Duration) -> Server<Layers> {
    Server::builder()
        .max_concurrent_streams(MAX_STREAMS)
        .http2_max_pending_accept_reset_streams(Some(MAX_PENDING_RESETS))
        .max_frame_size(MAX_FRAME_BYTES)
        .initial_stream_window_size(STREAM_WINDOW)
        .initial_connection_window_size(CONNECTION_WINDOW)
        .http2_keepalive_interval(Some(stall_timeout))
        .http2_keepalive_timeout(Some(ping_timeout(stall_timeout)))
        .layer(MapRequestLayer::new(grpc::stamp_deadline as Stamp))
}

/// How long a peer may take to answer a ping or a handshake.
pub(crate) fn ping_timeout(stall_timeout: Duration) -> Duration {
    stall_timeout + ROUND_TRIP
}
