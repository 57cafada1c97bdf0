//! `game-analyzer health`.

use anyhow::ensure;
use clap::Args;
use tonic_health::pb::health_check_response::ServingStatus;

use crate::cli::print::Output;
use crate::cli::remote::{Remote, Server};

#[derive(Args)]
#[command(mut_arg("url", |url| url.default_value("localhost:50051").help("The server to ask")))]
pub(super) struct Health {
    /// Print proto3 JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    server: Server,
}

impl Health {
    pub(super) fn run(self) -> anyhow::Result<()> {
        let remote = Remote::connect(&self.server)?.expect("--server has a default here");
        let status = remote.health()?;
        Output::with(|out| match self.json {
            true => out.json(&serde_json::json!({ "status": status.as_str_name() })),
            false => out.line(format_args!("{}", status.as_str_name())),
        })?;
        ensure!(
            status == ServingStatus::Serving,
            "the server is not serving"
        );
        Ok(())
    }
}
