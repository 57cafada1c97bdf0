//! Explain: why the line of a small game is best, and its dynamic-programming table.

use super::method::{Rpc, Work};
use super::{
    cost::Cost,
    reply::{Reply, Single},
};
use crate::api::{Error, proto};
use crate::wire::{Repeated, Scan, Scanned, messages};
use crate::{game::Position, solver, solver::Fused, solver::Prediction};

impl Scan for proto::ExplainRequest {
    const REPEATED: &'static [(u32, Repeated<Self>)] =
        &[(1, Repeated::Numbers(|request| &mut request.nums))];
}

impl Rpc for proto::ExplainRequest {
    /// A long array is refused.
    const BYTES_PER_NUMBER: usize = 0;

    /// The table and the fusions, and the reply encoded and compressed.
    fn cost(request: &Scanned<Self>) -> Result<Cost, Error> {
        let numbers = request.size.numbers;
        solver::check_explainable(numbers)?;
        let cells = numbers * (numbers + 1) / 2;
        Ok(Cost {
            bytes: 48 * cells + 512 * numbers,
            steps: 20 * cells,
        })
    }

    fn run(request: Scanned<Self>, work: &Work) -> Result<impl Reply, Error> {
        Ok(Single::new(response(answer(
            request.decode(work.checkpoint)?,
        )?)))
    }
}

pub(crate) struct Explanation {
    prediction: Prediction,
    fused: Fused,
    table: Vec<Vec<i64>>,
}

pub(crate) fn answer(request: proto::ExplainRequest) -> Result<Explanation, Error> {
    let position = Position::new(request.nums)?;
    Ok(Explanation {
        table: solver::explain(&position)?,
        ..without_table(&position)
    })
}

/// It takes any length.
pub(crate) fn without_table(position: &Position) -> Explanation {
    Explanation {
        prediction: solver::predict(position),
        fused: solver::fuse(position),
        table: Vec::new(),
    }
}

pub(crate) fn response(it: Explanation) -> proto::ExplainResponse {
    proto::ExplainResponse {
        prediction: Some(messages::prediction(it.prediction)),
        rows: Vec::from_iter(it.table.into_iter().map(|leads| proto::TableRow { leads })),
        blocks: Vec::from_iter(it.fused.blocks.into_iter().map(messages::block)),
        fusions: Vec::from_iter(it.fused.fusions.into_iter().map(messages::fusion)),
    }
}
