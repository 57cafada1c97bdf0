//! The options that name a server, and how to be let in.

use std::future;
use std::path::{Path, PathBuf};

use crate::cli::report::Usage;
use crate::client::{Builder, Client};
use crate::server::{File, tokens};

#[derive(clap::Args)]
#[command(next_help_heading = "Server")]
pub(in crate::cli) struct Server {
    /// Call this server instead of solving here: HOST:PORT, an http:// or https:// URL, or unix:PATH. Several replicas have commas between them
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
    /// The name that the server's certificate must have, if that is not the address's
    #[arg(long, value_name = "NAME", requires = "url")]
    tls_server_name: Option<String>,
    /// Send the first bearer token in this file, which is read before each attempt
    #[arg(long, value_name = "FILE", requires = "url")]
    token_file: Option<PathBuf>,
    /// Send this header, as in 'x-request-id: 7'. May be repeated
    #[arg(long, short = 'H', value_name = "NAME: VALUE", requires = "url")]
    request_header: Vec<String>,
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
        if let Some(name) = &self.tls_server_name {
            builder = builder.tls_server_name(name);
        }
        if let Some(path) = self.token_file.clone() {
            let token = first_token(&path)?;
            builder = match path.is_file() {
                true => builder.token_with(move || future::ready(first_token(&path))),
                // A pipe can be read only once.
                false => builder.token(token),
            };
        }
        for header in &self.request_header {
            let bad = || Usage("--request-header must be a name, a colon and a value".into());
            let (name, value) = header.split_once(':').ok_or_else(bad)?;
            builder = builder.headers([(name, value.trim())]);
        }
        Ok(builder)
    }
}

fn first_token(path: &Path) -> anyhow::Result<String> {
    Ok(tokens::read(&File::read(path))?.swap_remove(0))
}
