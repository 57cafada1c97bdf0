//! The RPCs that answer for one game in one message.

use tonic::{Response, Status};

use super::{Client, Error, transport::Stub};
use crate::api::proto::{
    ChooseMoveRequest, ChooseMoveResponse, DealRequest, DealResponse, ExplainRequest,
    ExplainResponse, PredictRequest, Prediction,
};

impl Client {
    /// Tells who wins under optimal play, by how much, and with which move.
    pub async fn predict(&self, request: impl Into<PredictRequest>) -> Result<Prediction, Error> {
        let call = |mut stub: Stub, request| async move { stub.predict(request).await };
        let response = self.unary("Predict", request.into(), call).await?;
        response
            .prediction
            .ok_or_else(|| Error::malformed("it has no prediction"))
    }

    /// Tells why the line of a game of at most 500 numbers is best.
    pub async fn explain(
        &self,
        request: impl Into<ExplainRequest>,
    ) -> Result<ExplainResponse, Error> {
        let call = |mut stub: Stub, request| async move { stub.explain(request).await };
        self.unary("Explain", request.into(), call).await
    }

    /// Makes the next move, as an opponent of the request's level would.
    pub async fn choose_move(
        &self,
        request: impl Into<ChooseMoveRequest>,
    ) -> Result<ChooseMoveResponse, Error> {
        let call = |mut stub: Stub, request| async move { stub.choose_move(request).await };
        self.unary("ChooseMove", request.into(), call).await
    }

    /// Makes a puzzle. The same request always gives the same one.
    pub async fn deal(&self, request: DealRequest) -> Result<DealResponse, Error> {
        let call = |mut stub: Stub, request| async move { stub.deal(request).await };
        self.unary("Deal", request, call).await
    }

    async fn unary<Q: Clone, R, F: Future<Output = Result<Response<R>, Status>>>(
        &self,
        method: &'static str,
        request: Q,
        call: impl Fn(Stub, Q) -> F,
    ) -> Result<R, Error> {
        let attempt = |stub| {
            let response = call(stub, request.clone());
            async { Ok(response.await?.into_inner()) }
        };
        self.attempts(method).repeat(0, attempt).await
    }
}
