//! TLS handshakes.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::{io::ErrorKind, path::PathBuf, sync::Arc, time::Duration};

use anyhow::Context;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::time::{Instant, timeout_at};
use tokio_rustls::rustls::pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject};
use tokio_rustls::rustls::server::{Acceptor, ResolvesServerCert, WebPkiClientVerifier};
use tokio_rustls::rustls::sign::{CertifiedKey, SingleCertAndKey};
use tokio_rustls::rustls::{RootCertStore, ServerConfig, crypto};
use tokio_rustls::{LazyConfigAcceptor, server::TlsStream};

use crate::server::file::File;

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
    identity: Arc<dyn ResolvesServerCert>,
    /// ALPN's names, the preferred first.
    protocols: &'static [&'static str],
    /// `None` while no client authority is usable.
    config: Option<Arc<ServerConfig>>,
    timeout: Duration,
}

pub(super) enum Failure {
    /// The peer sent no greeting, as a probe of the port does.
    Silent,
    Handshake(String),
}

impl Tls {
    /// `files` are those of [`TlsFiles::paths`].
    pub(in crate::server) fn load(
        files: &[File],
        protocols: &'static [&'static str],
        timeout: Duration,
    ) -> anyhow::Result<Self> {
        let identity = identity(files[0].pem()?, files[1].pem()?)
            .context("the TLS certificate or key is not usable")?;
        Ok(Self {
            config: Some(config(&identity, files.get(2), protocols)?),
            identity,
            protocols,
            timeout,
        })
    }

    /// Keeps the old certificate and key, and trusts only the client authorities that are listed now.
    pub(in crate::server) fn salvage(files: &[File], old: &Self) -> Self {
        Self {
            config: config(&old.identity, files.get(2), old.protocols).ok(),
            ..old.clone()
        }
    }

    /// Also gives a hash of the client's certificate, if it showed one.
    pub(super) async fn accept<S: AsyncRead + AsyncWrite + Unpin>(
        &self,
        stream: S,
    ) -> Result<(TlsStream<S>, Option<u64>), Failure> {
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
        let config = (self.config.clone())
            .ok_or_else(|| Failure::Handshake("no client authority is usable".to_owned()))?;
        let stream = (timeout_at(end, greeting.into_stream(config)).await)
            .map_err(|_| Failure::Handshake(format!("it took over {:?}", self.timeout)))?
            .map_err(|error| Failure::Handshake(error.to_string()))?;
        let certificate = stream
            .get_ref()
            .1
            .peer_certificates()
            .and_then(<[_]>::first);
        let hasher = BuildHasherDefault::<DefaultHasher>::new();
        let hash = certificate.map(|certificate| hasher.hash_one(certificate));
        Ok((stream, hash))
    }
}

#[allow(
    deprecated,
    reason = "ring has no post-quantum key exchange, but is what tonic and the tokens use"
)]
fn provider() -> Arc<crypto::CryptoProvider> {
    Arc::new(crypto::ring::default_provider())
}

/// The parser's own errors quote a line, which may be a whole key.
fn certificates(pem: &[u8]) -> anyhow::Result<Vec<CertificateDer<'static>>> {
    let parsed = CertificateDer::pem_slice_iter(pem).collect::<Result<_, _>>();
    parsed.ok().context("a certificate is not valid PEM")
}

fn identity(chain: &[u8], key: &[u8]) -> anyhow::Result<Arc<dyn ResolvesServerCert>> {
    let key = (PrivateKeyDer::from_pem_slice(key).ok())
        .context("the key file has no private key in valid PEM")?;
    let certified = CertifiedKey::from_der(certificates(chain)?, key, &provider())?;
    Ok(Arc::new(SingleCertAndKey::from(certified)))
}

fn config(
    identity: &Arc<dyn ResolvesServerCert>,
    client_authority: Option<&File>,
    protocols: &[&str],
) -> anyhow::Result<Arc<ServerConfig>> {
    let verifier = |authority: &File| {
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(certificates(authority.pem()?)?);
        anyhow::Ok(WebPkiClientVerifier::builder_with_provider(roots.into(), provider()).build()?)
    };
    let clients = client_authority.map(verifier).transpose();
    let clients = clients.context("the client CA is not usable")?;
    let mut config = ServerConfig::builder_with_provider(provider())
        .with_safe_default_protocol_versions()?
        .with_client_cert_verifier(clients.unwrap_or_else(WebPkiClientVerifier::no_client_auth))
        .with_cert_resolver(Arc::clone(identity));
    config.alpn_protocols = protocols.iter().map(|&name| name.into()).collect();
    Ok(config.into())
}
