//! gzip and zstd, both ways.

use std::io::{self, BufRead, BufReader, Read, Write};

use bytes::Bytes;
use http::HeaderMap;

use super::budget::Reservation;
use crate::api::{Checkpoint, Error};

pub(super) const ENCODING: &str = "grpc-encoding";
pub(super) const ACCEPT_ENCODING: &str = "grpc-accept-encoding";
pub(super) const SUPPORTED: &str = "gzip,zstd,identity";

/// How much is inflated between two visits to the budget.
const STEP: usize = 256 << 10;
/// A window of 8 MiB covers levels up to 19. A frame could otherwise demand 128 MiB.
const ZSTD_WINDOW_LOG: u32 = 23;

#[derive(Clone, Copy, Debug)]
pub(super) enum Encoding {
    Gzip,
    Zstd,
}

impl Encoding {
    pub(super) fn name(self) -> &'static str {
        match self {
            Self::Gzip => "gzip",
            Self::Zstd => "zstd",
        }
    }

    fn named(name: &[u8]) -> Option<Self> {
        [Self::Gzip, Self::Zstd]
            .into_iter()
            .find(|known| known.name().as_bytes() == name)
    }

    pub(super) fn of_request(headers: &HeaderMap) -> Result<Option<Self>, Error> {
        let name = headers.get(ENCODING).map(|name| name.as_bytes());
        let unknown = |name| Error::UnsupportedEncoding(String::from_utf8_lossy(name).into_owned());
        (name.filter(|name| name != b"identity"))
            .map(|name| Self::named(name).ok_or_else(|| unknown(name)))
            .transpose()
    }

    /// How to answer a request that came in this encoding: alike if the caller
    /// accepts that, or else in another that it accepts.
    ///
    /// Plain requests get plain replies. Most clients accept gzip without being
    /// asked to, and would lose speed by it.
    pub(super) fn for_reply(self, headers: &HeaderMap) -> Option<Self> {
        let lists = headers.get_all(ACCEPT_ENCODING).iter();
        let names = lists.flat_map(|list| list.as_bytes().split(|&byte| byte == b','));
        let accepted = names.filter_map(|name| Self::named(name.trim_ascii()));
        accepted.max_by_key(|encoding| encoding.name() == self.name())
    }

    /// Inflates into memory reserved step by step. `None` if it takes more than `cap` bytes.
    pub(super) fn inflate(
        self,
        compressed: &[u8],
        cap: usize,
        memory: &mut Reservation,
        checkpoint: Checkpoint,
    ) -> Result<Option<Bytes>, Error> {
        let damaged = |error| {
            let cause = format!("it is not valid {}: {error}", self.name());
            checkpoint().err().unwrap_or(Error::Malformed(cause))
        };
        let input = BufReader::new(Interruptible(compressed, checkpoint));
        let mut decoder = self.decoder(input).map_err(damaged)?;
        let (mut plain, held) = (Vec::new(), memory.bytes());
        while plain.len() <= cap {
            checkpoint()?;
            let step = STEP.min(cap + 1 - plain.len());
            if !memory.try_grow(step)? {
                return Err(Reservation::EXHAUSTED);
            }
            let read = decoder.by_ref().take(step as u64).read_to_end(&mut plain);
            if read.map_err(damaged)? < step {
                memory.shrink_to(held + plain.len());
                return Ok(Some(plain.into()));
            }
        }
        memory.shrink_to(held);
        Ok(None)
    }

    fn decoder<'a>(self, compressed: impl BufRead + 'a) -> io::Result<Box<dyn Read + 'a>> {
        Ok(match self {
            Self::Gzip => Box::new(flate2::bufread::MultiGzDecoder::new(compressed)),
            Self::Zstd => {
                let mut decoder = zstd::Decoder::with_buffer(compressed)?;
                decoder.window_log_max(ZSTD_WINDOW_LOG)?;
                Box::new(decoder)
            }
        })
    }

    /// At the fastest level: a reply is compressed once and read once.
    pub(super) fn compress(self, plain: &[u8]) -> io::Result<Vec<u8>> {
        match self {
            Self::Gzip => {
                let mut encoder =
                    flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
                encoder.write_all(plain)?;
                encoder.finish()
            }
            Self::Zstd => zstd::bulk::compress(plain, 1),
        }
    }
}

/// Input can be made to inflate to nothing for seconds, so reading it has checkpoints too.
struct Interruptible<'a>(&'a [u8], Checkpoint<'a>);

impl Read for Interruptible<'_> {
    fn read(&mut self, buf: &mut [u8]) -> io::Result<usize> {
        self.1().map_err(io::Error::other)?;
        self.0.read(buf)
    }
}
