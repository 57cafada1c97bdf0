//! The fields of each RPC's request, as the `.proto` declares them.

use std::sync::LazyLock;

use prost::Message;
use prost_types::field_descriptor_proto::{Label, Type};
use prost_types::{FieldDescriptorProto, FileDescriptorProto, FileDescriptorSet};

use crate::api::{DESCRIPTORS, unqualified};

/// By the name of the method. A test reads them all, so nothing in here can fail later.
static REQUESTS: LazyLock<Vec<(String, Schema)>> = LazyLock::new(|| {
    let set = FileDescriptorSet::decode(DESCRIPTORS).expect("the build wrote them");
    let (file, methods) = (&set.file[0], set.file[0].service[0].method.iter());
    let request = |name| Schema::new(file, name);
    Vec::from_iter(methods.map(|it| (it.name().to_owned(), request(it.input_type()))))
});

pub(super) struct Schema(Vec<Field>);

pub(super) struct Field {
    name: String,
    pub(super) json_name: String,
    pub(super) number: u32,
    pub(super) is_repeated: bool,
    pub(super) kind: Kind,
}

pub(super) enum Kind {
    Varint(Varint),
    String,
    Bytes,
    Message(Schema),
}

pub(super) enum Varint {
    Bool,
    Int32,
    Int64,
    Uint64,
    Sint64,
    Enum(Vec<(String, i32)>),
}

impl Schema {
    pub(super) fn of_request(method: &str) -> &'static Self {
        let request = REQUESTS.iter().find(|(name, _)| name == method);
        &request.expect("every RPC is in the .proto").1
    }

    /// By either of its names.
    pub(super) fn field(&self, name: &str) -> Option<&Field> {
        (self.0.iter()).find(|field| field.json_name == name || field.name == name)
    }

    pub(super) fn names(&self) -> String {
        Vec::from_iter(self.0.iter().map(|field| &*field.json_name)).join(", ")
    }

    fn new(file: &FileDescriptorProto, type_name: &str) -> Self {
        let message = (file.message_type.iter()).find(|it| it.name() == unqualified(type_name));
        let fields = message.expect("the .proto imports nothing").field.iter();
        Self(Vec::from_iter(fields.map(|field| Field {
            name: field.name().to_owned(),
            json_name: field.json_name().to_owned(),
            number: field.number().cast_unsigned(),
            is_repeated: field.label() == Label::Repeated,
            kind: kind(file, field),
        })))
    }
}

fn kind(file: &FileDescriptorProto, field: &FieldDescriptorProto) -> Kind {
    Kind::Varint(match field.r#type() {
        Type::String => return Kind::String,
        Type::Bytes => return Kind::Bytes,
        Type::Message => return Kind::Message(Schema::new(file, field.type_name())),
        Type::Bool => Varint::Bool,
        Type::Int32 => Varint::Int32,
        Type::Int64 => Varint::Int64,
        Type::Uint64 => Varint::Uint64,
        Type::Sint64 => Varint::Sint64,
        Type::Enum => {
            let named =
                (file.enum_type.iter()).filter(|it| it.name() == unqualified(field.type_name()));
            let values = named.flat_map(|it| &it.value);
            Varint::Enum(Vec::from_iter(
                values.map(|it| (it.name().to_owned(), it.number())),
            ))
        }
        other => panic!("a field of type {other:?} cannot be read from JSON; add it here"),
    })
}
