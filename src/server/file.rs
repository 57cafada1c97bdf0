//! A file of settings, as it was at one moment.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{anyhow, ensure};

#[derive(Clone, PartialEq)]
pub(crate) struct File {
    pub(super) path: PathBuf,
    /// Or why it cannot be read.
    bytes: Result<Vec<u8>, String>,
}

impl File {
    pub(crate) fn read(path: &Path) -> Self {
        Self {
            path: path.to_owned(),
            bytes: fs::read(path).map_err(|error| error.to_string()),
        }
    }

    pub(super) fn bytes(&self) -> anyhow::Result<&[u8]> {
        (self.bytes.as_deref()).map_err(|cause| anyhow!("cannot read {:?}: {cause}", self.path))
    }

    /// Its certificates or its key.
    pub(crate) fn pem(&self) -> anyhow::Result<&[u8]> {
        let bytes = self.bytes()?;
        let is_pem = String::from_utf8_lossy(bytes).contains("-----BEGIN ");
        ensure!(is_pem, "{:?} is not a PEM file", self.path);
        Ok(bytes)
    }
}
