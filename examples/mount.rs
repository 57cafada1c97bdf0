//! Mounts the service on a tonic server of one's own, beside another service and under a layer.
//!
//! ```text
//! cargo run --example mount -- [ADDRESS]
//! ```

use std::{env, error::Error, time::Duration};

use game_analyzer::service::Analyzer;
use tonic::transport::server::TcpIncoming;
use tonic::{Request, Status, service::InterceptorLayer};

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let address = env::args().nth(1);
    let address = address.as_deref().unwrap_or("127.0.0.1:50051").parse()?;
    // tonic turns Nagle's algorithm off only on the sockets that it binds itself.
    let incoming = TcpIncoming::bind(address)?.with_nodelay(Some(true));
    eprintln!("listening on {}", incoming.local_addr()?);

    let analyzer = Analyzer::builder()
        .max_numbers(1_000_000)
        .memory_budget(256 << 20)
        .stall_timeout(Duration::from_secs(30))
        .build()?;
    let (_reporter, health) = tonic_health::server::health_reporter();
    analyzer
        .server()
        .layer(InterceptorLayer::new(log_peer))
        .add_service(health)
        .add_service(analyzer)
        .serve_with_incoming(incoming)
        .await?;
    Ok(())
}

fn log_peer(request: Request<()>) -> Result<Request<()>, Status> {
    if let Some(peer) = request.remote_addr() {
        eprintln!("a call from {peer}");
    }
    Ok(request)
}
