//! Explain: why the line of a small game is best, and its dynamic-programming table.

use super::method::{Rpc, Work};
use super::{
    cost::Cost,
    reply::{Reply, Single},
};
use crate::api::{Error, proto};
use crate::wire::{Repeated, Scan, Scanned, messages};
use crate::{game::Position, solver};

impl Scan for proto::ExplainRequest {
    const REPEATED: &'static [(u32, Repeated<Self>)] =
        &[(1, Repeated::Numbers(|request| &mut request.nums))];
}

impl Rpc for proto::ExplainRequest {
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
        answer(request.decode(work.checkpoint)?).map(Single::new)
    }
}

pub(crate) fn answer(request: proto::ExplainRequest) -> Result<proto::ExplainResponse, Error> {
    let position = Position::new(request.nums)?;
    let table = solver::explain(&position)?;
    Ok(proto::ExplainResponse {
        rows: Vec::from_iter(table.into_iter().map(|leads| proto::TableRow { leads })),
        ..without_table(&position)
    })
}

/// It takes any length.
pub(crate) fn without_table(position: &Position) -> proto::ExplainResponse {
    let (prediction, fused) = (solver::predict(position), solver::fuse(position));
    proto::ExplainResponse {
        prediction: Some(messages::prediction(prediction)),
        rows: Vec::new(),
        blocks: Vec::from_iter(fused.blocks.into_iter().map(messages::block)),
        fusions: Vec::from_iter(fused.fusions.into_iter().map(messages::fusion)),
    }
}
