//! TLS handshakes.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::{io::ErrorKind, path::PathBuf, sync::Arc, time::Duration};

use anyhow::Context;
use tokio::time::{Instant, timeout_at};
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject};
use tokio_rustls::rustls::server::{Acceptor, WebPkiClientVerifier};
use tokio_rustls::rustls::{RootCertStore, ServerConfig, crypto};
use tokio_rustls::{LazyConfigAcceptor, server::TlsStream};

use super::socket::Stream;
use crate::server::pem;

#[derive(Clone)]
pub(crate) struct TlsFiles {
    pub(crate) chain: PathBuf,
    pub(crate) key: PathBuf,
    pub(crate) client_authority: Option<PathBuf>,
}

impl TlsFiles {
    pub(in crate::server) fn paths(&self) -> Vec<PathBuf> {
        let paths = [&self.chain, &self.key].into_iter();
        paths.chain(&self.client_authority).cloned().collect()
    }
}

#[derive(Clone)]
pub(in crate::server) struct Tls {
    config: Arc<ServerConfig>,
    timeout: Duration,
}

pub(super) enum Failure {
    /// The peer sent no greeting, as a probe of the port does.
    Silent,
    Handshake(String),
}

impl Tls {
    /// `protocols` are ALPN's names, the preferred first.
    pub(in crate::server) fn load(
        files: &TlsFiles,
        protocols: &[&str],
        timeout: Duration,
    ) -> anyhow::Result<Self> {
        let (chain, key) = (pem::read(&files.chain)?, pem::read(&files.key)?);
        let authority = files
            .client_authority
            .as_deref()
            .map(pem::read)
            .transpose()?;
        let mut config = config(&chain, &key, authority.as_deref())
            .context("the TLS certificate, key or client CA is not usable")?;
        config.alpn_protocols = protocols.iter().map(|&name| name.into()).collect();
        Ok(Self {
            config: config.into(),
            timeout,
        })
    }

    /// Also gives a hash of the client's certificate, if it showed one.
    pub(super) async fn accept(
        &self,
        stream: Stream,
    ) -> Result<(TlsStream<Stream>, Option<u64>), Failure> {
        let end = Instant::now() + self.timeout;
        let greeting = match timeout_at(end, LazyConfigAcceptor::new(Acceptor::default(), stream))
            .await
        {
            Ok(Ok(greeting)) => greeting,
            Ok(Err(error)) if error.kind() == ErrorKind::InvalidData => {
                let cause = format!("the peer speaks plain text, or no TLS that is known: {error}");
                return Err(Failure::Handshake(cause));
            }
            _ => return Err(Failure::Silent),
        };
        let stream = (timeout_at(end, greeting.into_stream(Arc::clone(&self.config))).await)
            .map_err(|_| Failure::Handshake(format!("it took over {:?}", self.timeout)))?
            .map_err(|error| Failure::Handshake(error.to_string()))?;
        let certificate = stream
            .get_ref()
            .1
            .peer_certificates()
            .and_then(<[_]>::first);
        let hash = certificate.map(|certificate| {
            let mut hasher = DefaultHasher::new();
            certificate.hash(&mut hasher);
            hasher.finish()
        });
        Ok((stream, hash))
    }
}

fn config(
    chain: &[u8],
    key: &[u8],
    client_authority: Option<&[u8]>,
) -> anyhow::Result<ServerConfig> {
    // The parser's own errors quote a line, which may be a whole key.
    let certificates = |pem| {
        let parsed = CertificateDer::pem_slice_iter(pem).collect::<Result<Vec<_>, _>>();
        parsed.ok().context("a certificate is not valid PEM")
    };
    let key = (PrivateKeyDer::from_pem_slice(key).ok())
        .context("the key file has no private key in valid PEM")?;
    #[allow(
        deprecated,
        reason = "ring has no post-quantum key exchange, but is what tonic and the tokens use"
    )]
    let provider = Arc::new(crypto::ring::default_provider());
    let clients = match client_authority {
        Some(authority) => {
            let mut roots = RootCertStore::empty();
            roots.add_parsable_certificates(certificates(authority)?);
            WebPkiClientVerifier::builder_with_provider(roots.into(), Arc::clone(&provider))
                .build()?
        }
        None => WebPkiClientVerifier::no_client_auth(),
    };
    Ok(ServerConfig::builder_with_provider(provider)
        .with_safe_default_protocol_versions()?
        .with_client_cert_verifier(clients)
        .with_single_cert(certificates(chain)?, key)?)
}
