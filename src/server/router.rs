//! Takes each request to its page or its service. On the way, a call is recorded and its token checked.

use std::sync::Arc;

use bytes::Bytes;
use futures_util::FutureExt;
use futures_util::future::{BoxFuture, ready};
use http::{Method, Request, Response, StatusCode, Version};
use tonic::{Status, body::Body, codec::CompressionEncoding};
use tonic_health::pb::health_server::HealthServer;
use tower::{Layer, Service, service_fn};
use tower_http::cors::CorsLayer;

use super::health::{self, Health};
use super::telemetry::{Metrics, Record};
use super::{Config, reload::Current, tokens::Tokens, web};
use crate::admission::Caller;
use crate::api::{self, proto::game_analyzer_server::SERVICE_NAME};
use crate::rpc;
use crate::service::{
    self, Analyzer, Call, Connection, ContentType, Observer, Protocol, Refusal, Supervisor,
};

/// Health and reflection requests are a few names long.
const MAX_REQUEST_BYTES: usize = 4 << 10;

type Pending = BoxFuture<'static, Response<Body>>;
type TonicService = Box<dyn Fn(Call, Request<Body>) -> Pending + Send + Sync>;

pub(super) struct Router {
    pub(super) analyzer: Analyzer,
    pub(super) health: Health,
    /// That of health and reflection, whose calls a drain does not wait for.
    pub(super) tonic_supervisor: Arc<Supervisor>,
    tonic_services: [(&'static str, TonicService); 3],
    metrics: Arc<Metrics>,
    tokens: Option<Current<Tokens>>,
    is_grpc_only: bool,
    cors: web::Cors,
    cors_layer: Option<CorsLayer>,
    openapi: Bytes,
}

impl Router {
    pub(super) fn new(
        config: &Config,
        metrics: Arc<Metrics>,
        tokens: Option<Current<Tokens>>,
    ) -> anyhow::Result<Self> {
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
                let name = name_of(&server);
                let serve =
                    move |call, it| service::supervise(call, server.clone().call(it)).boxed();
                (name, Box::new(serve) as TonicService)
            }};
        }
        let health = Health::default();
        Ok(Self {
            tonic_supervisor: Supervisor::new(Some(config.analyzer.supervisor.stall_timeout)),
            tonic_services: [
                supervised!(HealthServer::new(health.service())),
                supervised!(reflection().build_v1()?),
                supervised!(reflection().build_v1alpha()?),
            ],
            analyzer: config.analyzer.clone(),
            health,
            metrics,
            openapi: web::openapi::description(tokens.is_some())?.into(),
            tokens,
            is_grpc_only: config.is_grpc_only,
            cors_layer: config.cors.layer(),
            cors: config.cors.clone(),
        })
    }

    pub(super) fn route(&self, request: Request<Body>, connection: Arc<Connection>) -> Pending {
        let content_type = ContentType::of(request.headers());
        let is_grpc =
            content_type == Some(ContentType::Grpc) && request.version() == Version::HTTP_2;
        if is_grpc || self.is_grpc_only {
            return self.call(request, content_type, connection);
        }
        let Some(cors) = &self.cors_layer else {
            return self.route_web(request, content_type, connection);
        };
        let inner = |it| {
            self.route_web(it, content_type, Arc::clone(&connection))
                .never_error()
        };
        Box::pin(cors.layer(service_fn(inner)).call(request).map(|Ok(it)| it))
    }

    /// What browsers and plain HTTP clients may ask for.
    fn route_web(
        &self,
        request: Request<Body>,
        content_type: Option<ContentType>,
        connection: Arc<Connection>,
    ) -> Pending {
        let (path, is_post) = (request.uri().path(), request.method() == Method::POST);
        let is_call_path = path.split('/').map(str::is_empty).eq([true, false, false]);
        let is_page = || !is_post && !health::is_probe(path) && service::method_at(path).is_none();
        let response = if connection.is_past_limit && is_page() {
            *Protocol::JSON.refusal(api::Error::Overloaded("connection").into())
        } else if let Some(page) = web::page(&request, &self.health) {
            page
        } else if path == "/openapi.json" {
            match (self.tokens.as_ref()).map(|tokens| tokens.borrow().check(request.headers())) {
                Some(Err(error)) => *Protocol::JSON.refusal(error.into()),
                _ => web::json_page(&request, &self.openapi),
            }
        } else if !is_post && !is_call_path {
            web::bare(StatusCode::NOT_FOUND)
        } else if is_post && content_type == Some(ContentType::Grpc) {
            *service::needs_http2("gRPC")
        } else if is_post
            && let Some(web @ (ContentType::GrpcWeb | ContentType::GrpcWebText)) = content_type
        {
            let grpc = |it| self.call(it, Some(ContentType::Grpc), Arc::clone(&connection));
            return web::translate_grpc_web(request, web, grpc);
        } else {
            return self.call(request, content_type, connection);
        };
        ready(response).boxed()
    }

    fn call(
        &self,
        mut request: Request<Body>,
        content_type: Option<ContentType>,
        connection: Arc<Connection>,
    ) -> Pending {
        let record = Record::start(&self.metrics, &request, content_type, connection.peer);
        let path = request.uri().path();
        if path == health::CHECK {
            self.health.poll();
        }
        let method = service::method_at(path);
        let mut call = match self.accept(&mut request, content_type, method, &connection) {
            Ok(call) => call,
            Err(refusal) => {
                let status = refusal
                    .extensions()
                    .get()
                    .expect("a refusal has its status");
                record.ended(status);
                service::discard(request.into_body());
                return ready(*refusal).boxed();
            }
        };
        call.attach(connection, record.span.clone(), Box::new(record));
        if let Some(method) = method {
            return service::exchange(self.analyzer.clone(), call, method, request.into_body())
                .boxed();
        }
        let name = request.uri().path().split('/').nth(1);
        let status = match self.tonic_services.iter().find(|it| Some(it.0) == name) {
            Some((_, serve)) => return serve(call, request),
            None if name == Some(SERVICE_NAME) => service::no_such_method(),
            None => Status::unimplemented(""),
        };
        service::discard(request.into_body());
        ready(call.refuse(status)).boxed()
    }

    /// The caller is the holder of the token, or else of the certificate, or else the connection.
    fn accept(
        &self,
        request: &mut Request<Body>,
        content_type: Option<ContentType>,
        method: Option<&rpc::Method>,
        connection: &Connection,
    ) -> Result<Call, Refusal> {
        let is_grpc = content_type == Some(ContentType::Grpc) && request.method() == Method::POST;
        if self.is_grpc_only && !is_grpc {
            return Err(service::needs_grpc(request));
        }
        if service::is_get(request) && self.cors.is_from_other_site(request.headers()) {
            return Err(Protocol::JSON.refusal(api::Error::OtherSite.into()));
        }
        let protocol = service::detect(content_type, method, request)?;
        if connection.is_past_limit && !health::is_probe(request.uri().path()) {
            return Err(protocol.refusal(api::Error::Overloaded("connection").into()));
        }
        let caller = match (&self.tokens, connection.certificate) {
            // Probes and balancers cannot be expected to carry a token.
            (Some(tokens), _) if !health::PATHS.contains(&request.uri().path()) => {
                let caller = tokens.borrow().check(request.headers());
                caller.map_err(|error| protocol.refusal(error.into()))?
            }
            (_, Some(certificate)) => Caller::Certificate(certificate),
            _ => Caller::Connection(connection.peer),
        };
        let supervisor = method.map_or(&self.tonic_supervisor, |_| &self.analyzer.supervisor);
        Call::new(request, protocol, caller, supervisor)
    }
}

fn name_of<S: tonic::server::NamedService>(_: &S) -> &'static str {
    S::NAME
}
