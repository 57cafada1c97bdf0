//! The contract with callers: the generated messages, and every error.

#[cfg(feature = "_embed")]
mod error;
pub mod proto;
#[cfg(feature = "service")]
mod status;

#[cfg(feature = "_embed")]
pub(crate) use error::Checkpoint;
#[cfg(feature = "_embed")]
pub use error::Error;
#[cfg(feature = "service")]
pub(crate) use error::GO_ON;

/// The encoded `FileDescriptorSet` of the `.proto`, for reflection.
#[cfg(feature = "service")]
pub(crate) const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));

/// The name of a type in those descriptors, without its package.
#[cfg(feature = "service")]
pub(crate) fn unqualified(type_name: &str) -> &str {
    type_name.rsplit('.').next().unwrap_or(type_name)
}
