//! A reply's messages, which stay typed until a protocol encodes them.

use prost::Message;
use serde::Serialize;

use super::cost::Cost;
use crate::api::{Checkpoint, Error};

/// The messages that answer a call, made as they are asked for. There is at least one.
pub(crate) trait Reply: Send + 'static {
    /// What the next message takes, or `None` after the last: a bound on its
    /// encoded bytes, and the steps to make it, beside those of encoding.
    fn next_cost(&self) -> Option<Cost>;

    fn next(&mut self, checkpoint: Checkpoint) -> Result<&mut dyn Response, Error>;

    /// The memory that the messages after the first need, their encoding included.
    fn memory(&self) -> usize;

    /// How many moves are still to be sent, for the metrics.
    fn moves_left(&self) -> usize {
        0
    }
}

/// A message of a reply, in each form that a protocol may ask for. It is written once.
pub(crate) trait Response {
    fn write_protobuf(&mut self, out: &mut Vec<u8>);

    fn write_json(&mut self, out: &mut Vec<u8>) -> serde_json::Result<()>;
}

impl<M: Message + Serialize> Response for M {
    fn write_protobuf(&mut self, out: &mut Vec<u8>) {
        out.reserve(self.encoded_len());
        self.encode(out).expect("a Vec grows as needed");
    }

    fn write_json(&mut self, out: &mut Vec<u8>) -> serde_json::Result<()> {
        serde_json::to_writer(out, self)
    }
}

/// The reply of a unary call.
pub(super) struct Single<M> {
    message: M,
    /// The message's encoded size, until it is sent.
    unsent: Option<usize>,
}

impl<M: Message> Single<M> {
    pub(super) fn new(message: M) -> Self {
        let unsent = Some(message.encoded_len());
        Self { message, unsent }
    }
}

impl<M: Message + Serialize + 'static> Reply for Single<M> {
    fn next_cost(&self) -> Option<Cost> {
        self.unsent.map(Cost::memory)
    }

    fn next(&mut self, _: Checkpoint) -> Result<&mut dyn Response, Error> {
        self.unsent = None;
        Ok(&mut self.message)
    }

    fn memory(&self) -> usize {
        0
    }
}
