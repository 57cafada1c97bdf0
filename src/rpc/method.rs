//! What an RPC must say about itself, and the form in which all of them are served alike.

use bytes::Bytes;

use super::cost::{Cost, Forecast};
use super::reply::Reply;
use crate::api::{Checkpoint, Error};
use crate::solver::Reserve;
use crate::wire::{Scan, Scanned};

/// An RPC whose request is one message.
pub(super) trait Rpc: 'static {
    type Request: Scan;
    type Reply: Reply;

    /// The most that [`cost`](Self::cost) charges for each number of a long array.
    const BYTES_PER_NUMBER: usize;

    /// What answering takes, or a refusal that needs no decoding. The request
    /// is within the limits, and has no more moves than numbers.
    fn cost(request: &Scanned<Self::Request>) -> Result<Cost, Error>;

    fn run(request: Scanned<Self::Request>, work: &Work) -> Result<Self::Reply, Error>;
}

/// An RPC whose request is a stream. It takes in each message as it arrives.
pub(crate) trait IncrementalRpc: Send {
    type Request: Scan
    where
        Self: Sized;

    /// The most that each number of a message adds to [`memory`](Self::memory), as a rule.
    fn bytes_per_number() -> usize
    where
        Self: Sized;

    /// Counts the next message, and plans to take it in. The cost's memory is
    /// only set aside: the work reserves what it really takes.
    fn plan_part(
        self: Box<Self>,
        bytes: Bytes,
        limits: Limits,
        checkpoint: Checkpoint,
    ) -> Result<Plan<Box<dyn IncrementalRpc>>, Error>;

    /// What it holds between two messages.
    fn memory(&self) -> usize;

    /// For a request that the caller has ended.
    fn plan_reply(self: Box<Self>) -> ReplyPlan;
}

/// What admitted work is given.
pub(crate) struct Work<'a> {
    pub(crate) checkpoint: Checkpoint<'a>,
    /// Whether a second thread would delay nobody.
    pub(crate) spare_core: bool,
    /// For memory that the cost could not foresee. It does not wait.
    pub(crate) reserve: Reserve<'a, Error>,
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

    pub(super) fn scan<M: Scan>(
        self,
        bytes: Bytes,
        checkpoint: Checkpoint,
    ) -> Result<Scanned<M>, Error> {
        let request = Scanned::new(bytes, checkpoint)?;
        Error::check_size(request.size.all_numbers(), "numbers", self.max_numbers)?;
        request.size.check_moves()?;
        Ok(request)
    }
}

/// An entry in the list of RPCs.
pub(crate) struct Method {
    pub(crate) name: &'static str,
    /// Which sides stream, as the `grpc_type` label spells it.
    pub(crate) shape: &'static str,
    pub(crate) handler: Handler,
    bytes_per_number: fn() -> usize,
    #[cfg(any(test, fuzzing))]
    pub(super) request: &'static dyn crate::wire::conformance::Request,
}

#[derive(Clone, Copy)]
pub(crate) enum Handler {
    OneMessage(fn(Bytes, Limits, Checkpoint) -> Result<ReplyPlan, Error>),
    Incremental(fn() -> Box<dyn IncrementalRpc>),
}

impl Method {
    pub(crate) fn is_unary(&self) -> bool {
        self.shape == "unary"
    }

    pub(crate) fn streams_requests(&self) -> bool {
        matches!(self.handler, Handler::Incremental(_))
    }

    pub(crate) fn forecast(&self, limits: Limits) -> Forecast {
        Forecast {
            bytes_per_number: (self.bytes_per_number)(),
            max_numbers: limits.max_numbers,
        }
    }

    pub(super) const fn unary<R: Rpc>(name: &'static str) -> Self {
        Self {
            name,
            shape: "unary",
            handler: Handler::OneMessage(plan::<R>),
            bytes_per_number: || R::BYTES_PER_NUMBER,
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

    pub(super) const fn bidi_stream<R: IncrementalRpc + Default + 'static>(
        name: &'static str,
    ) -> Self {
        Self {
            name,
            shape: "bidi_stream",
            handler: Handler::Incremental(|| Box::<R>::default()),
            bytes_per_number: R::bytes_per_number,
            #[cfg(any(test, fuzzing))]
            request: &std::marker::PhantomData::<R::Request>,
        }
    }
}

fn plan<R: Rpc>(bytes: Bytes, limits: Limits, checkpoint: Checkpoint) -> Result<ReplyPlan, Error> {
    let request = limits.scan(bytes, checkpoint)?;
    Ok(Plan::new(
        request.size.all_numbers(),
        R::cost(&request)?,
        |work| Ok(Box::new(R::run(request, work)?) as _),
    ))
}

pub(crate) type ReplyPlan = Plan<Box<dyn Reply>>;

type Run<T> = dyn FnOnce(&mut Work) -> Result<T, Error> + Send;

/// Work on a message that is within the limits: its cost is known, and nothing is expanded yet.
pub(crate) struct Plan<T> {
    /// How many the message holds.
    pub(crate) numbers: usize,
    pub(crate) cost: Cost,
    pub(crate) run: Box<Run<T>>,
}

impl<T> Plan<T> {
    pub(super) fn new(
        numbers: usize,
        cost: Cost,
        run: impl FnOnce(&mut Work) -> Result<T, Error> + Send + 'static,
    ) -> Self {
        let run = Box::new(run);
        Self { numbers, cost, run }
    }
}
