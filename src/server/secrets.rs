//! The TLS settings and the tokens, each as its files last gave it.

use super::reload::{Current, Reloader};
use super::{Config, File, connections::Tls, tokens::Tokens};
use crate::service;

pub(crate) struct Secrets {
    pub(super) reloader: Reloader,
    pub(super) tls: Option<Current<Tls>>,
    pub(super) tokens: Option<Current<Tokens>>,
}

impl Secrets {
    /// This blocks for as long as a pipe among the files does.
    pub(crate) fn load(config: &Config) -> anyhow::Result<Self> {
        let alpn: &[&str] = match config.is_grpc_only {
            true => &["h2"],
            false => &["h2", "http/1.1"],
        };
        let timeout = service::http2::ping_timeout(config.analyzer.supervisor.stall_timeout);
        let mut reloader = Reloader::default();
        let tls = config.tls.as_ref().map(|files| {
            let load = move |files: &_| Tls::load(files, alpn, timeout);
            reloader.follow("TLS settings", &files.paths(), load, Tls::salvage)
        });
        let tls = tls.transpose()?;
        let tokens = config.token_file.clone().map(|path| {
            let salvage = |files: &[File], _: &_| Tokens::salvage(&files[0]);
            reloader.follow("tokens", &[path], |files| Tokens::load(&files[0]), salvage)
        });
        Ok(Self {
            tokens: tokens.transpose()?,
            tls,
            reloader,
        })
    }
}
