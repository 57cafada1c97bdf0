//! Walks the fields of an encoded message, and writes them.
//!
//! prost calls its `encoding` module internal, and no other file uses it.

use prost::encoding::{self, DecodeContext, WireType};
use prost::{DecodeError, Message};

use crate::api::{Checkpoint, Error};

/// The fewest bytes between two checkpoints. They are not spaced by fields,
/// since each number of an unpacked array is one.
pub(super) const STRIDE: usize = 1 << 10;

/// A field whose key has been read. Each way to take its value advances the walk.
pub(super) struct Field<'walk, 'bytes> {
    pub(super) number: u32,
    wire_type: WireType,
    rest: &'walk mut &'bytes [u8],
}

impl<'bytes> Field<'_, 'bytes> {
    /// Whether this is one varint, or may be packed ones.
    pub(super) fn has_varints(&self) -> bool {
        matches!(self.wire_type, WireType::Varint | WireType::LengthDelimited)
    }

    pub(super) fn is_delimited(&self) -> bool {
        self.wire_type == WireType::LengthDelimited
    }

    pub(super) fn varints(mut self) -> Result<&'bytes [u8], Error> {
        if self.wire_type != WireType::Varint {
            return self.delimited();
        }
        let start = *self.rest;
        varint(self.rest)?;
        Ok(&start[..start.len() - self.rest.len()])
    }

    /// Visits the bytes of this embedded message, and of some short ones of the same field that follow it.
    #[inline(always)]
    pub(super) fn messages(
        mut self,
        mut visit: impl FnMut(&'bytes [u8]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        // Skimming it as an empty message applies prost's limit on nesting.
        let context = DecodeContext::default();
        encoding::message::merge(self.wire_type, &mut (), &mut &**self.rest, context)?;
        visit(self.delimited()?)?;
        let stop = self.rest.len().saturating_sub(16 * STRIDE);
        // Nothing can nest in a message whose only field is the first, with a length.
        while let [key @ ..0x80, len @ 2..0x80, ref tail @ ..] = **self.rest
            && u32::from(key) == self.number << 3 | WireType::LengthDelimited as u32
            && let Some((message, tail)) = tail.split_at_checked(len.into())
            && message[..2] == [1 << 3 | WireType::LengthDelimited as u8, len - 2]
            && tail.len() >= stop
        {
            visit(message)?;
            *self.rest = tail;
        }
        Ok(())
    }

    pub(super) fn merge_into(self, message: &mut impl Message) -> Result<(), Error> {
        let context = DecodeContext::default();
        Ok(message.merge_field(self.number, self.wire_type, self.rest, context)?)
    }

    /// Visits this string, and some short ones of the same field that follow it. Those are checked
    /// for UTF-8 afterwards, and in one go: their keys and lengths are ASCII.
    #[inline(always)]
    pub(super) fn strings(
        mut self,
        mut visit: impl FnMut(&'bytes [u8]) -> Result<(), Error>,
    ) -> Result<(), Error> {
        let check =
            |text| str::from_utf8(text).map_err(|_| Error::malformed("a string is not UTF-8"));
        visit(check(self.delimited()?)?.as_bytes())?;
        let run = &self.rest[..self.rest.len().min(16 * STRIDE)];
        let mut rest = run;
        while let [key @ ..0x80, len @ ..0x80, tail @ ..] = rest
            && u32::from(*key) == self.number << 3 | WireType::LengthDelimited as u32
            && let Some((text, tail)) = tail.split_at_checked((*len).into())
        {
            visit(text)?;
            rest = tail;
        }
        let (visited, rest) = self.rest.split_at(run.len() - rest.len());
        *self.rest = rest;
        check(visited).map(drop)
    }

    pub(super) fn delimited(&mut self) -> Result<&'bytes [u8], Error> {
        let len = prost::decode_length_delimiter(&mut *self.rest)?;
        let overrun = || Error::malformed(format!("a field of {len} bytes overruns the message"));
        self.rest.split_off(..len).ok_or_else(overrun)
    }
}

#[inline]
pub(super) fn varint(rest: &mut &[u8]) -> Result<u64, DecodeError> {
    encoding::decode_varint(rest)
}

pub(super) fn each_field<'bytes>(
    bytes: &'bytes [u8],
    checkpoint: Checkpoint,
    mut visit: impl FnMut(Field<'_, 'bytes>) -> Result<(), Error>,
) -> Result<(), Error> {
    each_part(bytes, checkpoint, |rest| {
        let (number, wire_type) = encoding::decode_key(rest)?;
        visit(Field {
            number,
            wire_type,
            rest,
        })
    })
}

/// Lets `take` advance through `rest`, a part at a time, with checkpoints between.
pub(super) fn each_part<'a>(
    mut rest: &'a [u8],
    checkpoint: Checkpoint,
    mut take: impl FnMut(&mut &'a [u8]) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut unchecked = rest.len();
    while !rest.is_empty() {
        take(&mut rest)?;
        if unchecked - rest.len() >= STRIDE {
            checkpoint()?;
            unchecked = rest.len();
        }
    }
    Ok(())
}

/// Without a field's number, it is one of a packed run.
pub(super) fn put_varint(number: Option<u32>, value: u64, out: &mut Vec<u8>) {
    if let Some(number) = number {
        encoding::encode_key(number, WireType::Varint, out);
    }
    encoding::encode_varint(value, out);
}

/// Starts a field whose value has this length.
#[inline]
pub(super) fn put_length(number: u32, len: usize, out: &mut Vec<u8>) {
    encoding::encode_key(number, WireType::LengthDelimited, out);
    encoding::encode_varint(len as u64, out);
}

/// Starts a field whose length is not known yet, and tells where its value starts.
pub(super) fn begin_delimited(number: u32, out: &mut Vec<u8>) -> usize {
    encoding::encode_key(number, WireType::LengthDelimited, out);
    out.extend([0; 4]);
    out.len()
}

/// Fills in the length, which must be under 256 MiB, as a varint padded to four bytes.
pub(super) fn end_delimited(start: usize, out: &mut [u8]) {
    let len = out.len() - start;
    let [a, b, c, last] = [0, 7, 14, 21].map(|shift| (len >> shift) as u8);
    out[start - 4..start].copy_from_slice(&[a | 0x80, b | 0x80, c | 0x80, last]);
}
