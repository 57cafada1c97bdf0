//! What an RPC must say about itself, and the form in which all of them are served alike.

use bytes::Bytes;

use super::cost::Cost;
use super::reply::Reply;
use crate::api::{Checkpoint, Error};
use crate::solver::Reserve;
use crate::wire::{Scan, Scanned};

/// The request of an RPC that takes one message.
pub(super) trait Rpc: Scan {
    /// What answering takes, or a refusal that needs no decoding. The request
    /// is within the limits, and has no more moves than numbers.
    fn cost(request: &Scanned<Self>) -> Result<Cost, Error>;

    fn run(request: Scanned<Self>, work: &Work) -> Result<impl Reply, Error>;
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
    pub(crate) output: Output,
    /// Counts the request. `None` for Solve, whose request is a stream.
    pub(crate) plan: Option<Planner>,
    #[cfg(any(test, fuzzing))]
    pub(super) request: crate::wire::conformance::Request,
}

/// What an RPC answers with.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Output {
    Message,
    Messages,
    /// Messages that can be resumed after a ply.
    Moves,
    /// Messages that can be joined into one table.
    Rows,
}

type Planner = fn(Bytes, Limits, Checkpoint) -> Result<Plan, Error>;

impl Method {
    pub(crate) fn is_unary(&self) -> bool {
        self.output == Output::Message
    }

    pub(crate) fn takes_one_message(&self) -> bool {
        self.plan.is_some()
    }

    /// Which sides stream, as the `grpc_type` label spells it.
    #[cfg(feature = "cli")]
    pub(crate) fn shape(&self) -> &'static str {
        match (self.takes_one_message(), self.is_unary()) {
            (true, true) => "unary",
            (true, false) => "server_stream",
            (false, _) => "bidi_stream",
        }
    }

    pub(super) const fn of<R: Rpc>(name: &'static str, output: Output) -> Self {
        Self {
            name,
            output,
            plan: Some(plan::<R>),
            #[cfg(any(test, fuzzing))]
            request: crate::wire::conformance::Request::of::<R>(),
        }
    }
}

fn plan<R: Rpc>(bytes: Bytes, limits: Limits, checkpoint: Checkpoint) -> Result<Plan, Error> {
    let request = limits.scan(bytes, checkpoint)?;
    Ok(Plan {
        numbers: request.size.all_numbers(),
        cost: R::cost(&request)?,
        run: Box::new(|work| Ok(Box::new(R::run(request, work)?))),
    })
}

type Run<T> = dyn FnOnce(&mut Work) -> Result<T, Error> + Send;

/// Work on a message that is within the limits: its cost is known, and nothing is expanded yet.
pub(crate) struct Plan<T = Box<dyn Reply>> {
    /// How many the message holds.
    pub(crate) numbers: usize,
    pub(crate) cost: Cost,
    pub(crate) run: Box<Run<T>>,
}
