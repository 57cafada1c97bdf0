//! Whether the server is serving, as gRPC's health service and `/healthz` tell it.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use tonic_health::ServingStatus;
use tonic_health::server::{HealthReporter, HealthService};

use crate::api::proto::game_analyzer_server::SERVICE_NAME;

pub(super) const CHECK: &str = "/grpc.health.v1.Health/Check";
pub(super) const PATHS: [&str; 2] = [CHECK, "/grpc.health.v1.Health/Watch"];
pub(super) const PAGE: &str = "/healthz";

pub(super) fn is_probe(path: &str) -> bool {
    path == CHECK || path == PAGE
}

#[derive(Default)]
pub(super) struct Health {
    reporter: HealthReporter,
    is_serving: AtomicBool,
    is_polled: AtomicBool,
}

impl Health {
    pub(super) async fn report(&self, status: ServingStatus) {
        self.is_serving
            .store(status == ServingStatus::Serving, Relaxed);
        for service in ["", SERVICE_NAME] {
            self.reporter.set_service_status(service, status).await;
        }
    }

    pub(super) fn service(&self) -> HealthService {
        HealthService::from_health_reporter(self.reporter.clone())
    }

    /// Tells whether it is serving, and notes that somebody asks.
    pub(super) fn poll(&self) -> bool {
        self.is_polled.store(true, Relaxed);
        self.is_serving.load(Relaxed)
    }

    pub(super) fn is_polled(&self) -> bool {
        self.is_polled.load(Relaxed)
    }
}
