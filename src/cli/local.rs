//! Runs a streaming RPC in this process, on the messages that a server would get.

use anyhow::Result;
use prost::Message;

use super::report::refusal;
use crate::api::{Error, GO_ON};
use crate::rpc::{Handler, Limits, METHODS, Plan, Reply, Work};

/// Only the `int32` fields limit a message here.
const LIMITS: Limits = Limits {
    max_numbers: i32::MAX as usize,
};
/// The most that a game may grow to while it is fed, so that an endless one is refused.
const MAX_GROWTH: usize = 2 << 30;

pub(super) fn call<Response: Message + Default>(
    name: &str,
    requests: impl IntoIterator<Item = Result<impl Message>>,
) -> Result<impl Iterator<Item = Result<Response>> + 'static> {
    let method = METHODS.iter().find(|method| method.name == name);
    let mut requests = requests
        .into_iter()
        .map(|request| anyhow::Ok(request?.encode_to_vec().into()));
    let plan = match method.expect("the name is that of an RPC").handler {
        Handler::OneMessage(plan) => plan(
            requests.next().expect("there is one request")?,
            LIMITS,
            GO_ON,
        ),
        Handler::Incremental(begin) => {
            let mut rpc = begin();
            for request in requests {
                let held = rpc.memory();
                rpc = run(rpc.plan_part(request?, LIMITS, GO_ON), held)?;
            }
            Ok(rpc.plan_reply())
        }
    };
    let mut reply: Box<dyn Reply> = run(plan, 0)?;
    Ok(std::iter::from_fn(move || {
        let mut bytes = Vec::with_capacity(reply.next_cost()?.bytes);
        let written = reply
            .next(GO_ON)
            .map(|response| response.write_protobuf(&mut bytes));
        Some(
            written
                .map_err(refusal)
                .and_then(|()| Ok(Response::decode(&bytes[..])?)),
        )
    }))
}

fn run<T>(plan: Result<Plan<T>, Error>, mut held: usize) -> Result<T> {
    let mut work = Work {
        checkpoint: GO_ON,
        spare_core: false,
        reserve: &mut |more| {
            held += more;
            Error::check_size(held, "bytes of memory", MAX_GROWTH)
        },
    };
    plan.and_then(|plan| (plan.run)(&mut work)).map_err(refusal)
}
