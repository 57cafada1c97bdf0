//! Turns a request's proto3 JSON into protobuf, which is then counted and decoded as any other.
//!
//! The generated `Deserialize` would build the whole message before anything is counted, in up
//! to 70 times the text's memory and with no checkpoint. Nor does it say where an error is.

mod scalar;
mod schema;

use std::fmt::{self, Write};

use serde::de::{self, DeserializeSeed, Deserializer, MapAccess, SeqAccess, Unexpected, Visitor};
use serde_json::value::RawValue;

use self::schema::{Field, Kind, Schema, Varint};
use super::fields::{self, STRIDE};
use super::varint::zigzag;
use crate::api::{Checkpoint, Error};

pub(crate) const MAX_BYTES: usize = 64 << 20;
/// The most memory that the work takes for each byte of the text.
pub(crate) const GROWTH: usize = 2;
const MAX_SHOWN_NAME: usize = 40;

/// `text` is a request to the RPC named `method`, of at most [`MAX_BYTES`].
pub(crate) fn to_protobuf(
    method: &str,
    text: &[u8],
    checkpoint: Checkpoint,
) -> Result<Vec<u8>, Error> {
    let schema = Schema::of_request(method);
    let text = match text {
        [0xef, 0xbb, 0xbf, rest @ ..] => rest,
        [0xff, 0xfe, ..] | [0xfe, 0xff, ..] => {
            let cause = "it starts with the byte order mark of UTF-16, but must be UTF-8";
            return Err(Error::InvalidJson(cause.to_owned()));
        }
        _ => text,
    };
    transcode(schema, text, Numbers::Plain, checkpoint)
        .or_else(|_| transcode(schema, text, Numbers::Any, checkpoint))
}

/// How the numbers of a game are read.
#[derive(Clone, Copy, PartialEq)]
enum Numbers {
    /// Quickly, if each is only a sign and digits. Its errors are not fit to be shown.
    Plain,
    Any,
}

fn transcode(
    schema: &'static Schema,
    text: &[u8],
    numbers: Numbers,
    checkpoint: Checkpoint,
) -> Result<Vec<u8>, Error> {
    let mut writer = Writer {
        out: Vec::with_capacity(GROWTH * text.len()),
        path: Vec::new(),
        numbers,
        checkpoint,
    };
    let mut reader = serde_json::Deserializer::from_slice(text);
    let request = Object(schema, &mut writer);
    if let Err(error) = reader.deserialize_any(request).and_then(|()| reader.end()) {
        checkpoint()?;
        return Err(Error::InvalidJson(format!("{}{error}", writer.place())));
    }
    writer.out.shrink_to_fit();
    Ok(writer.out)
}

struct Writer<'a> {
    out: Vec<u8>,
    /// The fields that are being read, with the index in each that is a list.
    path: Vec<(&'static str, Option<usize>)>,
    numbers: Numbers,
    checkpoint: Checkpoint<'a>,
}

impl Writer<'_> {
    /// As in `games[2].nums[0]: `.
    fn place(&self) -> String {
        let mut place = String::new();
        for (depth, (name, index)) in (1..).zip(&self.path) {
            place += name;
            if let Some(index) = index {
                _ = write!(place, "[{index}]");
            }
            place += if depth < self.path.len() { "." } else { ": " };
        }
        place
    }

    fn delimited<E>(
        &mut self,
        field: &Field,
        write: impl FnOnce(&mut Self) -> Result<(), E>,
    ) -> Result<(), E> {
        let start = fields::begin_delimited(field.number, &mut self.out);
        write(self)?;
        fields::end_delimited(start, &mut self.out);
        Ok(())
    }
}

/// serde's own message would quote the text, which may hold a whole array. Errors are logged.
fn unexpected_string<E: de::Error>(expected: &dyn de::Expected) -> E {
    E::invalid_type(Unexpected::Other("string"), expected)
}

