//! The methods that the server has: the only names that reach logs and metrics.

use tonic_health::pb::health_server::SERVICE_NAME as HEALTH;
use tonic_reflection::pb::v1::server_reflection_server::SERVICE_NAME as REFLECTION;
use tonic_reflection::pb::v1alpha::server_reflection_server::SERVICE_NAME as REFLECTION_ALPHA;

use crate::api::proto::game_analyzer_server::SERVICE_NAME as ANALYZER;
use crate::rpc::METHODS;

/// The values of `grpc_type`, `grpc_service` and `grpc_method`.
pub(super) type Labels = [&'static str; 3];

const STANDARD: [Labels; 4] = [
    ["unary", HEALTH, "Check"],
    ["server_stream", HEALTH, "Watch"],
    ["bidi_stream", REFLECTION, "ServerReflectionInfo"],
    ["bidi_stream", REFLECTION_ALPHA, "ServerReflectionInfo"],
];

/// Stands for every other path.
pub(super) const UNKNOWN: Labels = ["unknown"; 3];

pub(super) fn known() -> impl Iterator<Item = Labels> {
    let ours = METHODS
        .iter()
        .map(|method| [method.shape(), ANALYZER, method.name]);
    ours.chain(STANDARD)
}
