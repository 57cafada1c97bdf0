//! The one handle behind every RPC. It owns the limits, the memory budget and
//! the compute slots, and admits a call in three steps: upload, count, solve.
//! Each step reserves its memory first.

use std::sync::Arc;

use bytes::Bytes;

use super::job::{CALL_BYTES, Job};
use super::lanes::{Lane, Slots};
use super::{answer::Answer, budget::Budget, call::Call};
use crate::api::Error;
use crate::rpc::{Limits, Method, Plan, Work};
use crate::wire::Encoding;

/// A call's request, not yet read. A message's size is told before its bytes are taken.
pub(crate) trait Inbox: Send {
    fn envelope(&mut self) -> impl Future<Output = Result<Envelope, Error>> + Send;

    /// The message of the latest envelope.
    fn message(&mut self, len: usize) -> impl Future<Output = Result<Bytes, Error>> + Send;

    /// Waits until more comes, or the caller has ended its request. A request that is cut is an error.
    fn has_more(&mut self) -> impl Future<Output = Result<bool, Error>> + Send;
}

/// What is known of a message before it is read.
pub(crate) struct Envelope {
    pub(crate) len: usize,
    /// Set if the message is compressed.
    pub(crate) encoding: Option<Encoding>,
}

pub(crate) struct SharedSolver {
    limits: Limits,
    budget: Arc<Budget>,
    slots: Arc<Slots>,
}

impl SharedSolver {
    pub(crate) fn new(limits: Limits, memory_budget: usize) -> Self {
        Self {
            limits,
            budget: Arc::new(Budget::new(memory_budget)),
            slots: Arc::new(Slots::new()),
        }
    }

    pub(crate) fn memory_budget(&self) -> usize {
        self.budget.limit()
    }

    pub(crate) fn memory_used(&self) -> usize {
        self.budget.used()
    }

    pub(crate) async fn answer(
        &self,
        method: &'static Method,
        call: &Call,
        mut inbox: impl Inbox,
    ) -> Result<Answer, Error> {
        let Envelope { len, encoding } = inbox.envelope().await?;
        Error::check_size(len, "bytes", self.limits.max_bytes())?;
        let memory = self.budget.reserve(CALL_BYTES + len).await?;
        let job = Job::new(memory, Arc::clone(&self.slots), call.span.clone());
        let message = inbox.message(len).await?;
        if inbox.has_more().await? {
            return Err(Error::malformed("more bytes follow its one message"));
        }

        let (Plan { cost, run }, mut job) = self.plan(method, message, encoding, job).await?;

        let lane = Lane::for_steps(cost.steps).max(job.lane());
        job.grow(cost.bytes).await?;
        job.admit(lane).await?;
        tracing::trace!(parent: &call.span, caller = %call.caller, ?lane, cost.bytes, "admitted");
        let spare_core = job.has_spare_core();
        let (reply, job) = job
            .run(move |_, checkpoint| {
                run(&Work {
                    checkpoint,
                    spare_core,
                })
            })
            .await?;
        Ok(Answer::new(reply, job))
    }

    /// Inflates and counts a message. What it inflates to is unknown, so it
    /// starts in the lane that its own size suggests, and moves on if it outgrows that.
    async fn plan(
        &self,
        method: &'static Method,
        message: Bytes,
        encoding: Option<Encoding>,
        mut job: Job,
    ) -> Result<(Plan, Job), Error> {
        let limits = self.limits;
        for lane in Lane::for_bytes(message.len()) {
            let message = message.clone();
            let cap = lane.max_bytes().min(limits.max_bytes());
            job.admit(lane).await?;
            let plan;
            (plan, job) = job
                .run(move |memory, checkpoint| {
                    let Some(encoding) = encoding else {
                        return (method.plan)(message, limits, checkpoint).map(Some);
                    };
                    let held = memory.bytes();
                    let reserve = |more| memory.grow_now(more);
                    let plain = encoding.inflate(&message, cap, reserve, checkpoint)?;
                    memory.shrink_to(held + plain.as_ref().map_or(0, Bytes::len));
                    let plan = plain.map(|plain| (method.plan)(plain, limits, checkpoint));
                    plan.transpose()
                })
                .await?;
            if let Some(plan) = plan {
                return Ok((plan, job));
            }
        }
        Err(Error::InflatesTooFar(limits.max_bytes()))
    }
}
