//! Explain: the dynamic-programming table of a small game.

use super::method::{Rpc, Work};
use super::{convert, cost::Cost, reply::Single};
use crate::api::{Error, proto};
use crate::wire::{Repeated, Scan, Scanned};
use crate::{game::Position, solver};

pub(super) struct Explain;

impl Scan for proto::ExplainRequest {
    const REPEATED: &'static [(u32, Repeated<Self>)] =
        &[(1, Repeated::Numbers(|request| &mut request.nums))];
}

impl Rpc for Explain {
    type Request = proto::ExplainRequest;
    type Reply = Single<proto::ExplainResponse>;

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

    fn run(request: Scanned<Self::Request>, work: &Work) -> Result<Self::Reply, Error> {
        answer(request.decode(work.checkpoint)?).map(Single::new)
    }
}

pub(crate) fn answer(request: proto::ExplainRequest) -> Result<proto::ExplainResponse, Error> {
    let position = Position::new(request.nums)?;
    let rows = solver::explain(&position)?;
    Ok(proto::ExplainResponse {
        prediction: Some(convert::prediction(solver::predict(&position))),
        rows: rows
            .into_iter()
            .map(|leads| proto::TableRow { leads })
            .collect(),
    })
}
