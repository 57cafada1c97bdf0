//! The options that name a server, and how to be let in.

use std::path::PathBuf;

use crate::client::{Builder, Client};
use crate::server::{File, tokens};

#[derive(clap::Args)]
#[command(next_help_heading = "Server")]
pub(in crate::cli) struct Server {
    /// Call this server instead of solving here: HOST:PORT, an http:// or https:// URL, or unix:PATH
    #[arg(long = "server", value_name = "URL")]
    // clap does not parse it, since its error would repeat a password.
    pub(super) url: Option<String>,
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

impl Server {
    pub(super) fn builder(&self) -> anyhow::Result<Builder> {
        let mut builder = Client::builder();
        if let Some(path) = &self.tls_ca {
            builder = builder.tls_ca(File::read(path).pem()?);
        }
        if let Some((cert, key)) = self.tls_cert.as_ref().zip(self.tls_key.as_ref()) {
            builder = builder.tls_identity(File::read(cert).pem()?, File::read(key).pem()?);
        }
        if let Some(path) = &self.token_file {
            builder = builder.token(&tokens::read(&File::read(path))?[0]);
        }
        Ok(builder)
    }
}
