//! Progress on standard error: only on a terminal, and only for work that lasts.
//!
//! A file may have a million games, so work that is soon done gets neither a thread nor a bar.

use std::io::{self, IsTerminal};
use std::sync::{Arc, LazyLock, Mutex, MutexGuard, PoisonError, mpsc};
use std::thread;
use std::time::{Duration, Instant};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};

const DELAY: Duration = Duration::from_millis(300);
const TICK: Duration = Duration::from_millis(100);

/// To the thread that draws each task in turn, if there is a terminal.
static TO_DRAW: LazyLock<Option<mpsc::Sender<Shared>>> = LazyLock::new(|| {
    let (sender, tasks) = mpsc::channel::<Shared>();
    io::stderr().is_terminal().then(|| {
        thread::spawn(move || tasks.iter().for_each(|task| task.draw_until_done()));
        sender
    })
});

/// Clears itself when dropped.
pub(super) struct Progress(Shared);

/// It is empty once the task is done.
#[derive(Clone)]
struct Shared(Arc<Mutex<Option<Task>>>);

struct Task {
    start: Instant,
    template: &'static str,
    doing: &'static str,
    done: usize,
    len: usize,
    bar: Option<ProgressBar>,
}

impl Progress {
    pub(super) fn spinner(doing: &'static str) -> Self {
        Self::start("{spinner} {msg} {elapsed}", doing, 0)
    }

    /// Counts `len` moves as they pass, unless they scroll by on the terminal anyway.
    pub(super) fn over<T>(moves: impl Iterator<Item = T>, len: usize) -> impl Iterator<Item = T> {
        const STEP: usize = 1 << 10;
        let template = "{wide_bar} {human_pos}/{human_len} {msg}, {eta} left";
        let progress = (!io::stdout().is_terminal()).then(|| Self::start(template, "moves", len));
        moves.enumerate().map(move |(done, step)| {
            if done % STEP == 0
                && let Some(progress) = &progress
                && let Some(task) = &mut *progress.0.lock()
            {
                task.done = done;
            }
            step
        })
    }

    fn start(template: &'static str, doing: &'static str, len: usize) -> Self {
        let task = Shared(Arc::new(Mutex::new(Some(Task {
            start: Instant::now(),
            template,
            doing,
            done: 0,
            len,
            bar: None,
        }))));
        if let Some(sender) = &*TO_DRAW {
            _ = sender.send(task.clone());
        }
        Self(task)
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        *self.0.lock() = None;
    }
}

impl Shared {
    fn lock(&self) -> MutexGuard<'_, Option<Task>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn draw_until_done(&self) {
        while self.lock().as_mut().map(Task::draw).is_some() {
            thread::sleep(TICK);
        }
    }
}

impl Task {
    fn draw(&mut self) {
        if self.start.elapsed() < DELAY {
            return;
        }
        let bar = self.bar.get_or_insert_with(|| {
            let style = ProgressStyle::with_template(self.template).expect("they are valid");
            (ProgressBar::new(self.len as u64).with_style(style))
                .with_message(self.doing)
                .with_finish(ProgressFinish::AndClear)
        });
        bar.set_position(self.done as u64);
        bar.tick();
    }
}
