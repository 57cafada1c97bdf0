//! What gRPC's own documents ask for: health, reflection and HTTP statuses.

use tonic::Code;
use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

use crate::support::raw::{self, Raw};
use crate::support::{Server, certs::Secrets, collect, soon};

const SERVICE: &str = "gameanalyzer.v1.GameAnalyzer";

#[tokio::test]
async fn health_knows_the_server_and_the_service() {
    let server = Server::start(&[]).await;
    let mut health = HealthClient::new(server.channel().await);
    for (service, expected) in [
        ("", Ok(ServingStatus::Serving)),
        (SERVICE, Ok(ServingStatus::Serving)),
        ("other", Err(Code::NotFound)),
    ] {
        let result = health
            .check(HealthCheckRequest {
                service: service.into(),
            })
            .await;
        assert_eq!(
            result
                .map(|response| response.get_ref().status())
                .map_err(|status| status.code()),
            expected
        );
    }
}

macro_rules! reflection_test {
    ($name:ident, $version:ident) => {
        #[tokio::test]
        async fn $name() {
            use tonic_reflection::pb::$version::{
                ServerReflectionRequest, server_reflection_client::ServerReflectionClient,
                server_reflection_request::MessageRequest,
                server_reflection_response::MessageResponse,
            };
            let server = Server::start(&[]).await;
            let requests =
                [SERVICE, "google.rpc.ErrorInfo"].map(|symbol| ServerReflectionRequest {
                    host: String::new(),
                    message_request: Some(MessageRequest::FileContainingSymbol(symbol.into())),
                });
            let mut client = ServerReflectionClient::new(server.channel().await);
            let responses = collect(
                client
                    .server_reflection_info(tokio_stream::iter(requests))
                    .await,
            )
            .await;
            assert_eq!(responses.len(), 2);
            let Some(MessageResponse::FileDescriptorResponse(files)) =
                &responses[0].message_response
            else {
                panic!("{responses:?}");
            };
            assert!(
                String::from_utf8_lossy(&files.file_descriptor_proto[0])
                    .contains("resume_after_ply")
            );
        }
    };
}
reflection_test!(reflection_v1, v1);
reflection_test!(reflection_v1alpha, v1alpha);

#[tokio::test]
async fn health_and_reflection_take_compressed_requests_up_to_their_limit() {
    let server = Server::start(&[]).await;
    let client = Raw::connect(&server.address).await;
    let compress = |encoding, plain: &[u8]| match encoding {
        "gzip" => raw::frame(true, &raw::gzip(plain)),
        _ => raw::frame(true, &zstd::encode_all(plain, 1).unwrap()),
    };
    let list_services = raw::field(7, b"");
    for encoding in ["gzip", "zstd"] {
        for path in [
            raw::HEALTH,
            "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo",
            "/grpc.reflection.v1alpha.ServerReflection/ServerReflectionInfo",
        ] {
            let headers = [("grpc-encoding", encoding)];
            let reply = client.call(path, &headers, compress(encoding, &list_services));
            assert!(reply.await.unwrap().len() > 5, "{path}");
        }
        let bomb = compress(encoding, &raw::field(9, &[0; 100_000]));
        let refusal = client
            .call(raw::HEALTH, &[("grpc-encoding", encoding)], bomb)
            .await;
        assert_eq!(refusal.unwrap_err().code(), Code::ResourceExhausted);
    }
}

#[tokio::test]
async fn what_is_not_grpc_gets_an_http_error() {
    let secrets = Secrets::new();
    let server = Server::start(&[&secrets.flag("token-file", "tokens")]).await;
    let client = Raw::connect(&server.address).await;
    for path in [raw::PREDICT, raw::HEALTH] {
        for (method, content_type, expected) in [
            ("GET", Some("application/grpc"), 405),
            ("PUT", Some("application/grpc"), 405),
            ("POST", None, 415),
            ("POST", Some("text/plain"), 415),
            ("POST", Some("application/grpcx"), 415),
            ("POST", Some("application/grpc+proto"), 200),
            ("POST", Some("Application/GRPC ; charset=utf-8"), 200),
        ] {
            let status = client.http_status(method, path, content_type).await;
            assert_eq!(status, expected, "{method} {path} {content_type:?}");
        }
    }
}

#[tokio::test]
async fn the_departures_from_grpcs_documents_are_those_in_the_docs() {
    let server = Server::start(&[]).await;
    let client = Raw::connect(&server.address).await;
    let named = |field| raw::frame(false, &raw::field(field, b"other"));
    let reflection = "/grpc.reflection.v1.ServerReflection/ServerReflectionInfo";
    for (path, body, code) in [
        ("/grpc.health.v1.Health/Watch", named(1), Code::NotFound),
        ("/grpc.health.v1.Health/List", named(1), Code::Unimplemented),
        (reflection, named(4), Code::NotFound),
        (raw::PREDICT, Default::default(), Code::Internal),
        (raw::PREDICT, named(9).repeat(2).into(), Code::Internal),
    ] {
        let refusal = soon(client.call(path, &[], body)).await.unwrap_err();
        assert_eq!(refusal.code(), code, "{path}");
    }
}
