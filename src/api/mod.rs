//! The contract with callers: the generated messages, and every error.

#[cfg(feature = "service")]
mod error;
pub mod proto;

#[cfg(feature = "service")]
pub(crate) use error::{Checkpoint, Error, GO_ON};

/// The encoded `FileDescriptorSet` of the `.proto`, for reflection.
pub(crate) const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
