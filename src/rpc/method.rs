//! What an RPC must say about itself, and the form in which all of them are served alike.

use bytes::Bytes;

use super::{cost::Cost, reply::Reply};
use crate::api::{Checkpoint, Error};
use crate::wire::{Scan, Scanned};

/// An RPC whose request is one message.
pub(super) trait Rpc: 'static {
    type Request: Scan;
    type Reply: Reply;

    /// What answering takes, or a refusal that needs no decoding. The request
    /// is within the limits, and has no more moves than numbers.
    fn cost(request: &Scanned<Self::Request>) -> Result<Cost, Error>;

    fn run(request: Scanned<Self::Request>, work: &Work) -> Result<Self::Reply, Error>;
}

/// What admitted work is given.
pub(crate) struct Work<'a> {
    pub(crate) checkpoint: Checkpoint<'a>,
    /// Whether a second thread would delay nobody.
    pub(crate) spare_core: bool,
}

/// How large a request may be.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub(crate) max_numbers: usize,
}

impl Limits {
    /// Unpacked, a number takes at most 11 bytes and a move 2. The rest is for
    /// the other fields, and for the keys and lengths of a full batch.
    pub(crate) fn max_bytes(self) -> usize {
        13 * self.max_numbers + (1 << 20)
    }

    fn scan<M: Scan>(self, bytes: Bytes, checkpoint: Checkpoint) -> Result<Scanned<M>, Error> {
        let request = Scanned::new(bytes, checkpoint)?;
        Error::check_size(request.size.numbers, "numbers", self.max_numbers)?;
        request.size.check_moves()?;
        Ok(request)
    }
}

/// An entry in the list of RPCs.
pub(crate) struct Method {
    pub(crate) name: &'static str,
    /// Which sides stream, as the `grpc_type` label spells it.
    pub(crate) shape: &'static str,
    pub(crate) plan: fn(Bytes, Limits, Checkpoint) -> Result<Plan, Error>,
    #[cfg(any(test, fuzzing))]
    pub(super) request: &'static dyn crate::wire::conformance::Request,
}

impl Method {
    pub(super) const fn unary<R: Rpc>(name: &'static str) -> Self {
        Self {
            name,
            shape: "unary",
            plan: Plan::new::<R>,
            #[cfg(any(test, fuzzing))]
            request: &std::marker::PhantomData::<R::Request>,
        }
    }

    pub(super) const fn server_stream<R: Rpc>(name: &'static str) -> Self {
        Self {
            shape: "server_stream",
            ..Self::unary::<R>(name)
        }
    }
}

type Run = dyn FnOnce(&Work) -> Result<Box<dyn Reply>, Error> + Send;

/// A request within the limits: its cost is known, and nothing is expanded yet.
pub(crate) struct Plan {
    pub(crate) cost: Cost,
    pub(crate) run: Box<Run>,
}

impl Plan {
    fn new<R: Rpc>(bytes: Bytes, limits: Limits, checkpoint: Checkpoint) -> Result<Self, Error> {
        let request = limits.scan(bytes, checkpoint)?;
        Ok(Self {
            cost: R::cost(&request)?,
            run: Box::new(|work| Ok(Box::new(R::run(request, work)?))),
        })
    }
}
