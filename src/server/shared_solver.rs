//! The one handle behind every RPC. It owns the limits, the memory budget and
//! the compute slots, and admits a call in three steps: upload, count, solve.
//! Each step reserves its memory first.

use std::{sync::Arc, time::Duration};

use bytes::Bytes;
use tonic::body::Body;

use super::budget::Budget;
use super::compression::Encoding;
use super::job::{Job, Lane, Slots};
use super::upload::Upload;
use crate::api::{Error, Limits, Plan, Reply, Rpc};

/// Charged to every call for its task, its headers and a small reply.
const CALL_BYTES: usize = 8 << 10;

pub(super) struct SharedSolver {
    limits: Limits,
    budget: Arc<Budget>,
    slots: Arc<Slots>,
    stall_timeout: Duration,
}

impl SharedSolver {
    pub(super) fn new(limits: Limits, budget: Arc<Budget>, stall_timeout: Duration) -> Self {
        Self {
            limits,
            budget,
            slots: Arc::new(Slots::new()),
            stall_timeout,
        }
    }

    /// Reads and answers a request. The job holds the reply's memory.
    pub(super) async fn answer(
        &self,
        rpc: Rpc,
        body: Body,
        encoding: Option<Encoding>,
    ) -> Result<(Box<dyn Reply>, Job), Error> {
        let upload = Upload::begin(body, encoding, self.stall_timeout).await?;
        Error::check_size(upload.len, "bytes", self.limits.max_bytes())?;
        let memory = self.budget.reserve(CALL_BYTES + upload.len).await?;
        let job = Job::new(memory, Arc::clone(&self.slots));

        let encoding = upload.encoding;
        let (plan, mut job) = self
            .plan(rpc, upload.finish().await?, encoding, job)
            .await?;

        let lane = Lane::for_steps(plan.cost.steps).max(job.lane());
        job.grow(plan.cost.bytes).await?;
        job.admit(lane).await?;
        let spare_core = job.has_spare_core();
        let (reply, mut job) = job
            .run(move |_, checkpoint| plan.run(checkpoint, spare_core))
            .await?;
        job.settle(CALL_BYTES + reply.memory());
        Ok((reply, job))
    }

    /// Inflates and counts a message. What it inflates to is unknown, so it
    /// starts in the lane that its own size suggests, and moves on if it outgrows that.
    async fn plan(
        &self,
        rpc: Rpc,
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
                    let plain = match encoding {
                        Some(encoding) => encoding.inflate(&message, cap, memory, checkpoint)?,
                        None => Some(message),
                    };
                    plain
                        .map(|plain| Plan::new(rpc, plain, limits, checkpoint))
                        .transpose()
                })
                .await?;
            if let Some(plan) = plan {
                return Ok((plan, job));
            }
        }
        Err(Error::InflatesTooFar(limits.max_bytes()))
    }
}
