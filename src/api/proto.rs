//! The messages and stubs of `gameanalyzer.v1`, generated from the `.proto`.
//!
//! Messages serialize to proto3 JSON through `serde`. Fields may be added, so
//! build them with `..Default::default()`.

#![allow(missing_docs, clippy::all, reason = "generated code")]

include!(concat!(env!("OUT_DIR"), "/gameanalyzer.v1.rs"));
include!(concat!(env!("OUT_DIR"), "/gameanalyzer.v1.serde.rs"));
