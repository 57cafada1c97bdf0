//! What the server does at a signal.

use std::{io, sync::mpsc};

use anyhow::Context;
use tokio::sync::oneshot;

use crate::server::{self, Config, Secrets};

/// The first signal to stop starts the drain, and the second ends it. SIGHUP asks for a reload.
pub(super) async fn serve_until_signalled(config: Config) -> anyhow::Result<()> {
    // First, so that a signal still ends a wait for a pipe.
    let secrets = Secrets::load(&config)?;
    let (reload, reloads) = mpsc::channel();
    let mut stop = watch(reload).context("cannot watch for signals")?;
    let (drain, draining) = oneshot::channel::<()>();
    let second_signal = async {
        stop().await;
        drop(drain);
        stop().await;
        tracing::warn!("a second signal came; exiting at once");
    };
    tokio::select! {
        result = server::serve(config, secrets, reloads, async { _ = draining.await }) => result,
        () = second_signal => Ok(()),
    }
}

/// Gives a wait for the next signal to stop.
#[cfg(unix)]
fn watch(reload: mpsc::Sender<()>) -> io::Result<impl AsyncFnMut()> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    let mut hang_up = signal(SignalKind::hangup())?;
    Ok(async move || {
        loop {
            tokio::select! {
                _ = terminate.recv() => return,
                _ = interrupt.recv() => return,
                _ = hang_up.recv() => { _ = reload.send(()) }
            }
        }
    })
}

#[cfg(windows)]
fn watch(reload: mpsc::Sender<()>) -> io::Result<impl AsyncFnMut()> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move || {
        let _files_are_followed_while_it_lives = &reload;
        interrupt.recv().await;
    })
}
