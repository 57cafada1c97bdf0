//! The JSON API in OpenAPI 3.1, derived from the `.proto` and its comments.

mod comments;
mod operations;
mod schemas;

use prost::Message;
use prost_types::FileDescriptorSet;
use serde_json::{Map, json};

use self::comments::{Item, comment_on};
use crate::api::DESCRIPTORS;
use crate::service;

const HTTP: &str = "64-bit integers are strings in replies, and may be strings in requests. A request may also \
    name a field as the `.proto` does, and give an enum's number. The header `connect-timeout-ms` sets a deadline.";

pub(in crate::server) fn description(needs_token: bool) -> anyhow::Result<String> {
    let file = &FileDescriptorSet::decode(DESCRIPTORS)?.file[0];
    let service = &file.service[0];
    let mut paths = Map::new();
    for (index, rpc) in service.method.iter().enumerate() {
        let path = format!("/{}.{}/{}", file.package(), service.name(), rpc.name());
        let method = service::method_at(&path).expect("every RPC is served");
        paths.insert(
            path,
            operations::path_item(rpc, method, &comment_on(file, Item::Rpc(index))),
        );
    }
    let token = json!({ "token": [] });
    let description = json!({
        "openapi": "3.1.0",
        "info": {
            "title": service.name(),
            "version": env!("CARGO_PKG_VERSION"),
            "description": format!("{}\n\n{HTTP}", comment_on(file, Item::Service)),
        },
        "security": if needs_token { json!([token]) } else { json!([{}, token]) },
        "paths": paths,
        "components": {
            "schemas": schemas::all(file),
            "responses": { "Error": operations::error_response() },
            "securitySchemes": { "token": {
                "type": "http",
                "scheme": "bearer",
                "description": "A line of the server's `--token-file`, if it has one.",
            }},
        },
    });
    Ok(format!("{description:#}\n"))
}
