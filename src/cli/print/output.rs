//! Standard output: buffered, coloured only on a terminal, and quiet when its reader leaves.

use std::fmt;
use std::io::{self, BufWriter, StdoutLock, Write};

use anstream::AutoStream;
use anyhow::{Result, anyhow};

/// The reader has what it wanted, as with `| head`. No failure.
#[derive(Debug, thiserror::Error)]
#[error("standard output was closed")]
pub(in crate::cli) struct ReaderLeft;

pub(in crate::cli) struct Output(BufWriter<AutoStream<StdoutLock<'static>>>);

impl Output {
    pub(in crate::cli) fn with(print: impl FnOnce(&mut Self) -> Result<()>) -> Result<()> {
        let stdout = AutoStream::auto(io::stdout().lock());
        let mut output = Self(BufWriter::with_capacity(64 << 10, stdout));
        print(&mut output)?;
        output.0.flush().map_err(failure)
    }

    pub(in crate::cli) fn line(&mut self, text: fmt::Arguments) -> Result<()> {
        writeln!(self.0, "{text}").map_err(failure)
    }

    pub(in crate::cli) fn json(&mut self, value: &impl serde::Serialize) -> Result<()> {
        serde_json::to_writer(&mut self.0, value).map_err(|error| failure(error.into()))?;
        self.line(format_args!(""))
    }
}

fn failure(error: io::Error) -> anyhow::Error {
    match error.kind() {
        io::ErrorKind::BrokenPipe => ReaderLeft.into(),
        _ => anyhow!("cannot write the answer: {error}"),
    }
}
