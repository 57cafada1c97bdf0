//! The options that name a server, and how to be let in.

use std::path::PathBuf;

use anyhow::ensure;

use crate::cli::report::Usage;
use crate::client::{Address, Builder, Client};
use crate::server::{pem, tokens};

const FORMS: &str = "--server takes HOST:PORT or an http(s) URL, as in localhost:50051, or a socket, as in unix:/run/game-analyzer.sock";

#[derive(clap::Args)]
#[command(next_help_heading = "Server")]
pub(in crate::cli) struct Server {
    /// Call this server instead of solving here: HOST:PORT, an http:// or https:// URL, or unix:PATH
    #[arg(long = "server", value_name = "URL", value_parser = address)]
    pub(super) url: Option<Address>,
    /// Trust this PEM authority instead of the system's
    #[arg(long, value_name = "FILE", requires = "url")]
    tls_ca: Option<PathBuf>,
    /// Present this PEM client certificate
    #[arg(long, value_name = "FILE", requires_all = ["url", "tls_key"])]
    tls_cert: Option<PathBuf>,
    /// The PEM private key of --tls-cert
    #[arg(long, value_name = "FILE", requires = "tls_cert")]
    tls_key: Option<PathBuf>,
    /// Send the first bearer token in this file
    #[arg(long, value_name = "FILE", requires = "url")]
    token_file: Option<PathBuf>,
}

fn address(text: &str) -> Result<Address, &'static str> {
    Address::parse(text).ok_or(FORMS)
}

impl Server {
    pub(super) fn builder(&self, address: &Address) -> anyhow::Result<Builder> {
        let has_tls_options = self.tls_ca.is_some() || self.tls_cert.is_some();
        ensure!(
            !has_tls_options || address.scheme() != Some("http"),
            Usage("TLS options need an https:// URL".into())
        );
        ensure!(address.is_http(), Usage(format!("{FORMS}; not {address}")));
        let mut builder = Client::builder();
        if let Some(path) = &self.tls_ca {
            builder = builder.tls_ca(pem::read(path)?);
        }
        if let Some((cert, key)) = self.tls_cert.as_ref().zip(self.tls_key.as_ref()) {
            builder = builder.tls_identity(pem::read(cert)?, pem::read(key)?);
        }
        if let Some(path) = &self.token_file {
            builder = builder.token(&tokens::read(path)?[0]);
        }
        Ok(builder)
    }
}
