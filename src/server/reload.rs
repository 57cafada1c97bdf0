//! Settings that follow their files.
//!
//! The files are read and compared, rather than watched. That also sees a mounted secret,
//! which changes by a link that is swapped in a folder above it.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::{fs, path::PathBuf, thread, time::Duration};

use anyhow::Context;
use prometheus::IntGauge;
use tokio::sync::watch;

const INTERVAL: Duration = Duration::from_millis(500);

/// The latest good value of a setting.
pub(super) type Current<T> = watch::Receiver<T>;

/// Of each file, or `None` for one that cannot be read.
type Contents = Vec<Option<Vec<u8>>>;

#[derive(Default)]
pub(super) struct Reloader(Vec<Setting>);

struct Setting {
    name: &'static str,
    files: Vec<PathBuf>,
    load: Box<dyn Fn() -> anyhow::Result<()> + Send>,
    /// At the latest look.
    seen: Contents,
    /// At the latest load.
    tried: Contents,
    is_failing: bool,
}

impl Reloader {
    /// Calls `load` now, and again whenever one of `files` has changed.
    pub(super) fn follow<T: Send + Sync + 'static>(
        &mut self,
        name: &'static str,
        files: Vec<PathBuf>,
        load: impl Fn() -> anyhow::Result<T> + Send + 'static,
    ) -> anyhow::Result<Current<T>> {
        // A pipe can be read only once.
        let seen = (files.iter().all(|file| file.is_file())).then(|| contents(&files));
        let (latest, current) = watch::channel(load()?);
        if seen.is_none() && files.len() > 1 {
            tracing::warn!("the {name} will not be reloaded, since one of their files is a pipe");
        }
        self.0.extend(seen.map(|seen| Setting {
            name,
            files,
            load: Box::new(move || load().map(|value| _ = latest.send(value))),
            tried: seen.clone(),
            seen,
            is_failing: false,
        }));
        Ok(current)
    }

    /// Each of `requests` reloads everything at once. It stops when they end.
    pub(super) fn start(mut self, requests: Receiver<()>, failing: IntGauge) -> anyhow::Result<()> {
        let run = move || {
            loop {
                match requests.recv_timeout(INTERVAL) {
                    Ok(()) if self.0.is_empty() => tracing::info!("there is no file to reload"),
                    Ok(()) => self.0.iter_mut().for_each(Setting::reload),
                    Err(RecvTimeoutError::Timeout) => self.0.iter_mut().for_each(Setting::look),
                    Err(RecvTimeoutError::Disconnected) => return,
                }
                failing.set(self.0.iter().any(|setting| setting.is_failing).into());
            }
        };
        let thread = thread::Builder::new().name("reload".into()).spawn(run);
        thread.map(drop).context("cannot watch the files")
    }
}

impl Setting {
    /// A change counts once it has been seen twice, since half a token file is a token file too.
    fn look(&mut self) {
        let now = contents(&self.files);
        if now == self.seen && now != self.tried {
            self.reload();
        }
        self.seen = now;
    }

    fn reload(&mut self) {
        self.tried = contents(&self.files);
        let (name, result) = (self.name, (self.load)());
        self.is_failing = result.is_err();
        match result {
            Ok(()) => tracing::info!("reloaded the {name}"),
            Err(error) => tracing::error!(cause = format!("{error:#}"), "keeping the old {name}"),
        }
    }
}

fn contents(files: &[PathBuf]) -> Contents {
    files.iter().map(|file| fs::read(file).ok()).collect()
}
