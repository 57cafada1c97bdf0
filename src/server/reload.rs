//! Settings that follow their files.
//!
//! The files are read and compared, rather than watched. That also sees a mounted secret,
//! which changes by a link that is swapped in a folder above it.

use std::sync::mpsc::{Receiver, RecvTimeoutError};
use std::{path::PathBuf, thread, time::Duration};

use anyhow::{Context, Result};
use prometheus::IntGauge;
use tokio::sync::watch;

use super::file::File;

const INTERVAL: Duration = Duration::from_millis(500);
/// A change counts once so many looks within an interval have all seen it.
const LOOKS: u32 = 20;

/// The value of a setting that is in force.
pub(super) type Current<T> = watch::Receiver<T>;

/// Puts what some files say in force.
type Apply<R> = Box<dyn Fn(&[File]) -> R + Send>;

#[derive(Default)]
pub(super) struct Reloader(Vec<Setting>);

struct Setting {
    name: &'static str,
    load: Apply<Result<()>>,
    salvage: Apply<()>,
    /// Those that are in force.
    files: Vec<File>,
    is_failing: bool,
}

impl Reloader {
    /// Calls `load` now, and again whenever one of the files has changed. Where it fails later on,
    /// `salvage` makes a value of the files and the old one. That must admit nobody whom they leave out.
    pub(super) fn follow<T: Send + Sync + 'static>(
        &mut self,
        name: &'static str,
        paths: &[PathBuf],
        load: impl Fn(&[File]) -> Result<T> + Send + 'static,
        salvage: fn(&[File], &T) -> T,
    ) -> Result<Current<T>> {
        let files = Vec::from_iter(paths.iter().map(|path| File::read(path)));
        let (latest, current) = watch::channel(load(&files)?);
        let salvaged = latest.clone();
        // A pipe can be read only once.
        if paths.iter().all(|path| path.is_file()) {
            self.0.push(Setting {
                name,
                load: Box::new(move |files| load(files).map(|value| _ = latest.send(value))),
                salvage: Box::new(move |files| salvaged.send_modify(|it| *it = salvage(files, it))),
                files,
                is_failing: false,
            });
        } else if paths.len() > 1 {
            tracing::warn!("the {name} will not be reloaded, since one of their files is a pipe");
        }
        Ok(current)
    }

    /// Each of `requests` reloads everything at once. It stops when they end.
    pub(super) fn start(mut self, requests: Receiver<()>, failing: IntGauge) -> Result<()> {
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
    /// Half a token file is a token file too, so a change has to last.
    fn look(&mut self) {
        let now = self.read();
        if now != self.files && self.lasts(&now) {
            self.conclude((self.load)(&now), now);
        }
    }

    /// A fault still has to last, since the files may be amid a swap.
    fn reload(&mut self) {
        let now = self.read();
        let loaded = (self.load)(&now);
        if loaded.is_ok() || self.lasts(&now) {
            self.conclude(loaded, now);
        }
    }

    fn conclude(&mut self, loaded: Result<()>, files: Vec<File>) {
        (self.is_failing, self.files) = (loaded.is_err(), files);
        let Err(error) = loaded else {
            return tracing::info!("reloaded the {}", self.name);
        };
        (self.salvage)(&self.files);
        let cause = format!("{error:#}");
        tracing::error!(cause, "could reload only a part of the {}", self.name);
    }

    fn lasts(&self, files: &[File]) -> bool {
        (0..LOOKS).all(|_| {
            thread::sleep(INTERVAL / LOOKS);
            self.read() == files
        })
    }

    fn read(&self) -> Vec<File> {
        self.files.iter().map(|it| File::read(&it.path)).collect()
    }
}
