//! The methods that the server has: the only names that reach logs and metrics.

use crate::api::{Rpc, proto::game_analyzer_server::SERVICE_NAME as ANALYZER};
use tonic_health::pb::health_server::SERVICE_NAME as HEALTH;
use tonic_reflection::pb::v1::server_reflection_server::SERVICE_NAME as REFLECTION;
use tonic_reflection::pb::v1alpha::server_reflection_server::SERVICE_NAME as REFLECTION_ALPHA;

pub(super) struct Method {
    /// The value of the `grpc_type` label.
    pub(super) kind: &'static str,
    pub(super) service: &'static str,
    pub(super) name: &'static str,
    /// Set for the methods that the shared solver answers.
    pub(super) rpc: Option<Rpc>,
}

pub(super) static METHODS: [Method; 10] = [
    Method::new("unary", ANALYZER, "Predict", Some(Rpc::Predict)),
    Method::new("unary", ANALYZER, "BatchPredict", Some(Rpc::BatchPredict)),
    Method::new("server_stream", ANALYZER, "Trace", Some(Rpc::Trace)),
    Method::new("server_stream", ANALYZER, "Review", Some(Rpc::Review)),
    Method::new("unary", ANALYZER, "Explain", Some(Rpc::Explain)),
    Method::new("unary", HEALTH, "Check", None),
    Method::new("server_stream", HEALTH, "Watch", None),
    Method::new("bidi_stream", REFLECTION, "ServerReflectionInfo", None),
    Method::new(
        "bidi_stream",
        REFLECTION_ALPHA,
        "ServerReflectionInfo",
        None,
    ),
    // Stands for every other path. It must stay last.
    Method::new("unknown", "unknown", "unknown", None),
];

impl Method {
    const fn new(
        kind: &'static str,
        service: &'static str,
        name: &'static str,
        rpc: Option<Rpc>,
    ) -> Self {
        Self {
            kind,
            service,
            name,
            rpc,
        }
    }

    /// Where the method with this request path stands in [`METHODS`].
    pub(super) fn index(path: &str) -> usize {
        let names = path.strip_prefix('/').and_then(|path| path.split_once('/'));
        let known = METHODS
            .iter()
            .position(|method| names == Some((method.service, method.name)));
        known.unwrap_or(METHODS.len() - 1)
    }

    /// Probes and balancers cannot be expected to carry a token.
    pub(super) fn needs_token(&self) -> bool {
        self.service != HEALTH
    }
}
