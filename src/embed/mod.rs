//! The service without a socket: encoded requests in, encoded responses out, on the caller's thread.
//!
//! This is for `clients/python`, which is built from the same checkout. It may change in any release.

pub mod memory;
mod tables;

use arrow_ipc::{reader::StreamReader, writer::StreamWriter};
use arrow_schema::ArrowError;
use bytes::Bytes;

pub use self::tables::{batch_with_points, lines, results};
pub use crate::api::{Error, proto};
pub use crate::game::FixedPoint;
use crate::game::{Decimal, Position};
use crate::rpc::{self, Limits, METHODS, Plan, Work, solve::Solve};
use crate::solver::DecimalTrace;
use crate::wire::{Format, messages};
pub use crate::wire::{fits, write_game, write_listed_game};

/// Plies and indexes are `int32`. Below that, only memory limits a game.
pub const MAX_NUMBERS: usize = i32::MAX as usize;
const LIMITS: Limits = Limits {
    max_numbers: MAX_NUMBERS,
};

/// Asked every few thousand steps whether to stop. Work that it stops fails as CANCELLED.
pub type Stop<'a> = &'a (dyn Fn() -> bool + Sync);

/// A call whose request has ended. It is over after its last response, or an error.
pub struct Call(Stage);

enum Stage {
    Planned(Plan),
    Replying(Box<dyn rpc::Reply>),
    Failed,
}

impl Call {
    /// Counts the request of any method but Solve.
    pub fn new(method: &str, request: Bytes, stop: Stop) -> Result<Self, Error> {
        let named = METHODS.iter().find(|it| it.name == method);
        let unknown = || Error::UnsupportedProtocol(format!("{method} takes no single request"));
        memory::check(0)?;
        let plan = named.and_then(|it| it.plan).ok_or_else(unknown)?;
        let plan = plan(request, LIMITS, &checkpoint(stop))?;
        Ok(Self(Stage::Planned(plan)))
    }

    /// Roughly, the nanoseconds that the next response takes.
    pub fn next_steps(&self) -> usize {
        match &self.0 {
            Stage::Planned(plan) => plan.cost.steps,
            Stage::Replying(reply) => reply.next_cost().map_or(0, |cost| cost.steps),
            Stage::Failed => 0,
        }
    }

    /// The next response, as protobuf.
    pub fn next_response(&mut self, stop: Stop) -> Result<Vec<u8>, Error> {
        let mut reply = match std::mem::replace(&mut self.0, Stage::Failed) {
            Stage::Planned(plan) => run(plan, 0, stop)?,
            Stage::Replying(reply) if reply.next_cost().is_some() => reply,
            _ => return Err(Error::internal("the call is over")),
        };
        memory::check(reply.next_cost().map_or(0, |cost| cost.bytes))?;
        let mut response = Vec::new();
        reply.write_next(Format::Protobuf, &checkpoint(stop), &mut response)?;
        self.0 = Stage::Replying(reply);
        Ok(response)
    }
}

/// A call of Solve whose request has not ended.
#[derive(Default)]
pub struct Upload(Solve);

impl Upload {
    /// Adds the next message.
    pub fn and(self, part: Bytes, stop: Stop) -> Result<Self, Error> {
        let held = self.0.memory();
        let plan = self.0.plan_part(part, LIMITS, &checkpoint(stop))?;
        Ok(Self(run(plan, held, stop)?))
    }

    /// Ends the request.
    pub fn end(self) -> Call {
        Call(Stage::Planned(self.0.plan_reply()))
    }
}

/// Predict's answer for a game that nobody has moved in, and that is too short to need stopping.
pub fn predict(nums: Vec<i64>) -> Result<proto::Prediction, Error> {
    Ok(messages::prediction(crate::predict(&Position::new(nums)?)))
}

/// The figure that has so many `units` of the last of `places`, which are at most 38.
pub fn with_point(units: impl Into<i128>, places: u8) -> Decimal {
    Decimal::new(units.into(), places.into())
}

/// An Arrow stream of Export, with its figures as decimals of `scale` places. `places` has those of each game.
pub fn with_points(stream: &[u8], places: &[u8], scale: u8) -> Result<Vec<u8>, ArrowError> {
    let mut batches = StreamReader::try_new(stream, None)?;
    let batch = (batches.next()).ok_or_else(|| ArrowError::IpcError("it has no rows".into()))?;
    let batch = crate::wire::with_points(&batch?, places, scale)?;
    let mut writer =
        StreamWriter::try_new(Vec::with_capacity(2 * stream.len()), batch.schema_ref())?;
    writer.write(&batch)?;
    writer.into_inner()
}

/// The move that TraceDecimal starts with, which a resumed stream does not tell.
pub fn best_move(
    nums: FixedPoint,
    played: Vec<i32>,
    stop: Stop,
) -> Result<Option<proto::DecimalMove>, Error> {
    let position = rpc::validate::decimal_position(nums, played)?;
    memory::check(DecimalTrace::NUMBER_BYTES * position.nums().len())?;
    let (_, mut moves) = DecimalTrace::new(position, &checkpoint(stop))?;
    Ok(moves.next().map(messages::decimal_move))
}

/// What the work has `held` so far may be copied as it grows.
fn run<T>(plan: Plan<T>, mut held: usize, stop: Stop) -> Result<T, Error> {
    memory::check(plan.cost.bytes)?;
    (plan.run)(&mut Work {
        checkpoint: &checkpoint(stop),
        spare_core: false,
        reserve: &mut |more| {
            held += more;
            memory::check(held)
        },
    })
}

fn checkpoint(stop: Stop) -> impl Fn() -> Result<(), Error> + Sync {
    move || match stop() {
        true => Err(Error::Cancelled),
        false => Ok(()),
    }
}
