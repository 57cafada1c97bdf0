//! Reads the JSON text of one value. An error is the cause, and never quotes the text.

use std::{borrow::Cow, fmt};

use base64::Engine;
use base64::engine::general_purpose::{STANDARD_PAD_INDIFFERENT, URL_SAFE_PAD_INDIFFERENT};
use serde::de::{self, Visitor};

use super::schema::Varint;
use crate::game::{Decimal, Error};
use crate::wire::varint::zigzag;

/// Only the numbers of a game are `sint64`.
const TAKEN_ELSEWHERE: &str = " (TraceDecimal takes it, and Solve in decimalNums)";

pub(super) fn varint(kind: &Varint, text: &str) -> Result<u64, String> {
    let int32 = || integer(text, "32 bits", "").map(|value: i32| value.cast_unsigned().into());
    match kind {
        Varint::Bool => {
            (text.parse::<bool>().map(u64::from)).map_err(|_| "expected true or false".to_owned())
        }
        Varint::Int32 => int32(),
        Varint::Int64 => integer(text, "64 bits", "").map(i64::cast_unsigned),
        Varint::Uint64 => integer(text, "64 unsigned bits", ""),
        Varint::Sint64 => integer(text, "64 bits", TAKEN_ELSEWHERE).map(zigzag),
        Varint::Enum(_) if !text.starts_with('"') => int32(),
        Varint::Enum(values) => {
            let name = string(text)?;
            let known = values.iter().find(|(known, _)| *known == name);
            known.map(|&(_, number)| number as u64).ok_or_else(|| {
                let names = Vec::from_iter(values[1..].iter().map(|(name, _)| &**name));
                format!("expected one of {}", names.join(", "))
            })
        }
    }
}

/// Takes a sign and digits, with or without quotes.
pub(super) struct PlainInteger;

impl Visitor<'_> for PlainInteger {
    type Value = i64;

    fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("an integer")
    }

    fn visit_i64<E>(self, value: i64) -> Result<i64, E> {
        Ok(value)
    }

    fn visit_u64<E: de::Error>(self, value: u64) -> Result<i64, E> {
        value.try_into().map_err(E::custom)
    }

    fn visit_str<E: de::Error>(self, digits: &str) -> Result<i64, E> {
        digits.parse().map_err(E::custom)
    }
}

/// With or without quotes, and in any form that is exactly whole, such as `1e3`.
fn integer<T: TryFrom<i128>>(text: &str, width: &str, advice: &str) -> Result<T, String> {
    let too_wide = || format!("the number does not fit in {width}{advice}");
    let digits = string(text).unwrap_or(text.into());
    let number = (digits.parse::<i64>().map(Decimal::from)).or_else(|_| digits.parse());
    match number {
        Ok(number) if number.places() == 0 => T::try_from(number.units()).map_err(|_| too_wide()),
        Ok(_) => Err(format!("expected an integer, not a decimal{advice}")),
        Err(Error::DecimalOverflow) => Err(too_wide()),
        Err(_) => Err("expected an integer".to_owned()),
    }
}

/// Every string of a request is a decimal, which may also be written as a number.
pub(super) fn decimal(text: &str) -> Result<Cow<'_, str>, String> {
    match text.as_bytes()[0] {
        b'-' | b'0'..=b'9' => Ok(text.into()),
        b'"' => Ok(string(text)?),
        _ => Err("expected a decimal, as a string or a number".to_owned()),
    }
}

fn string(text: &str) -> Result<Cow<'_, str>, &'static str> {
    match text
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'))
    {
        None => Err("expected a string"),
        Some(plain) if !plain.contains('\\') => Ok(plain.into()),
        Some(_) => (serde_json::from_str(text).map(Cow::Owned)).or(Err("expected valid Unicode")),
    }
}

/// proto3 JSON allows both alphabets.
pub(super) fn bytes(text: &str, out: &mut Vec<u8>) -> Result<(), String> {
    let text = string(text)?;
    let engine = match text.contains(['-', '_']) {
        true => URL_SAFE_PAD_INDIFFERENT,
        false => STANDARD_PAD_INDIFFERENT,
    };
    Ok(engine.decode_vec(&*text, out).or(Err("expected base64"))?)
}
