//! The children of a call's span. They hold sizes, and nothing of a game.
//!
//! Each lasts until it is dropped. None is ever entered, and nor is the call's:
//! `tracing-opentelemetry` would end it at its last exit.

use tracing::{Span, debug_span, field::Empty};

pub(super) fn wait(call: &Span, resource: &'static str) -> Span {
    debug_span!(parent: call, "wait", game_analyzer.resource = resource)
}

pub(super) fn solve(call: &Span, memory: usize) -> Span {
    debug_span!(parent: call, "solve", game_analyzer.memory = attribute(memory))
}

/// A phase that counts bytes, and the numbers or moves in them.
pub(crate) struct Transfer {
    span: Span,
    bytes: usize,
    items: usize,
}

impl Transfer {
    pub(super) fn upload(call: &Span) -> Self {
        Self::new(
            debug_span!(parent: call, "upload", game_analyzer.bytes = Empty, game_analyzer.numbers = Empty),
        )
    }

    pub(crate) fn stream(call: &Span) -> Self {
        Self::new(
            debug_span!(parent: call, "stream", game_analyzer.bytes = Empty, game_analyzer.moves = Empty),
        )
    }

    pub(crate) fn add(&mut self, bytes: usize, items: usize) {
        self.bytes += bytes;
        self.items += items;
    }

    fn new(span: Span) -> Self {
        let (bytes, items) = (0, 0);
        Self { span, bytes, items }
    }
}

impl Drop for Transfer {
    fn drop(&mut self) {
        let fields = self.span.metadata().map(|it| it.fields().iter());
        for (field, count) in fields.into_iter().flatten().zip([self.bytes, self.items]) {
            self.span.record(&field, attribute(count));
        }
    }
}

/// OpenTelemetry has no unsigned integers, and would be given text.
fn attribute(size: usize) -> isize {
    size.cast_signed()
}
