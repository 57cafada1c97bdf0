//! Holds the two-pass reader to prost.

use bytes::Bytes;
use prost::Message;

use super::{Part, Repeated, Scan, Scanned, fields};
use crate::api::{Error, GO_ON};

/// A type of request, as the list of RPCs holds it.
pub(crate) struct Request {
    /// Panics unless the bytes read as they do with prost.
    pub(crate) check: fn(&Bytes),
    #[cfg(test)]
    pub(crate) describe: fn() -> Description,
}

/// A type's name, and the fields that it names, each with its type in the `.proto`.
#[cfg(test)]
type Description = (&'static str, Vec<(u32, String)>);

impl Request {
    pub(crate) const fn of<M: Scan>() -> Self {
        Self {
            check: |bytes| {
                let read = Scanned::<M>::new(bytes.clone(), GO_ON).and_then(whole);
                assert_eq!(read.ok(), M::decode(&bytes[..]).ok());
            },
            #[cfg(test)]
            describe: describe::<M>,
        }
    }
}

#[cfg(test)]
fn describe<M: Scan>() -> Description {
    let kind = |repeated: &Repeated<M>| match repeated {
        Repeated::Numbers(_) => "repeated sint64",
        Repeated::Sides(_) => "repeated Side",
        Repeated::RawNumbers(_) => "bytes",
        Repeated::Decimals => "repeated string",
        Repeated::Games => "repeated Game",
    };
    let fields = (M::REPEATED.iter()).map(|(number, field)| (*number, kind(field).to_owned()));
    let path = std::any::type_name::<M>();
    (path.rsplit("::").next().unwrap_or(path), fields.collect())
}

/// The message, put together from all that the reader hands out.
fn whole<M: Scan>(scanned: Scanned<M>) -> Result<M, Error> {
    assert_eq!(
        values(&scanned, &[Part::FirstHalf, Part::SecondHalf]).ok(),
        values(&scanned, &[Part::Whole]).ok()
    );
    let (size, games) = (scanned.size, scanned.scan_games(GO_ON)?);
    let mut decimals = Vec::new();
    scanned.each_decimal(GO_ON, |text| {
        decimals.push(text.to_owned());
        Ok(())
    })?;
    let decoded = scanned.clone().decode(GO_ON);
    let expanded = scanned.expand(GO_ON);
    assert_eq!(
        decoded,
        expanded
            .clone()
            .and_then(|message| size.check_moves().map(|()| message))
    );

    let mut message = expanded?;
    for (number, field) in M::REPEATED {
        match field {
            Repeated::Numbers(array) => assert_eq!(array(&mut message).len(), size.numbers),
            Repeated::Sides(array) => assert_eq!(array(&mut message).len(), size.moves),
            Repeated::RawNumbers(raw) => assert_eq!(raw(&mut message).len() / 8, size.raw_numbers),
            Repeated::Decimals => {
                assert_eq!(decimals.len(), size.decimals);
                for text in &decimals {
                    message.merge(&delimited(*number, text)[..])?;
                }
            }
            Repeated::Games => {
                assert_eq!(games.len(), size.games);
                for game in games.iter().cloned() {
                    message.merge(&delimited(*number, &whole(game)?.encode_to_vec())[..])?;
                }
            }
        }
    }
    Ok(message)
}

fn values<M: Scan>(scanned: &Scanned<M>, parts: &[Part]) -> Result<Vec<i64>, Error> {
    let mut values = Vec::new();
    for &part in parts {
        scanned.read(part, GO_ON, |_, chunk| {
            values.extend(chunk);
            Ok(())
        })?;
    }
    Ok(values)
}

#[cfg(test)]
pub(crate) fn varint(value: u64) -> Vec<u8> {
    let mut bytes = Vec::new();
    prost::encode_length_delimiter(value as usize, &mut bytes).expect("a Vec grows as needed");
    bytes
}

pub(crate) fn delimited(field: u32, value: &[u8]) -> Vec<u8> {
    let mut head = Vec::new();
    fields::put_length(field, value.len(), &mut head);
    [&head, value].concat()
}
