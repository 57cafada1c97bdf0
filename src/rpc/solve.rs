//! Solve: a game of any length and any numbers, fused while it is uploaded.

use bytes::Bytes;

use super::method::{Limits, Method, Output, Plan, Work};
use super::{cost::Cost, reply::Reply, validate};
use crate::api::{Checkpoint, Error, proto};
use crate::game::Decimal;
use crate::solver::{Runs, Solution, Solver};
use crate::wire::{Format, Part, Repeated, Scan, Scanned, messages};

/// The chunks that are being decoded and sifted. The valley is reserved as it grows.
const WORKING_BYTES: usize = 64 << 10;
/// The most runs in one response. At up to ten bytes each, it stays under 1 MiB.
const MAX_RUNS: usize = 1 << 16;
const MAX_ENCODED_RUN_BYTES: usize = 10;
/// The steps to play, widen or rescale a block.
const BLOCK_STEPS: usize = 5;
/// How many raw numbers are fused between two checkpoints.
const RAW_STRIDE: usize = 8 << 10;

pub(super) const METHOD: Method = Method {
    name: "Solve",
    output: Output::Messages,
    plan: None,
    #[cfg(any(test, fuzzing))]
    request: crate::wire::conformance::Request::of::<proto::SolveRequest>(),
};

/// The messages so far, fused.
#[derive(Default)]
pub(crate) struct Solve(Solver);

impl Scan for proto::SolveRequest {
    const REPEATED: &'static [(u32, Repeated<Self>)] = &[
        (1, Repeated::Numbers(|request| &mut request.nums)),
        (2, Repeated::RawNumbers(|request| &mut request.raw_nums)),
        (3, Repeated::Decimals),
    ];
}

impl Solve {
    /// Counts the next message, and plans to add it. The cost's memory is
    /// only set aside: the work reserves what it really takes.
    pub(crate) fn plan_part(
        mut self,
        bytes: Bytes,
        limits: Limits,
        checkpoint: Checkpoint,
    ) -> Result<Plan<Self>, Error> {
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
        Ok(Plan {
            numbers: size.all_numbers(),
            cost: Cost { bytes, steps },
            run: Box::new(move |work| self.add(&part, work).map(|()| self)),
        })
    }

    /// What it holds between two messages.
    pub(crate) fn memory(&self) -> usize {
        WORKING_BYTES + self.0.heap_size()
    }

    /// For a request that the caller has ended.
    pub(crate) fn plan_reply(self) -> Plan {
        let blocks = self.0.block_count();
        let (bytes, steps) = (buffers(blocks), BLOCK_STEPS * blocks);
        Plan {
            numbers: 0,
            cost: Cost { bytes, steps },
            run: Box::new(|work| Ok(Box::new(self.answer(work.checkpoint)?))),
        }
    }

    pub(crate) fn answer(self, checkpoint: Checkpoint) -> Result<RunBatches, Error> {
        let (solution, runs) = self.0.try_finish(checkpoint)?;
        Ok(RunBatches {
            solution: Some(solution),
            runs,
            moves_left: solution.number_count.cast_signed(),
            latest_runs: 0,
        })
    }

    pub(crate) fn add(
        &mut self,
        part: &Scanned<proto::SolveRequest>,
        work: &mut Work,
    ) -> Result<(), Error> {
        let (solver, checkpoint) = (&mut self.0, work.checkpoint);
        part.read(Part::Whole, checkpoint, |_, nums| {
            solver.try_extend(nums, work.reserve)
        })?;

        for nums in part.options.raw_nums.as_chunks::<8>().0.chunks(RAW_STRIDE) {
            checkpoint()?;
            solver.try_extend(nums, work.reserve)?;
        }

        part.each_decimal(checkpoint, |text| {
            checkpoint()?;
            solver.try_push(validate::decimal(text, solver.count())?, work.reserve)
        })
    }
}

/// A response as a message, encoded and compressed. There are no more runs than blocks.
fn buffers(blocks: usize) -> usize {
    3 * blocks.min(MAX_RUNS) * MAX_ENCODED_RUN_BYTES
}

/// The runs, divided into responses.
pub(crate) struct RunBatches {
    solution: Option<Solution>,
    runs: Runs,
    moves_left: i64,
    /// How many runs the response on its way out has.
    latest_runs: usize,
}

impl RunBatches {
    pub(crate) fn next_response(
        &mut self,
        checkpoint: Checkpoint,
    ) -> Result<proto::SolveResponse, Error> {
        let (mut first_side, mut run_lengths) = (None, Vec::new());
        while run_lengths.len() < MAX_RUNS
            && let Some(run) = self.runs.try_next(checkpoint)?
        {
            first_side.get_or_insert(run.side);
            run_lengths.push(run.len.cast_signed());
        }
        self.moves_left -= run_lengths.iter().sum::<i64>();
        self.latest_runs = run_lengths.len();
        Ok(proto::SolveResponse {
            solution: self.solution.take().map(messages::solution),
            first_side: first_side.map(messages::side).unwrap_or_default(),
            run_lengths,
            remaining_move_count: self.moves_left,
        })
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

    fn write_next(
        &mut self,
        format: Format,
        checkpoint: Checkpoint,
        out: &mut Vec<u8>,
    ) -> Result<(), Error> {
        format.write(&self.next_response(checkpoint)?, out)
    }

    fn memory(&self) -> usize {
        self.runs.heap_size() + buffers(self.runs.blocks_left().max(self.latest_runs))
    }
}
