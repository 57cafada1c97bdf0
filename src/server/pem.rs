//! Reads certificates and keys.

use std::{fs, path::Path};

use anyhow::{Context, ensure};
use tonic::transport::{Certificate, ClientTlsConfig, Identity};

pub(crate) fn read(path: &Path) -> anyhow::Result<Vec<u8>> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {path:?}"))?;
    ensure!(
        String::from_utf8_lossy(&bytes).contains("-----BEGIN "),
        "{path:?} is not a PEM file"
    );
    Ok(bytes)
}

/// For a client that trusts `authority`, or else the system's, and may show a certificate and its key.
pub(crate) fn client_tls(
    authority: Option<&Path>,
    identity: Option<(&Path, &Path)>,
) -> anyhow::Result<ClientTlsConfig> {
    let tls = match authority {
        Some(path) => ClientTlsConfig::new().ca_certificate(Certificate::from_pem(read(path)?)),
        None => ClientTlsConfig::new().with_native_roots(),
    };
    Ok(match identity {
        Some((cert, key)) => tls.identity(Identity::from_pem(read(cert)?, read(key)?)),
        None => tls,
    })
}
