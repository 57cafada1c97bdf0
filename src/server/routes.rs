//! The standard services, health and reflection, mounted beside ours.

use std::time::Duration;

use tonic::service::Routes;
use tonic_health::ServingStatus;
use tonic_health::pb::health_server::HealthServer;
use tonic_health::server::{HealthReporter, HealthService};

use crate::api::{self, proto::game_analyzer_server::SERVICE_NAME};
use crate::service::{Analyzer, Supervised, Supervisor};

/// Health and reflection requests are a few names long.
const MAX_REQUEST_BYTES: usize = 4 << 10;

pub(super) struct Standard {
    pub(super) supervisor: Supervisor,
    health: HealthReporter,
}

impl Standard {
    pub(super) async fn new(stall_timeout: Duration) -> Self {
        let standard = Self {
            supervisor: Supervisor::new(stall_timeout),
            health: HealthReporter::new(),
        };
        standard.report(ServingStatus::Serving).await;
        standard
    }

    pub(super) async fn report(&self, status: ServingStatus) {
        for service in ["", SERVICE_NAME] {
            self.health.set_service_status(service, status).await;
        }
    }

    pub(super) fn beside(&self, analyzer: Analyzer) -> anyhow::Result<Routes> {
        let reflection = || {
            tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(api::DESCRIPTORS)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
                // With these, grpcurl can show an error's reason.
                .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
        };
        let (limit, supervisor) = (MAX_REQUEST_BYTES, || self.supervisor.clone());
        let health = HealthService::from_health_reporter(self.health.clone());
        let health = HealthServer::new(health).max_decoding_message_size(limit);
        let v1 = reflection().build_v1()?.max_decoding_message_size(limit);
        let v1alpha = reflection()
            .build_v1alpha()?
            .max_decoding_message_size(limit);
        Ok(Routes::new(analyzer)
            .add_service(Supervised(health, supervisor()))
            .add_service(Supervised(v1, supervisor()))
            .add_service(Supervised(v1alpha, supervisor()))
            .prepare())
    }
}
