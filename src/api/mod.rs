//! The protobuf API: from a request's bytes to its reply's, without I/O.

pub(crate) mod answer;
mod convert;
mod cost;
mod encode;
mod error;
mod opening;
mod plan;
pub mod proto;
mod reply;
pub(crate) mod wire;

pub(crate) use cost::Cost;
pub(crate) use error::Error;
pub(crate) use plan::{Limits, Plan, Rpc};
pub(crate) use reply::Reply;

/// Called every few thousand steps of long work; an error stops the work.
pub(crate) type Checkpoint<'a> = crate::solver::Checkpoint<'a, Error>;

/// The encoded `FileDescriptorSet` of the `.proto`, for reflection.
pub(crate) const DESCRIPTORS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/descriptors.bin"));
