//! Makes requests from plain values.

use crate::Decimal;
use crate::api::proto::{
    ChooseMoveRequest, ExplainRequest, Game, PredictRequest, ReviewRequest, Side,
    TraceDecimalRequest, TraceRequest, TraceVariantRequest,
};

macro_rules! from_nums {
    ($($request:ty),*) => {$(
        impl From<Vec<i64>> for $request {
            #[allow(clippy::needless_update, reason = "a message may gain fields")]
            fn from(nums: Vec<i64>) -> Self {
                Self { nums, ..Default::default() }
            }
        }
    )*};
}

macro_rules! from_nums_and_played {
    ($($request:ty),*) => {$(
        impl From<(Vec<i64>, Vec<Side>)> for $request {
            #[allow(clippy::needless_update, reason = "a message may gain fields")]
            fn from((nums, played): (Vec<i64>, Vec<Side>)) -> Self {
                let played = played.into_iter().map(i32::from).collect();
                Self { nums, played, ..Default::default() }
            }
        }
    )*};
}

from_nums!(
    ChooseMoveRequest,
    ExplainRequest,
    Game,
    PredictRequest,
    TraceRequest,
    TraceVariantRequest
);
from_nums_and_played!(
    ChooseMoveRequest,
    Game,
    PredictRequest,
    ReviewRequest,
    TraceRequest
);

impl<N: Into<Decimal>> From<Vec<N>> for TraceDecimalRequest {
    fn from(nums: Vec<N>) -> Self {
        (nums, Vec::new()).into()
    }
}

impl<N: Into<Decimal>> From<(Vec<N>, Vec<Side>)> for TraceDecimalRequest {
    fn from((nums, played): (Vec<N>, Vec<Side>)) -> Self {
        Self {
            nums: nums.into_iter().map(|it| it.into().to_string()).collect(),
            played: played.into_iter().map(i32::from).collect(),
            ..Default::default()
        }
    }
}
