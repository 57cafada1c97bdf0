//! Holds every RPC in the list to the `.proto`, and the reading of its request to prost.

use bytes::Bytes;

use super::METHODS;

/// The name of every RPC.
#[cfg(fuzzing)]
pub fn methods() -> impl Iterator<Item = &'static str> + Clone {
    METHODS.iter().map(|method| method.name)
}

/// Panics unless `bytes`, taken as each RPC's request, read as they do with prost.
/// The property tests and the fuzzer share this.
pub fn check(bytes: &[u8]) {
    let bytes = Bytes::copy_from_slice(bytes);
    for method in METHODS {
        (method.request.check)(&bytes);
    }
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;
    use proptest::sample::Index;
    use prost::Message;
    use prost_types::field_descriptor_proto::{Label, Type};
    use prost_types::{FileDescriptorProto, FileDescriptorSet};

    use super::{METHODS, check};
    use crate::api::{DESCRIPTORS, proto, unqualified};
    use crate::wire::conformance::{self, Request, delimited};

    /// Panics unless `request` names each field that could expand while it is counted.
    fn assert_names_its_fields(request: &Request, file: &FileDescriptorProto) {
        let (name, named) = (request.describe)();
        let message = file
            .message_type
            .iter()
            .find(|message| message.name() == name);
        let declared = message.unwrap().field.iter().filter_map(|field| {
            let kind = match field.type_name().rsplit_once('.') {
                Some((_, name)) => name.to_owned(),
                None => format!("{:?}", field.r#type()).to_lowercase(),
            };
            let kind = match (field.label(), field.r#type()) {
                (Label::Repeated, _) => format!("repeated {kind}"),
                (_, Type::Message | Type::Bytes | Type::String) => kind,
                _ => return None,
            };
            Some((field.number() as u32, kind))
        });
        assert_eq!(named, declared.collect::<Vec<_>>(), "{name}");
    }

    #[test]
    fn the_list_is_that_of_the_proto() {
        let file = &FileDescriptorSet::decode(DESCRIPTORS).unwrap().file[0];
        let declared = file.service[0].method.iter().map(|method| {
            let shape = match (method.client_streaming(), method.server_streaming()) {
                (false, false) => "unary",
                (false, true) => "server_stream",
                (true, false) => "client_stream",
                (true, true) => "bidi_stream",
            };
            (method.name(), shape, unqualified(method.input_type()))
        });
        let listed = METHODS
            .iter()
            .map(|method| (method.name, method.shape(), (method.request.describe)().0));
        assert_eq!(listed.collect::<Vec<_>>(), declared.collect::<Vec<_>>());
        for method in METHODS {
            assert_names_its_fields(&method.request, file);
        }
        assert_names_its_fields(&Request::of::<proto::Game>(), file);
    }

    /// Of any length, and now and then padded, up to past the ten bytes allowed.
    fn varint(padded: u32) -> impl Strategy<Value = Vec<u8>> {
        let padding = prop_oneof![2000 => Just(0), padded => 1..=10usize];
        (any::<u64>(), 0..64, padding).prop_map(|(bits, shift, padding)| {
            let mut bytes = conformance::varint(bits >> shift);
            for _ in 0..padding {
                *bytes.last_mut().unwrap() |= 0x80;
                bytes.push(0);
            }
            bytes
        })
    }

    fn message() -> impl Strategy<Value = Vec<u8>> {
        // What the vector code takes: up to eight bytes each, of one length or of many.
        let short_varints = (8..64, 1..30u8, vec(any::<(u64, u8)>(), 0..3000));
        let short_varints = short_varints.prop_map(|(shift, spread, values)| {
            let mut bytes = Vec::new();
            for (bits, narrowing) in values {
                bytes.extend(conformance::varint(bits >> shift >> (narrowing % spread)));
            }
            bytes
        });
        let field = prop_oneof![
            8 => (1..=2u32, vec(varint(4), 0..100)).prop_map(|(field, run)| delimited(field, &run.concat())),
            1 => (1..=2u32, short_varints).prop_map(|(field, run)| delimited(field, &run)),
            8 => (1..=7u8, varint(200)).prop_map(|(field, value)| [vec![field << 3], value].concat()),
            2 => (5..=9u32, vec(any::<u8>(), 0..20)).prop_map(|(field, value)| delimited(field, &value)),
            2 => vec(0..=130u8, 0..6).prop_map(|text| delimited(3, &text)),
            1 => (1..=15u8).prop_map(|field| vec![field << 3 | 5, 1, 2, 3, 4]),
            1 => (1..=15u8).prop_map(|field| vec![field << 3 | 3, 8, 1, field << 3 | 4]),
        ];
        vec(field, 0..6).prop_map(|fields| fields.concat())
    }

    fn request() -> impl Strategy<Value = Vec<u8>> {
        let batch = vec(message().prop_map(|game| delimited(1, &game)), 0..3);
        prop_oneof![message(), batch.prop_map(|games| games.concat())]
    }

    proptest! {
        #![proptest_config(crate::seeded(1000))]

        #[test]
        fn whole_damaged_and_truncated_requests(mut bytes in request(), at: Index, byte: u8) {
            check(&bytes);
            if !bytes.is_empty() {
                check(&bytes[..at.index(bytes.len())]);
                *at.get_mut(&mut bytes) = byte;
                check(&bytes);
            }
        }
    }

    #[test]
    fn groups_nest_as_deep_as_prost_allows() {
        for depth in 97..=102 {
            let groups = [vec![9 << 3 | 3; depth], vec![9 << 3 | 4; depth]].concat();
            check(&groups);
            check(&delimited(1, &groups));
        }
    }
}
