//! The children of a call's span, beside admission's `wait`. They hold sizes, and nothing of a game.
//!
//! Each lasts until it is dropped. None is ever entered, and nor is the call's:
//! `tracing-opentelemetry` would end it at its last exit.

use tracing::{Span, debug_span, field::Empty};

pub(super) fn solve(call: &Span, memory: usize) -> Span {
    debug_span!(parent: call, "solve", game_analyzer.memory = attribute(memory))
}

/// A phase that counts bytes, and the numbers or moves in them.
pub(super) struct Transfer {
    span: Span,
    pub(super) bytes: usize,
    pub(super) items: usize,
}

impl Transfer {
    pub(super) fn upload(call: &Span) -> Self {
        Self::new(
            debug_span!(parent: call, "upload", game_analyzer.bytes = Empty, game_analyzer.numbers = Empty),
        )
    }

    pub(super) fn stream(call: &Span) -> Self {
        Self::new(
            debug_span!(parent: call, "stream", game_analyzer.bytes = Empty, game_analyzer.moves = Empty),
        )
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
