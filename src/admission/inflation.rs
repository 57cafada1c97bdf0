//! Admits the inflating of a message, whose size is known only afterwards.

use bytes::Bytes;

use super::{job::Job, lanes::Lane};
use crate::api::Error;
use crate::rpc::Forecast;
use crate::wire::Encoding;

/// The least that is waited for.
const FIRST_BYTES: usize = 512 << 10;

/// Starts in the lane that the compressed size suggests, and with the memory that is free.
/// If it outgrows either, it starts again with more: waiting halfway would hold up a slot.
pub(super) async fn inflate(
    message: Bytes,
    encoding: Encoding,
    max_bytes: usize,
    forecast: Forecast,
    mut job: Job,
) -> Result<(Bytes, Job), Error> {
    let mut lane = Lane::for_bytes(message.len());
    loop {
        let (message, cap) = (message.clone(), lane.max_bytes().min(max_bytes));
        job.admit(lane).await?;
        let (plain, reached);
        ((plain, reached), job) = job
            .run(move |memory, checkpoint| {
                let (held, mut reached) = (memory.in_use(), 0);
                let reserve = |more| {
                    reached += more;
                    let is_taken = memory.try_grow(more, forecast.memory(reached))?;
                    is_taken.then_some(()).ok_or(Error::Overloaded("memory"))
                };
                let plain = encoding.inflate(&message, cap, reserve, checkpoint);
                match &plain {
                    Ok(plain) => memory.keep_for_reuse(held + plain.as_ref().map_or(0, Bytes::len)),
                    Err(_) => memory.shrink_to(held),
                }
                Ok((plain, reached))
            })
            .await?;
        match plain {
            Ok(Some(plain)) => return Ok((plain, job)),
            Ok(None) => lane = lane.next().ok_or(Error::InflatesTooFar(max_bytes))?,
            Err(Error::Overloaded(_)) => {
                let bytes = (2 * reached).max(FIRST_BYTES).min(cap + 1);
                job.set_aside(bytes, forecast.memory(bytes)).await?;
            }
            Err(error) => return Err(error),
        }
    }
}
