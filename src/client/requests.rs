//! Makes requests from plain values.

use crate::api::proto::{
    ChooseMoveRequest, ExplainRequest, Game, PredictRequest, ReviewRequest, Side, TraceRequest,
    TraceVariantRequest,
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
