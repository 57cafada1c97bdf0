//! gzip and zstd, both ways.

use std::io::{self, BufRead, BufReader, Read, Write};

use bytes::Bytes;

use crate::api::{Checkpoint, Error};

/// How much is inflated between two visits to the budget.
const STEP: usize = 256 << 10;
/// A window of 8 MiB covers levels up to 19. A frame could otherwise demand 128 MiB.
const ZSTD_WINDOW_LOG: u32 = 23;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Encoding {
    Gzip,
    Zstd,
}

impl Encoding {
    pub(crate) fn name(self) -> &'static str {
        match self {
            Self::Gzip => "gzip",
            Self::Zstd => "zstd",
        }
    }

    pub(crate) fn named(name: &[u8]) -> Option<Self> {
        match &name.to_ascii_lowercase()[..] {
            b"gzip" | b"x-gzip" => Some(Self::Gzip),
            b"zstd" => Some(Self::Zstd),
            _ => None,
        }
    }

    /// Inflates step by step, and asks `reserve` for the bytes of each.
    /// `None` if it takes more than `cap` bytes.
    pub(crate) fn inflate(
        self,
        compressed: &[u8],
        cap: usize,
        mut reserve: impl FnMut(usize) -> Result<(), Error>,
        checkpoint: Checkpoint,
    ) -> Result<Option<Bytes>, Error> {
        let damaged = |error| {
            let cause = format!("it is not valid {}: {error}", self.name());
            checkpoint().err().unwrap_or(Error::Malformed(cause))
        };
        let input = BufReader::new(Interruptible(compressed, checkpoint));
        let mut decoder = self.decoder(input).map_err(damaged)?;
        let mut plain = Vec::new();
        while plain.len() <= cap {
            checkpoint()?;
            let step = STEP.min(cap + 1 - plain.len());
            reserve(step)?;
            let read = decoder.by_ref().take(step as u64).read_to_end(&mut plain);
            if read.map_err(damaged)? < step {
                return Ok(Some(plain.into()));
            }
        }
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
    pub(crate) fn compress(self, plain: &[u8]) -> io::Result<Vec<u8>> {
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
