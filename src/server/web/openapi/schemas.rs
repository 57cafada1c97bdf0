//! The JSON Schema of each message and enum, and of errors.

use prost_types::field_descriptor_proto::{Label, Type};
use prost_types::{
    DescriptorProto, EnumDescriptorProto, FieldDescriptorProto, FileDescriptorProto,
};
use serde_json::{Map, Value, json};

use super::comments::{Item, comment_on};
use crate::api::unqualified;

pub(super) fn reference(type_name: &str) -> Value {
    json!({ "$ref": format!("#/components/schemas/{}", unqualified(type_name)) })
}

pub(super) fn all(file: &FileDescriptorProto) -> Map<String, Value> {
    let messages = (file.message_type.iter().enumerate())
        .map(|(index, it)| (it.name(), message(it, index, file)));
    let enums = (file.enum_type.iter().enumerate())
        .map(|(index, it)| (it.name(), enumeration(it, index, file)));
    let all = messages.chain(enums).chain(errors());
    all.map(|(name, schema)| (name.to_owned(), schema))
        .collect()
}

/// Whether the type `outer` is the message `inner`, or has it at any depth.
fn contains(file: &FileDescriptorProto, outer: &str, inner: &str) -> bool {
    let named = (file.message_type.iter()).filter(|it| it.name() == unqualified(outer));
    let mut fields = named.flat_map(|it| &it.field);
    unqualified(outer) == inner || fields.any(|it| contains(file, it.type_name(), inner))
}

/// Requests are read leniently, and replies are written in one form. No message is part of both.
fn message(message: &DescriptorProto, index: usize, file: &FileDescriptorProto) -> Value {
    let mut requests = file.service[0].method.iter().map(|it| it.input_type());
    let is_in_request = requests.any(|name| contains(file, name, message.name()));
    let properties = message.field.iter().enumerate().map(|(place, it)| {
        let comment = comment_on(file, Item::Field(index, place));
        (
            it.json_name().to_owned(),
            described(field(it, is_in_request), comment),
        )
    });
    let mut schema = json!({ "type": "object", "properties": Map::from_iter(properties) });
    let is_always_shown = |it: &&FieldDescriptorProto| {
        it.label() == Label::Repeated || (it.r#type() != Type::Message && it.oneof_index.is_none())
    };
    if is_in_request {
        schema["additionalProperties"] = false.into();
    } else {
        let shown = message.field.iter().filter(is_always_shown);
        schema["required"] = shown.map(|it| it.json_name()).collect();
    }
    described(schema, comment_on(file, Item::Message(index)))
}

fn field(field: &FieldDescriptorProto, is_in_request: bool) -> Value {
    let wide = match is_in_request {
        true => json!(["integer", "string"]),
        false => json!("string"),
    };
    let single = match field.r#type() {
        Type::Message | Type::Enum => reference(field.type_name()),
        Type::Bool => json!({ "type": "boolean" }),
        Type::Int32 => json!({ "type": "integer", "format": "int32" }),
        Type::Int64 | Type::Sint64 => {
            json!({ "type": wide, "format": "int64", "pattern": "^-?[0-9]+$" })
        }
        Type::Uint64 => {
            json!({ "type": wide, "format": "uint64", "pattern": "^[0-9]+$", "minimum": 0 })
        }
        Type::String if is_in_request => json!({ "type": ["string", "number"] }),
        Type::String => json!({ "type": "string" }),
        Type::Bytes => json!({ "type": "string", "format": "byte", "contentEncoding": "base64" }),
        other => panic!("a field of type {other:?} has no schema; add it here"),
    };
    match field.label() {
        Label::Repeated => json!({ "type": "array", "items": single }),
        _ => single,
    }
}

fn enumeration(list: &EnumDescriptorProto, index: usize, file: &FileDescriptorProto) -> Value {
    let mut text = comment_on(file, Item::Enum(index)) + "\n";
    for (place, value) in list.value.iter().enumerate() {
        let comment = comment_on(file, Item::EnumValue(index, place));
        if !comment.is_empty() {
            text += &format!("\n- `{}`: {}", value.name(), comment.replace('\n', " "));
        }
    }
    let names = Vec::from_iter(list.value.iter().map(|it| it.name()));
    described(
        json!({ "type": "string", "enum": names }),
        text.trim().to_owned(),
    )
}

/// Connect defines these, so the `.proto` lacks them.
fn errors() -> [(&'static str, Value); 4] {
    let text = |description| json!({ "type": "string", "description": description });
    let object = |required: &[&str], properties| json!({ "type": "object", "required": required, "properties": properties });
    let error = json!({
        "code": text("The gRPC code, as in `invalid_argument`."),
        "message": text("The cause, for people. It may change."),
        "details": {
            "type": "array",
            "items": reference("ErrorDetail"),
            "description": "The reason is at `details[0].debug.reason`.",
        },
    });
    let detail = json!({
        "type": text("A protobuf message's name, as in `google.rpc.ErrorInfo`."),
        "value": text("That message, in base64 without padding."),
        "debug": reference("ErrorInfo"),
    });
    let info = json!({
        "reason": text("A stable name for the cause, such as `TOO_MANY_MOVES`."),
        "domain": text("Always `gameanalyzer`."),
    });
    [
        ("Error", object(&["code", "message", "details"], error)),
        ("ErrorDetail", object(&["type", "value"], detail)),
        ("ErrorInfo", object(&["reason", "domain"], info)),
        (
            "StreamError",
            object(&["error"], json!({ "error": reference("Error") })),
        ),
    ]
}

fn described(mut schema: Value, comment: String) -> Value {
    if !comment.is_empty() {
        schema["description"] = comment.into();
    }
    schema
}
