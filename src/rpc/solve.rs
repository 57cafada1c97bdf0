//! Solve: a game of any length and any numbers, fused while it is uploaded.

use bytes::Bytes;

use super::method::{IncrementalRpc, Limits, Plan, ReplyPlan, Work};
use super::reply::{Reply, Response};
use super::{convert, cost::Cost};
use crate::api::{Checkpoint, Error, proto};
use crate::game::{self, Decimal};
use crate::solver::{Runs, Solution, Solver};
use crate::wire::{Part, Repeated, Scan, Scanned};

/// The chunks that are being decoded and sifted. The valley is reserved as it grows.
const WORKING_BYTES: usize = 64 << 10;
/// The most runs in one response. At up to ten bytes each, it stays under 1 MiB.
const MAX_RUNS: usize = 1 << 16;
const MAX_ENCODED_RUN_BYTES: usize = 10;
/// The steps to play, widen or rescale a block.
const BLOCK_STEPS: usize = 5;
/// How many raw numbers are fused between two checkpoints.
const RAW_STRIDE: usize = 8 << 10;

#[derive(Default)]
pub(super) struct Solve(Solver);

impl Scan for proto::SolveRequest {
    const REPEATED: &'static [(u32, Repeated<Self>)] = &[
        (1, Repeated::Numbers(|request| &mut request.nums)),
        (2, Repeated::RawNumbers(|request| &mut request.raw_nums)),
        (3, Repeated::Decimals),
    ];
}

impl IncrementalRpc for Solve {
    type Request = proto::SolveRequest;

    fn bytes_per_number() -> usize {
        // A block of 64 bits with its length, and an eighth to grow.
        18
    }

    fn plan_part(
        mut self: Box<Self>,
        bytes: Bytes,
        limits: Limits,
        checkpoint: Checkpoint,
    ) -> Result<Plan<Box<dyn IncrementalRpc>>, Error> {
        let part: Scanned<proto::SolveRequest> = limits.scan(bytes, checkpoint)?;
        let (size, raw_bytes) = (part.size, part.options.raw_nums.len());
        let forms = [size.numbers, raw_bytes, size.decimals];
        if forms.iter().filter(|&&len| len > 0).count() > 1 {
            let cause = "a message has more than one of nums, raw_nums and decimal_nums";
            return Err(Error::InvalidNumber(cause.to_owned()));
        }
        if !raw_bytes.is_multiple_of(size_of::<i64>()) {
            let cause = format!("raw_nums has {raw_bytes} bytes, but each number takes 8");
            return Err(Error::InvalidNumber(cause));
        }
        // Any number may widen the valley or fuse it away, and each new decimal place rescales it.
        let passes = 1 + size.decimals.min(Decimal::MAX_PLACES as usize);
        let steps = 10 * size.all_numbers()
            + 100 * size.decimals
            + passes * BLOCK_STEPS * self.0.block_count();
        let bytes = self.0.most_growth(size.all_numbers());
        Ok(Plan::new(
            size.all_numbers(),
            Cost { bytes, steps },
            move |work| {
                self.add(&part, work)?;
                Ok(self as _)
            },
        ))
    }

    fn memory(&self) -> usize {
        WORKING_BYTES + self.0.heap_size()
    }

    fn plan_reply(self: Box<Self>) -> ReplyPlan {
        let blocks = self.0.block_count();
        let (bytes, steps) = (buffers(blocks), BLOCK_STEPS * blocks);
        Plan::new(0, Cost { bytes, steps }, |work| {
            let (solution, runs) = self.0.try_finish(work.checkpoint)?;
            Ok(Box::new(RunBatches::new(solution, runs)) as _)
        })
    }
}

impl Solve {
    fn add(&mut self, part: &Scanned<proto::SolveRequest>, work: &mut Work) -> Result<(), Error> {
        let (solver, checkpoint) = (&mut self.0, work.checkpoint);
        part.read(Part::Whole, checkpoint, |_, nums| {
            solver.try_extend(nums, work.reserve)
        })?;

        for nums in part.options.raw_nums.as_chunks::<8>().0.chunks(RAW_STRIDE) {
            checkpoint()?;
            solver.try_extend(nums, work.reserve)?;
        }

        part.each_decimal(checkpoint, |text| match text.parse() {
            // The text is left out, since errors are logged and numbers never are.
            Err(game::Error::InvalidDecimal { cause }) => {
                let index = solver.count();
                Err(Error::InvalidNumber(format!(
                    "the number at index {index} {cause}"
                )))
            }
            number => checkpoint().and_then(|()| solver.try_push(number?, work.reserve)),
        })
    }
}

/// A response as a message, encoded and compressed. There are no more runs than blocks.
fn buffers(blocks: usize) -> usize {
    3 * blocks.min(MAX_RUNS) * MAX_ENCODED_RUN_BYTES
}

/// The runs, divided into responses.
struct RunBatches {
    solution: Option<Solution>,
    runs: Runs,
    /// The latest response, which also tells how many moves are left.
    response: proto::SolveResponse,
}

impl RunBatches {
    fn new(solution: Solution, runs: Runs) -> Self {
        let response = proto::SolveResponse {
            remaining_move_count: solution.number_count.cast_signed(),
            ..Default::default()
        };
        Self {
            solution: Some(solution),
            runs,
            response,
        }
    }
}

impl Reply for RunBatches {
    fn next_cost(&self) -> Option<Cost> {
        let blocks = self.runs.blocks_left();
        (self.solution.is_some() || blocks > 0).then(|| Cost {
            bytes: blocks.min(MAX_RUNS) * MAX_ENCODED_RUN_BYTES,
            // One run may take them all.
            steps: BLOCK_STEPS * blocks,
        })
    }

    fn next(&mut self, checkpoint: Checkpoint) -> Result<&mut dyn Response, Error> {
        let response = &mut self.response;
        response.solution = self.solution.take().map(convert::solution);
        response.run_lengths.clear();
        while response.run_lengths.len() < MAX_RUNS
            && let Some(run) = self.runs.try_next(checkpoint)?
        {
            if response.run_lengths.is_empty() {
                response.first_side = convert::side(run.side);
            }
            response.run_lengths.push(run.len.cast_signed());
        }
        response.remaining_move_count -= response.run_lengths.iter().sum::<i64>();
        Ok(response)
    }

    fn memory(&self) -> usize {
        self.runs.heap_size()
            + buffers(self.runs.blocks_left().max(self.response.run_lengths.len()))
    }
}
