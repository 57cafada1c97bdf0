//! Shares work among threads that last only as long as it does, so a fork finds none.

use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::{thread, time::Duration};

use game_analyzer::embed::{Error, Stop};

const LOOK_INTERVAL: Duration = Duration::from_millis(10);

/// The results of `work` on `0..count` in order, or the first failure. Fewer threads do if the system grants no more.
pub fn map<T: Send>(
    count: usize,
    threads: usize,
    stop: Stop,
    work: impl Fn(usize, Stop) -> Result<T, Error> + Sync,
) -> Result<Vec<T>, Error> {
    let (next, is_stopped) = (AtomicUsize::new(0), AtomicBool::new(false));
    // Only the calling thread can hear of a signal.
    let look = || {
        is_stopped.fetch_or(stop(), Relaxed);
        is_stopped.load(Relaxed)
    };
    let drain = |stop: Stop, results: mpsc::Sender<_>| {
        while let index = next.fetch_add(1, Relaxed)
            && index < count
        {
            let result = if stop() {
                Err(Error::Cancelled)
            } else {
                work(index, stop)
            };
            if result.is_err() {
                next.store(count, Relaxed);
            }
            _ = results.send((index, result));
        }
    };
    let (sender, received) = mpsc::channel();
    let mut results = Vec::with_capacity(count);
    thread::scope(|scope| {
        for _ in 1..threads.min(count) {
            let sender = sender.clone();
            let help = || drain(&|| is_stopped.load(Relaxed), sender);
            _ = thread::Builder::new().spawn_scoped(scope, help);
        }
        drain(&look, sender);
        loop {
            match received.recv_timeout(LOOK_INTERVAL) {
                Ok(result) => results.push(result),
                Err(RecvTimeoutError::Timeout) => _ = look(),
                Err(RecvTimeoutError::Disconnected) => break,
            }
        }
    });
    results.sort_by_key(|it| it.0);
    results.into_iter().map(|it| it.1).collect()
}
