//! The one handle behind every RPC. It owns the limits, the memory budget and
//! the compute slots, and admits each message in three steps: upload, count, solve.
//! Each step reserves its memory first.

use std::{sync::Arc, time::Duration};

use bytes::Bytes;

use super::call::{Call, Caller};
use super::inbox::{self, Envelope, Inbox};
use super::memory::{Account, Budget};
use super::phases::{self, Transfer};
use super::{answer::Answer, inflation, job::Job, lanes::Lane, slots::Slots, waits::WaitFigures};
use crate::api::{Checkpoint, Error};
use crate::rpc::{Cost, Handler, IncrementalRpc, Limits, Method, Plan, ReplyPlan, Work};
use crate::wire::{Format, json};

/// How busy the solver is, for the metrics.
pub(crate) struct Load {
    pub(crate) memory_budget: usize,
    pub(crate) memory_used: usize,
    pub(crate) memory_queued: usize,
    pub(crate) evictions: u64,
    pub(crate) memory_waits: WaitFigures,
    pub(crate) compute_waits: WaitFigures,
}

pub(crate) struct SharedSolver {
    limits: Limits,
    budget: Arc<Budget>,
    slots: Arc<Slots>,
}

impl SharedSolver {
    pub(crate) fn new(limits: Limits, memory_budget: usize, max_wait: Duration) -> Self {
        Self {
            limits,
            budget: Arc::new(Budget::new(memory_budget, max_wait)),
            slots: Arc::new(Slots::new(max_wait)),
        }
    }

    pub(crate) fn load(&self) -> Load {
        Load {
            memory_budget: self.budget.limit,
            memory_used: self.budget.used(),
            memory_queued: self.budget.queued(),
            evictions: self.budget.evictions(),
            memory_waits: self.budget.waits.figures(),
            compute_waits: self.slots.waits.figures(),
        }
    }

    pub(crate) fn open_account(&self, caller: Caller) -> Arc<Account> {
        self.budget.open(caller)
    }

    pub(crate) async fn answer<I: Inbox>(
        &self,
        method: &'static Method,
        call: &Call,
        mut inbox: I,
    ) -> Result<Answer, Error> {
        let (plan, mut job) = match method.handler {
            Handler::OneMessage(plan) => {
                let forecast = method.forecast(self.limits);
                let envelope = self.envelope(&mut inbox).await?;
                let (len, later) = (envelope.len, envelope.later(forecast));
                let mut job =
                    Job::start(call, &self.slots, len, later, len.min(I::MAX_UNREAD)).await?;
                let mut upload = Transfer::upload(&call.span);
                let message = match inbox.is_sized() {
                    true => inbox.message(len).await?,
                    false => {
                        Box::pin(inbox::read_to_end(
                            &mut inbox,
                            envelope,
                            self.limits,
                            forecast,
                            &mut job,
                        ))
                        .await?
                    }
                };
                if inbox.has_more().await? {
                    return Err(Error::malformed("more bytes follow its one message"));
                }
                // It may keep the message, which is otherwise freed once it is decoded.
                drop(inbox);
                upload.add(message.len(), 0);
                let (plan, job) = self.count(method, message, envelope, job, plan).await?;
                upload.add(0, plan.numbers);
                (plan, job)
            }
            // Boxed, or every small call would carry its state.
            Handler::Incremental(begin) => {
                Box::pin(self.take_in(method, begin(), call, inbox)).await?
            }
        };
        admit(plan.cost, call, &mut job).await?;
        let _span = phases::solve(&call.span, job.memory());
        let (reply, job) = run(plan, job).await?;
        Ok(Answer::new(reply, job))
    }

