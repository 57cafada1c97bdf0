//! Each RPC's POST and GET, with their responses.

use prost_types::MethodDescriptorProto;
use serde_json::{Value, json};

use super::schemas::reference;
use crate::{rpc::Method, service::PlainStream};

pub(super) fn path_item(rpc: &MethodDescriptorProto, method: &Method, comment: &str) -> Value {
    let request = json!({ "application/json": { "schema": reference(rpc.input_type()) } });
    let streams = PlainStream::offered_by(method);
    let operation = |id: String, mut parameters: Vec<Value>| {
        let mut responses = json!({
            "200": reply(rpc.output_type(), streams),
            "default": { "$ref": "#/components/responses/Error" },
        });
        if streams.contains(&PlainStream::Events) {
            responses["204"] = json!({ "description": "No move remains after `Last-Event-ID`." });
            parameters.push(json!({
                "name": "Last-Event-ID",
                "in": "header",
                "description": "Resumes server-sent events after the one with this id.",
                "schema": { "type": "string", "pattern": "^[0-9]+$" },
            }));
        }
        json!({ "operationId": id, "description": comment, "parameters": parameters, "responses": responses })
    };
    let mut item = json!({ "post": operation(method.name.to_owned(), Vec::new()) });
    item["post"]["requestBody"] = json!({ "required": true, "content": request });
    if method.takes_one_message() {
        let encoding = json!({ "type": "string", "enum": ["json"] });
        let query = vec![
            json!({ "name": "encoding", "in": "query", "required": true, "schema": encoding }),
            json!({ "name": "message", "in": "query", "required": true, "content": request }),
        ];
        item["get"] = operation(format!("{}ByGet", method.name), query);
    } else {
        item["post"]["requestBody"]["description"] = "The whole request, as one message.".into();
    }
    item
}

fn reply(type_name: &str, streams: &[PlainStream]) -> Value {
    let message = reference(type_name);
    if streams.is_empty() {
        return json!({ "description": "The reply.", "content": { "application/json": { "schema": message } } });
    }
    let mut reply = json!({ "description": "A stream, in the form that `accept` asks for." });
    for stream in streams {
        reply["content"][stream.content_type()]["schema"] = match stream {
            PlainStream::Lines => json!({
                "description": "Each line is one of these. After an error, the body is broken off.",
                "anyOf": [message, reference("StreamError")],
            }),
            PlainStream::Events => json!({
                "description": "Each event's data is a response, and its id the last ply in it. \
                    An event of the type `error` holds a StreamError.",
            }),
            PlainStream::Table => json!({
                "description": "One Arrow IPC stream with all rows. A failure breaks it off.",
                "type": "string",
                "format": "binary",
            }),
        };
    }
    reply
}

pub(super) fn error_response() -> Value {
    json!({
        "description": "A failure before any response. 400 is a bad request, 401 a missing or wrong token, \
            403 a GET from another site's page, 429 a request that is too large, and 504 a deadline that passed. After 503, try again.",
        "headers": { "Retry-After": {
            "description": "For OVERLOADED, the seconds to wait.",
            "schema": { "type": "integer" },
        }},
        "content": { "application/json": { "schema": reference("Error") } },
    })
}
