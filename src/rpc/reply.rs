//! An answer, as the messages of a reply.

use prost::Message;
use serde::Serialize;

use super::cost::Cost;
use crate::api::{Checkpoint, Error};
use crate::wire::Format;

/// The messages that answer a call, made as they are asked for. There is at least one,
/// unless it has been [resumed](Reply::resume_after).
pub(crate) trait Reply: Send + 'static {
    /// What the next message takes, or `None` after the last: a bound on its
    /// encoded bytes, and the steps to make it, beside those of encoding.
    fn next_cost(&self) -> Option<Cost>;

    fn write_next(&mut self, _: Format, _: Checkpoint, out: &mut Vec<u8>) -> Result<(), Error>;

    /// The memory that the messages after the first need, their encoding included.
    fn memory(&self) -> usize {
        0
    }

    /// How many moves are still to be sent, for the metrics.
    fn moves_left(&self) -> usize {
        0
    }

    /// For [`Moves`](super::Output::Moves): the ply that the messages so far have reached.
    fn last_ply(&self) -> usize {
        0
    }

    /// For [`Moves`](super::Output::Moves): skips those up to `ply`. If none remains, no message does.
    fn resume_after(&mut self, _ply: usize) -> Result<(), Error> {
        Err(Error::internal("the reply has no moves"))
    }

    /// For [`Rows`](super::Output::Rows): appends those of the next message to one Arrow stream.
    fn write_next_rows(&mut self, _: Checkpoint, _out: &mut Vec<u8>) -> Result<(), Error> {
        Err(Error::internal("the reply has no rows"))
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

    fn write_next(
        &mut self,
        format: Format,
        _: Checkpoint,
        out: &mut Vec<u8>,
    ) -> Result<(), Error> {
        self.unsent = None;
        format.write(&self.message, out)
    }
}
