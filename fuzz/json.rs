//! Any text gets an answer or a client's error. One that pbjson reads is answered as pbjson's own spelling of it is.

#![no_main]

mod service;

use game_analyzer::proto;
use serde::{Serialize, de::DeserializeOwned};

fn respell<M: DeserializeOwned + Serialize>(text: &[u8]) -> Option<Vec<u8>> {
    serde_json::to_vec(&serde_json::from_slice::<M>(text).ok()?).ok()
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((method, text)) = service::split_method(bytes) else {
        return;
    };
    let reply = service::post(method, "application/json", text.to_vec());
    assert!(reply.0 < 500, "{reply:?}");
    let respelled = match method {
        "Predict" => respell::<proto::PredictRequest>(text),
        "BatchPredict" => respell::<proto::BatchPredictRequest>(text),
        "Trace" => respell::<proto::TraceRequest>(text),
        "Review" => respell::<proto::ReviewRequest>(text),
        "Explain" => respell::<proto::ExplainRequest>(text),
        "Solve" => respell::<proto::SolveRequest>(text),
        "Export" => respell::<proto::ExportRequest>(text),
        "ChooseMove" => respell::<proto::ChooseMoveRequest>(text),
        "Deal" => respell::<proto::DealRequest>(text),
        "TraceVariant" => respell::<proto::TraceVariantRequest>(text),
        "TraceDecimal" => respell::<proto::TraceDecimalRequest>(text),
        _ => panic!("{method} needs a line here"),
    };
    if let Some(text) = respelled {
        assert_eq!(reply, service::post(method, "application/json", text));
    }
});
