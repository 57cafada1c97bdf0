//! TraceDecimal: optimal play for decimals, and for sums past 64 bits.

use super::cost::{self, Cost};
use super::method::{Rpc, Work};
use super::replay::{BatchSize, Replay, resume_ply};
use super::{reply::Reply, validate};
use crate::api::{Error, proto};
use crate::game::FixedPoint;
use crate::solver::DecimalTrace;
use crate::wire::{MoveStream, Repeated, Scan, Scanned, messages};

impl Scan for proto::TraceDecimalRequest {
    const REPEATED: &'static [(u32, Repeated<Self>)] = &[
        (1, Repeated::Decimals),
        (2, Repeated::Sides(|request| &mut request.played)),
    ];
}

impl Rpc for proto::TraceDecimalRequest {
    fn cost(request: &Scanned<Self>) -> Result<Cost, Error> {
        let (size, batch) = (request.size, BatchSize::new(request.options.batch_size)?);
        Ok(Cost {
            bytes: size.decimals * DecimalTrace::NUMBER_BYTES
                + size.moves * cost::PLAYED
                + batch.buffers::<DecimalTrace>(size.decimals),
            steps: 100 * size.decimals,
        })
    }

    fn run(request: Scanned<Self>, work: &Work) -> Result<impl Reply, Error> {
        let (end, batch) = (
            request.size.decimals,
            BatchSize::new(request.options.batch_size)?,
        );
        let resume = resume_ply(request.options.resume_after_ply, end)?;
        let (mut nums, mut indexes) = (FixedPoint::with_capacity(end), 0..);
        request.each_decimal(work.checkpoint, |text| {
            let number = validate::decimal(text, indexes.next().unwrap_or_default())?;
            // All numbers so far are about to be rescaled.
            if number.places() > nums.places() {
                (work.checkpoint)()?;
            }
            nums.push(number);
            Ok(())
        })?;
        let played = match request.size.moves {
            0 => Vec::new(),
            _ => request.decode(work.checkpoint)?.played,
        };
        let skipped = resume.saturating_sub(played.len());
        let position = validate::decimal_position(nums, played)?;
        let (solution, mut moves) = DecimalTrace::new(position, work.checkpoint)?;
        MoveStream::skip(&mut moves, skipped);
        let head = ("solution", messages::solution(solution));
        Ok(Replay::new(head, moves, end, batch))
    }
}