/// The fields of a message.
struct Object<'w, 'a>(&'static Schema, &'w mut Writer<'a>);

impl<'de> Visitor<'de> for Object<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_str<E: de::Error>(self, _: &str) -> Result<(), E> {
        Err(unexpected_string(&self))
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<(), A::Error> {
        let (Self(schema, writer), mut seen) = (self, Vec::new());
        while let Some(name) = map.next_key::<String>()? {
            let field = schema.field(&name).ok_or_else(|| {
                let name = &name[..name.floor_char_boundary(MAX_SHOWN_NAME)];
                let known = schema.names();
                de::Error::custom(format!("unknown field {name:?}; the fields are {known}"))
            })?;
            writer.path.push((&field.json_name, None));
            if seen.contains(&field.number) {
                return Err(de::Error::custom("the field is given twice"));
            }
            seen.push(field.number);
            match field.is_repeated {
                true => map.next_value_seed(List(field, writer))?,
                false => map.next_value_seed(Value(field, writer))?,
            }
            writer.path.pop();
        }
        Ok(())
    }
}

/// A repeated field.
struct List<'w, 'a>(&'static Field, &'w mut Writer<'a>);

impl<'de> DeserializeSeed<'de> for List<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<(), D::Error> {
        reader.deserialize_any(self)
    }
}

impl<'de> Visitor<'de> for List<'_, '_> {
    type Value = ();

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("a list")
    }

    fn visit_unit<E>(self) -> Result<(), E> {
        Ok(())
    }

    fn visit_str<E: de::Error>(self, _: &str) -> Result<(), E> {
        Err(unexpected_string(&self))
    }

    fn visit_seq<A: SeqAccess<'de>>(self, mut list: A) -> Result<(), A::Error> {
        let Self(field, writer) = self;
        let mut elements = |writer: &mut Writer| {
            let depth = writer.path.len() - 1;
            for index in 0.. {
                writer.path[depth].1 = Some(index);
                if index % STRIDE == 0 {
                    (writer.checkpoint)().map_err(de::Error::custom)?;
                }
                if list.next_element_seed(Value(field, writer))?.is_none() {
                    break;
                }
            }
            Ok(())
        };
        match field.kind {
            Kind::Varint(_) => writer.delimited(field, elements),
            _ => elements(writer),
        }
    }
}

/// A single field, or an element of a repeated one.
struct Value<'w, 'a>(&'static Field, &'w mut Writer<'a>);

impl<'de> DeserializeSeed<'de> for Value<'_, '_> {
    type Value = ();

    fn deserialize<D: Deserializer<'de>>(self, reader: D) -> Result<(), D::Error> {
        let Self(field, writer) = self;
        if let Kind::Message(schema) = &field.kind {
            return writer.delimited(field, |it| reader.deserialize_any(Object(schema, it)));
        }
        if let (Kind::Varint(Varint::Sint64), true, Numbers::Plain) =
            (&field.kind, field.is_repeated, writer.numbers)
        {
            let number = reader.deserialize_any(scalar::PlainInteger)?;
            fields::put_varint(None, zigzag(number), &mut writer.out);
            return Ok(());
        }
        // As text, since a number read as a float may already have been rounded.
        let text = <&RawValue as de::Deserialize>::deserialize(reader)?.get();
        let written = match &field.kind {
            _ if text == "null" && !field.is_repeated => Ok(()),
            Kind::Varint(kind) => scalar::varint(kind, text).map(|value| {
                let key = (!field.is_repeated).then_some(field.number);
                fields::put_varint(key, value, &mut writer.out);
            }),
            Kind::Bytes => writer.delimited(field, |it| scalar::bytes(text, &mut it.out)),
            _ => scalar::decimal(text).map(|text| {
                fields::put_length(field.number, text.len(), &mut writer.out);
                writer.out.extend(text.as_bytes());
            }),
        };
        written.map_err(de::Error::custom)
    }
}

#[cfg(test)]
mod tests;