    /// Takes in a request of many messages. Each reuses the memory of the one
    /// before it, so that a long upload does not queue again for what it had.
    async fn take_in<I: Inbox>(
        &self,
        method: &'static Method,
        mut rpc: Box<dyn IncrementalRpc>,
        call: &Call,
        mut inbox: I,
    ) -> Result<(ReplyPlan, Job), Error> {
        // The upload goes on while a message is worked on.
        let held = |rpc: &dyn IncrementalRpc| rpc.memory() + I::MAX_UNREAD;
        let (mut next, forecast) = (
            self.next_envelope(&mut inbox).await?,
            method.forecast(self.limits),
        );
        let (len, later) =
            (next.as_ref()).map_or((0, 0), |first| (first.len, first.later(forecast)));
        let mut job =
            Job::start(call, &self.slots, held(&*rpc) + len, later, I::MAX_UNREAD).await?;
        job.keep_for_reuse(held(&*rpc));
        let mut upload = Transfer::upload(&call.span);
        while let Some(envelope) = next {
            job.grow(envelope.len, 0).await?;
            let message = inbox.message(envelope.len).await?;
            upload.add(message.len(), 0);
            let plan =
                |bytes, limits, checkpoint: Checkpoint| rpc.plan_part(bytes, limits, checkpoint);
            let (mut plan, mut counted) = self.count(method, message, envelope, job, plan).await?;
            counted
                .set_aside(std::mem::take(&mut plan.cost.bytes), 0)
                .await?;
            upload.add(0, plan.numbers);
            admit(plan.cost, call, &mut counted).await?;
            (rpc, job) = run(plan, counted).await?;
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
        Error::check_size(envelope.len, "bytes", envelope.max_len(self.limits))?;
        Ok(envelope)
    }

    async fn next_envelope(&self, inbox: &mut impl Inbox) -> Result<Option<Envelope>, Error> {
        match inbox.has_more().await? {
            true => self.envelope(inbox).await.map(Some),
            false => Ok(None),
        }
    }

    /// Lets `plan` count a message, in the lane that its size calls for.
    async fn count<T: 'static>(
        &self,
        method: &'static Method,
        mut message: Bytes,
        envelope: Envelope,
        mut job: Job,
        plan: impl FnOnce(Bytes, Limits, Checkpoint) -> Result<Plan<T>, Error> + Send + 'static,
    ) -> Result<(Plan<T>, Job), Error> {
        let limits = self.limits;
        if let Some(encoding) = envelope.encoding {
            let (max_len, forecast) = (envelope.max_len(limits), method.forecast(limits));
            let inflate = inflation::inflate(message, encoding, max_len, forecast, job);
            (message, job) = Box::pin(inflate).await?;
        }
        if envelope.format == Format::Json {
            (message, job) = Box::pin(read_json(method, message, limits, job)).await?;
        }
        job.admit(Lane::for_bytes(message.len()).max(job.lane()))
            .await?;
        job.run(move |_, checkpoint| plan(message, limits, checkpoint))
            .await
    }
}

/// Reserves what the parsing of `text` may take, and then keeps only the protobuf that it gives.
async fn read_json(
    method: &'static Method,
    text: Bytes,
    limits: Limits,
    mut job: Job,
) -> Result<(Bytes, Job), Error> {
    let reserved = json::GROWTH * text.len();
    let later = method
        .forecast(limits)
        .memory(json::most_numbers(text.len()));
    job.grow(reserved, later).await?;
    job.admit(Lane::for_bytes(text.len())).await?;
    job.run(move |memory, checkpoint| {
        let message = json::to_protobuf(method.name, &text, checkpoint)?;
        memory.keep_for_reuse(memory.in_use() - reserved + message.len());
        Ok(message.into())
    })
    .await
}

/// Reserves the memory of `cost`, and takes a slot in its lane.
async fn admit(cost: Cost, call: &Call, job: &mut Job) -> Result<(), Error> {
    let lane = Lane::for_steps(cost.steps).max(job.lane());
    job.grow(cost.bytes, 0).await?;
    job.admit(lane).await?;
    tracing::trace!(parent: &call.span, caller = %call.caller, ?lane, cost.bytes, "admitted");
    Ok(())
}

fn run<T: Send + 'static>(
    Plan { run, .. }: Plan<T>,
    job: Job,
) -> impl Future<Output = Result<(T, Job), Error>> {
    let spare_core = job.has_spare_core();
    job.run(move |memory, checkpoint| {
        run(&mut Work {
            checkpoint,
            spare_core,
            reserve: &mut |more| memory.grow_now(more),
        })
    })
}
