//! Reads certificates and keys.

use std::{fs, path::Path};

use anyhow::{Context, ensure};
use tonic::transport::Identity;

pub(super) fn read(path: &Path) -> anyhow::Result<Vec<u8>> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {path:?}"))?;
    ensure!(
        String::from_utf8_lossy(&bytes).contains("-----BEGIN "),
        "{path:?} is not a PEM file"
    );
    Ok(bytes)
}

/// A certificate and its key, if both are given.
pub(super) fn identity(
    cert: Option<&Path>,
    key: Option<&Path>,
) -> anyhow::Result<Option<Identity>> {
    let paths = cert.zip(key);
    paths
        .map(|(cert, key)| Ok(Identity::from_pem(read(cert)?, read(key)?)))
        .transpose()
}
