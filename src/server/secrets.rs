//! The TLS settings and the tokens, each as its files last gave it.

use super::reload::{Current, Reloader};
use super::{Config, Protocols, connections::Tls, tokens::Tokens};
use crate::service;

pub(crate) struct Secrets {
    pub(super) reloader: Reloader,
    pub(super) tls: Option<Current<Tls>>,
    pub(super) tokens: Option<Current<Tokens>>,
}

impl Secrets {
    /// This blocks for as long as a pipe among the files does.
    pub(crate) fn load(config: &Config) -> anyhow::Result<Self> {
        let alpn: &[&str] = match config.protocols {
            Protocols::GrpcOnly => &["h2"],
            Protocols::All { .. } => &["h2", "http/1.1"],
        };
        let timeout = service::http2::ping_timeout(config.analyzer.supervisor.stall_timeout);
        let mut reloader = Reloader::default();
        let tls = config.tls.clone().map(|files| {
            reloader.follow("TLS settings", files.paths(), move || {
                Tls::load(&files, alpn, timeout)
            })
        });
        let tls = tls.transpose()?;
        let tokens = (config.token_file.clone())
            .map(|path| reloader.follow("tokens", vec![path.clone()], move || Tokens::load(&path)));
        Ok(Self {
            tokens: tokens.transpose()?,
            tls,
            reloader,
        })
    }
}
