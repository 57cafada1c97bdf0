//! Progress on standard error: only on a terminal, and only for work that lasts.

use std::io::{self, IsTerminal};
use std::{thread, time::Duration};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};

const DELAY: Duration = Duration::from_millis(300);
const TICK: Duration = Duration::from_millis(100);

/// Clears itself when dropped.
pub(super) struct Progress(ProgressBar);

impl Progress {
    pub(super) fn spinner(doing: &'static str) -> Self {
        let progress = Self::hidden("{spinner} {msg} {elapsed}");
        progress.0.set_message(doing);
        progress.show_soon();
        progress
    }

    /// Counts `len` moves as they pass, unless they scroll by on the terminal anyway.
    pub(super) fn over<T>(moves: impl Iterator<Item = T>, len: usize) -> impl Iterator<Item = T> {
        const STEP: usize = 1 << 10;
        let progress = Self::hidden("{wide_bar} {human_pos}/{human_len} moves, {eta} left");
        progress.0.set_length(len as u64);
        if !io::stdout().is_terminal() {
            progress.show_soon();
        }
        moves.enumerate().map(move |(done, step)| {
            if done % STEP == 0 {
                progress.0.set_position(done as u64);
            }
            step
        })
    }

    fn hidden(template: &str) -> Self {
        let style = ProgressStyle::with_template(template).expect("the templates are valid");
        Self(ProgressBar::hidden().with_style(style))
    }

    fn show_soon(&self) {
        if !io::stderr().is_terminal() {
            return;
        }
        let bar = self.0.clone();
        thread::spawn(move || {
            thread::sleep(DELAY);
            bar.set_draw_target(ProgressDrawTarget::stderr());
            while !bar.is_finished() {
                bar.tick();
                thread::sleep(TICK);
            }
        });
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.0.finish_and_clear();
    }
}
