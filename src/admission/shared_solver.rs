//! The one handle behind every RPC. It owns the limits, the memory budget and
//! the compute slots, and admits each message in three steps: upload, count, solve.
//! Each step reserves its memory first.

use std::sync::Arc;

use bytes::Bytes;

use super::job::{CALL_BYTES, Job};
use super::lanes::{Lane, Slots};
use super::{answer::Answer, budget::Budget, call::Call};
use crate::api::{Checkpoint, Error};
use crate::rpc::{Handler, IncrementalRpc, Limits, Method, Plan, ReplyPlan, Work};
use crate::wire::Encoding;

/// A call's request, not yet read. A message's size is told before its bytes are taken.
pub(crate) trait Inbox: Send {
    /// How many bytes the transport takes in while they are not being read.
    const MAX_UNREAD: usize;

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
        method: &Method,
        call: &Call,
        mut inbox: impl Inbox,
    ) -> Result<Answer, Error> {
        let (plan, job) = match method.handler {
            Handler::OneMessage(plan) => {
                let Envelope { len, encoding } = self.envelope(&mut inbox).await?;
                let job = self.start(call, len).await?;
                let message = inbox.message(len).await?;
                if inbox.has_more().await? {
                    return Err(Error::malformed("more bytes follow its one message"));
                }
                // It may keep the message, which is otherwise freed once it is decoded.
                drop(inbox);
                self.count(message, encoding, job, plan).await?
            }
            // Boxed, or every small call would carry its state.
            Handler::Incremental(begin) => Box::pin(self.take_in(begin(), call, inbox)).await?,
        };
        let (reply, job) = run(plan, call, job).await?;
        Ok(Answer::new(reply, job))
    }

    /// Takes in a request of many messages. Each reuses the memory of the one
    /// before it, so that a long upload is not refused halfway for what it had.
    async fn take_in<I: Inbox>(
        &self,
        mut rpc: Box<dyn IncrementalRpc>,
        call: &Call,
        mut inbox: I,
    ) -> Result<(ReplyPlan, Job), Error> {
        // The upload goes on while a message is worked on.
        let held = |rpc: &dyn IncrementalRpc| rpc.memory() + I::MAX_UNREAD;
        let mut next = self.next_envelope(&mut inbox).await?;
        let first_len = next.as_ref().map_or(0, |first| first.len);
        let mut job = self.start(call, held(&*rpc) + first_len).await?;
        job.keep_for_reuse(held(&*rpc));
        while let Some(Envelope { len, encoding }) = next {
            job.grow(len).await?;
            let message = inbox.message(len).await?;
            let plan =
                |bytes, limits, checkpoint: Checkpoint| rpc.plan_part(bytes, limits, checkpoint);
            let (plan, counted) = self.count(message, encoding, job, plan).await?;
            (rpc, job) = run(plan, call, counted).await?;
            job.pause();
            job.keep_for_reuse(held(&*rpc));
            // Small messages run on this thread, and thousands may be waiting.
            tokio::task::yield_now().await;
            next = self.next_envelope(&mut inbox).await?;
        }
        Ok((rpc.plan_reply(), job))
    }

    async fn envelope(&self, inbox: &mut impl Inbox) -> Result<Envelope, Error> {
        let envelope = inbox.envelope().await?;
        Error::check_size(envelope.len, "bytes", self.limits.max_bytes())?;
        Ok(envelope)
    }

    async fn next_envelope(&self, inbox: &mut impl Inbox) -> Result<Option<Envelope>, Error> {
        match inbox.has_more().await? {
            true => self.envelope(inbox).await.map(Some),
            false => Ok(None),
        }
    }

    async fn start(&self, call: &Call, bytes: usize) -> Result<Job, Error> {
        let memory = self.budget.reserve(CALL_BYTES + bytes).await?;
        Ok(Job::new(memory, Arc::clone(&self.slots), call.span.clone()))
    }

    /// Lets `plan` count a message, in the lane that its size calls for.
    async fn count<T: 'static>(
        &self,
        mut message: Bytes,
        encoding: Option<Encoding>,
        mut job: Job,
        plan: impl FnOnce(Bytes, Limits, Checkpoint) -> Result<Plan<T>, Error> + Send + 'static,
    ) -> Result<(Plan<T>, Job), Error> {
        if let Some(encoding) = encoding {
            (message, job) = self.inflate(message, encoding, job).await?;
        }
        let limits = self.limits;
        job.admit(Lane::for_bytes(message.len()).max(job.lane()))
            .await?;
        job.run(move |_, checkpoint| plan(message, limits, checkpoint))
            .await
    }

    /// What a message inflates to is unknown, so it starts in the lane that
    /// its own size suggests, and moves on if it outgrows that.
    async fn inflate(
        &self,
        message: Bytes,
        encoding: Encoding,
        mut job: Job,
    ) -> Result<(Bytes, Job), Error> {
        let (max_bytes, first) = (self.limits.max_bytes(), Lane::for_bytes(message.len()));
        for lane in Lane::ALL.into_iter().filter(|&lane| lane >= first) {
            let (message, cap) = (message.clone(), lane.max_bytes().min(max_bytes));
            job.admit(lane).await?;
            let plain;
            (plain, job) = job
                .run(move |memory, checkpoint| {
                    let held = memory.in_use();
                    let reserve = |more| memory.grow_now(more);
                    let plain = encoding.inflate(&message, cap, reserve, checkpoint)?;
                    memory.keep_for_reuse(held + plain.as_ref().map_or(0, Bytes::len));
                    Ok(plain)
                })
                .await?;
            if let Some(plain) = plain {
                return Ok((plain, job));
            }
        }
        Err(Error::InflatesTooFar(max_bytes))
    }
}

/// Reserves a plan's cost, takes a slot in its lane, and runs it.
async fn run<T: Send + 'static>(
    plan: Plan<T>,
    call: &Call,
    mut job: Job,
) -> Result<(T, Job), Error> {
    let Plan { cost, run } = plan;
    let lane = Lane::for_steps(cost.steps).max(job.lane());
    job.grow(cost.bytes).await?;
    job.admit(lane).await?;
    tracing::trace!(parent: &call.span, caller = %call.caller, ?lane, cost.bytes, "admitted");
    let spare_core = job.has_spare_core();
    job.run(move |memory, checkpoint| {
        run(&mut Work {
            checkpoint,
            spare_core,
            reserve: &mut |more| memory.grow_now(more),
        })
    })
    .await
}
