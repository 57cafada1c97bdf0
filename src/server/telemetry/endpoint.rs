//! The page that Prometheus scrapes.

use std::{io, sync::Arc};

use axum::{Router, routing::get, serve::Listener};
use http::{StatusCode, header::CONTENT_TYPE};
use prometheus::TEXT_FORMAT;
use tokio_stream::StreamExt;

use super::metrics::Metrics;
use crate::server::connections::{Incoming, Socket};

pub(in crate::server) async fn serve(metrics: Arc<Metrics>, incoming: Incoming) -> io::Result<()> {
    let page = async move || {
        let text = metrics.text().or(Err(StatusCode::INTERNAL_SERVER_ERROR));
        ([(CONTENT_TYPE, TEXT_FORMAT)], text)
    };
    let router = Router::new().route("/metrics", get(page));
    axum::serve(Connections(incoming), router).await
}

/// axum's own listener would keep a vanished peer's socket for ever.
struct Connections(Incoming);

impl Listener for Connections {
    type Io = Socket;
    type Addr = ();

    async fn accept(&mut self) -> (Socket, ()) {
        let Ok(socket) = self.0.next().await.expect("accepting never ends");
        (socket, ())
    }

    fn local_addr(&self) -> io::Result<()> {
        Ok(())
    }
}
