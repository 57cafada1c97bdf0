//! Sends events to the log, and spans to the exporter if there is one.

use std::io::{self, IsTerminal};

use clap::ValueEnum;
use tracing::{Level, Metadata};
use tracing_appender::non_blocking::{NonBlocking, NonBlockingBuilder, WorkerGuard};
use tracing_subscriber::{Layer, Registry, filter::filter_fn, prelude::*, registry};

use super::traces::Exporter;

#[derive(Clone, Copy, ValueEnum)]
pub(super) enum LogFormat {
    Text,
    Json,
}

/// Dropping the result flushes the spans, and then the log. Until then it needs the runtime.
pub(super) fn start(format: LogFormat, level: Level) -> (Option<Exporter>, WorkerGuard) {
    // A log that nobody reads must lose lines, not stop the server.
    let (writer, guard) = NonBlockingBuilder::default()
        .buffered_lines_limit(4096)
        .finish(io::stderr());
    // Other crates' verbose levels could show headers, and with them tokens.
    let is_logged = move |it: &Metadata| {
        it.is_event() && *it.level() <= level && (is_ours(it) || *it.level() <= Level::WARN)
    };
    let events = filter_fn(is_logged).with_max_level_hint(level);
    let log = || lines(writer.clone(), format);
    let log_alone = || registry().with(log()).with(events.clone());
    let exporter = tracing::subscriber::with_default(log_alone(), Exporter::from_variables);
    match &exporter {
        None => log_alone().init(),
        Some(exporter) => {
            let spans =
                filter_fn(|it| it.is_span() && is_ours(it)).with_max_level_hint(Level::DEBUG);
            registry()
                .with(log().with_filter(events))
                .with(exporter.layer().with_filter(spans))
                .init();
        }
    }
    (exporter, guard)
}

fn is_ours(metadata: &Metadata) -> bool {
    metadata.target().starts_with(env!("CARGO_CRATE_NAME"))
}

fn lines(writer: NonBlocking, format: LogFormat) -> Box<dyn Layer<Registry> + Send + Sync> {
    let lines = tracing_subscriber::fmt::layer()
        .with_writer(writer)
        .with_target(false)
        .log_internal_errors(false);
    match format {
        LogFormat::Text if io::stderr().is_terminal() => lines.boxed(),
        LogFormat::Text => lines.with_ansi(false).boxed(),
        LogFormat::Json => lines.json().flatten_event(true).boxed(),
    }
}
