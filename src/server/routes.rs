//! The standard services, health and reflection, mounted beside ours.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::{convert::Infallible, time::Duration};

use futures_util::future::Either;
use http::{Request, Response};
use tonic::{body::Body, codec::CompressionEncoding, service::Routes};
use tonic_health::ServingStatus;
use tonic_health::pb::health_check_response::ServingStatus::Serving;
use tonic_health::pb::health_server::{Health, HealthServer};
use tonic_health::server::{HealthReporter, HealthService};
use tower::{Service, service_fn};

use crate::api::{self, proto::game_analyzer_server::SERVICE_NAME};
use crate::service::{Analyzer, Supervised, Supervisor};

pub(super) const HEALTH_CHECK: &str = "/grpc.health.v1.Health/Check";
pub(super) const HEALTH_PATHS: [&str; 2] = [HEALTH_CHECK, "/grpc.health.v1.Health/Watch"];
/// Health and reflection requests are a few names long.
const MAX_REQUEST_BYTES: usize = 4 << 10;

pub(super) struct Standard {
    pub(super) supervisor: Supervisor,
    health: HealthReporter,
    is_polled: AtomicBool,
}

impl Standard {
    pub(super) async fn new(stall_timeout: Duration) -> Self {
        let standard = Self {
            supervisor: Supervisor::new(Some(stall_timeout)),
            health: HealthReporter::new(),
            is_polled: AtomicBool::new(false),
        };
        standard.report(ServingStatus::Serving).await;
        standard
    }

    pub(super) async fn report(&self, status: ServingStatus) {
        for service in ["", SERVICE_NAME] {
            self.health.set_service_status(service, status).await;
        }
    }

    /// Whether the server is serving, for those who ask without gRPC.
    pub(super) async fn poll_health(&self) -> bool {
        self.is_polled.store(true, Relaxed);
        let health = HealthService::from_health_reporter(self.health.clone());
        let answer = health.check(tonic::Request::new(Default::default())).await;
        answer.is_ok_and(|answer| answer.get_ref().status() == Serving)
    }

    pub(super) fn is_polled(&self) -> bool {
        self.is_polled.load(Relaxed)
    }

    pub(super) fn beside(
        &self,
        mut analyzer: Analyzer,
    ) -> anyhow::Result<
        impl Service<Request<Body>, Response = Response<Body>, Error = Infallible, Future: Send>
        + Clone
        + use<>,
    > {
        let reflection = || {
            tonic_reflection::server::Builder::configure()
                .register_encoded_file_descriptor_set(api::DESCRIPTORS)
                .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
                // With these, grpcurl can show an error's reason.
                .register_encoded_file_descriptor_set(tonic_types::pb::FILE_DESCRIPTOR_SET)
        };
        // tonic's generated servers share these methods, but no trait.
        macro_rules! supervised {
            ($server:expr) => {{
                let server = ($server.max_decoding_message_size(MAX_REQUEST_BYTES))
                    .accept_compressed(CompressionEncoding::Gzip)
                    .accept_compressed(CompressionEncoding::Zstd);
                Supervised(server, self.supervisor.clone())
            }};
        }
        let health = HealthService::from_health_reporter(self.health.clone());
        let mut others = Routes::new(supervised!(HealthServer::new(health)))
            .add_service(supervised!(reflection().build_v1()?))
            .add_service(supervised!(reflection().build_v1alpha()?))
            .prepare();
        // The router's allocations would show in the time of small calls.
        Ok(service_fn(move |request: Request<Body>| {
            match request.uri().path().split('/').nth(1) {
                Some(SERVICE_NAME) => Either::Left(analyzer.call(request)),
                _ => Either::Right(others.call(request)),
            }
        }))
    }
}
