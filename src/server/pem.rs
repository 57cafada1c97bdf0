//! Reads certificates and keys.

use std::{fs, path::Path};

use anyhow::{Context, ensure};

pub(crate) fn read(path: &Path) -> anyhow::Result<Vec<u8>> {
    let bytes = fs::read(path).with_context(|| format!("cannot read {path:?}"))?;
    ensure!(
        String::from_utf8_lossy(&bytes).contains("-----BEGIN "),
        "{path:?} is not a PEM file"
    );
    Ok(bytes)
}
