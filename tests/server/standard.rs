//! Health and reflection.

use tonic_health::pb::health_check_response::ServingStatus;
use tonic_health::pb::{HealthCheckRequest, health_client::HealthClient};

use crate::support::{Server, collect};

const SERVICE: &str = "gameanalyzer.v1.GameAnalyzer";

#[tokio::test]
async fn health_knows_the_server_and_the_service() {
    let server = Server::start(&[]).await;
    let mut health = HealthClient::new(server.channel().await);
    for (service, expected) in [
        ("", Ok(ServingStatus::Serving)),
        (SERVICE, Ok(ServingStatus::Serving)),
        ("other", Err(tonic::Code::NotFound)),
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
