//! Explain: the dynamic-programming table of a small game.

use super::method::{Rpc, Work};
use super::{
    cost::Cost,
    reply::{Reply, Single},
};
use crate::api::{Error, proto};
use crate::wire::{Repeated, Scan, Scanned, messages};
use crate::{game::Position, solver, solver::Prediction};

pub(super) struct Explain;

impl Scan for proto::ExplainRequest {
    const REPEATED: &'static [(u32, Repeated<Self>)] =
        &[(1, Repeated::Numbers(|request| &mut request.nums))];
}

impl Rpc for Explain {
    type Request = proto::ExplainRequest;

    /// A long array is refused.
    const BYTES_PER_NUMBER: usize = 0;

    /// The table, and the reply encoded and compressed.
    fn cost(request: &Scanned<Self::Request>) -> Result<Cost, Error> {
        let numbers = request.size.numbers;
        solver::check_explainable(numbers)?;
        let cells = numbers * (numbers + 1) / 2;
        Ok(Cost {
            bytes: 48 * cells + 64 * numbers,
            steps: 20 * cells,
        })
    }

    fn run(request: Scanned<Self::Request>, work: &Work) -> Result<impl Reply, Error> {
        Ok(Single::new(response(answer(
            request.decode(work.checkpoint)?,
        )?)))
    }
}

pub(crate) fn answer(request: proto::ExplainRequest) -> Result<(Prediction, Vec<Vec<i64>>), Error> {
    let position = Position::new(request.nums)?;
    Ok((solver::predict(&position), solver::explain(&position)?))
}

pub(crate) fn response((prediction, rows): (Prediction, Vec<Vec<i64>>)) -> proto::ExplainResponse {
    proto::ExplainResponse {
        prediction: Some(messages::prediction(prediction)),
        rows: Vec::from_iter(rows.into_iter().map(|leads| proto::TableRow { leads })),
    }
}
