//! Takes a call from its head to its status.

use std::{mem::take, pin::pin, sync::Arc};

use http::Response;
use tonic::body::Body;

use super::reader::{MAX_UNREAD, Reader};
use super::spans::{self, Transfer};
use super::{Analyzer, Call, Protocol, encoder, plain, response, stall_guard};
use crate::admission::{Account, Lane, Permit, Stage};
use crate::api::Error;
use crate::rpc::{Cost, Method, Plan, Work, solve::Solve};

/// Each step reserves its memory before it takes it.
pub(crate) async fn exchange(
    analyzer: Analyzer,
    call: Call,
    method: &'static Method,
    body: Body,
) -> Response<Body> {
    let account = Account::open(&analyzer.admission, call.caller);
    let answer = async {
        let mut permit = Permit::new(Arc::clone(&account), call.span.clone());
        let mut reader = Reader::new(body, &call, &account, method, analyzer.limits);

        // The request is read and counted. Nothing is decoded yet.
        let (mut plan, mut permit) = match method.plan {
            Some(plan) => {
                let envelope = reader.envelope().await?;
                let unread = envelope.len.min(MAX_UNREAD);
                permit.grow(envelope.len, unread).await?;
                let mut upload = Transfer::upload(&call.span);
                let message = reader.only_message(envelope, &mut permit).await?;
                // It may keep the message, which is otherwise freed once it is decoded.
                drop(reader);
                upload.bytes = message.len();
                let (plan, permit) = envelope.count(message, permit, plan).await?;
                upload.items = plan.numbers;
                (plan, permit)
            }
            // Boxed, or every small call would carry its state.
            None => Box::pin(fuse_parts(reader, permit, &call)).await?,
        };
        if let Some(ply) = call.last_event_id {
            plan = plain::resume(plan, ply);
        }

        // The RPC decodes and solves it, once its cost is granted.
        permit.stage = Stage::Work;
        admit(plan.cost, &mut permit, &call).await?;
        let _span = spans::solve(&call.span, permit.memory());
        run(plan, permit).await
    };
    let answer = call.run(pin!(answer)).await;

    // The reply is encoded as fast as its reader takes it, and ends in the call's status.
    let chunks = match answer {
        Ok((reply, permit)) => encoder::chunks(reply, permit, &call),
        Err(error) => return call.refuse(error.into()),
    };
    match call.protocol {
        Protocol::ConnectUnary(_) => Box::pin(response::unary(call, chunks, account)).await,
        Protocol::Plain(..) => Box::pin(response::plain(call, chunks, account)).await,
        _ => stall_guard::response(call, chunks, account),
    }
}

/// Takes Solve's messages through the same steps, one by one.
async fn fuse_parts(
    mut reader: Reader,
    mut permit: Permit,
    call: &Call,
) -> Result<(Plan, Permit), Error> {
    // The upload goes on while a message is worked on.
    let held = |solve: &Solve| solve.memory() + MAX_UNREAD;
    let (mut solve, mut next) = (Solve::default(), reader.next_envelope().await?);
    let len = next.map_or(0, |first| first.len);
    permit.grow(held(&solve) + len, MAX_UNREAD).await?;
    permit.keep_for_reuse(held(&solve));
    let mut upload = Transfer::upload(&call.span);
    while let Some(envelope) = next {
        permit.grow(envelope.len, 0).await?;
        let message = reader.message(envelope, &mut permit).await?;
        upload.bytes += message.len();
        let mut plan;
        (plan, permit) = envelope
            .count(message, permit, |bytes, limits, checkpoint| {
                solve.plan_part(bytes, limits, checkpoint)
            })
            .await?;
        permit.stage = Stage::Growth;
        permit.set_aside(0..=take(&mut plan.cost.bytes)).await?;
        upload.items += plan.numbers;
        admit(plan.cost, &mut permit, call).await?;
        (solve, permit) = run(plan, permit).await?;
        permit.pause();
        // The reader keeps the message's buffer for the next.
        permit.shrink_to(held(&solve) + envelope.len);
        permit.keep_for_reuse(held(&solve));
        // Small messages run on this thread, and thousands may be waiting.
        tokio::task::yield_now().await;
        next = reader.next_envelope().await?;
    }
    Ok((solve.plan_reply(), permit))
}

/// Reserves the memory of the cost, and takes a slot in its lane.
async fn admit(cost: Cost, permit: &mut Permit, call: &Call) -> Result<(), Error> {
    permit.grow(cost.bytes, 0).await?;
    permit.enter(cost.steps).await?;
    let lane = Lane::for_steps(cost.steps);
    tracing::trace!(parent: &call.span, caller = %call.caller, ?lane, cost.bytes, "admitted");
    Ok(())
}

fn run<T: Send + 'static>(
    Plan { run, .. }: Plan<T>,
    permit: Permit,
) -> impl Future<Output = Result<(T, Permit), Error>> {
    let spare_core = permit.has_spare_core();
    permit.run(move |permit, checkpoint| {
        run(&mut Work {
            checkpoint,
            spare_core,
            reserve: &mut |more| permit.grow_now(more),
        })
    })
}
