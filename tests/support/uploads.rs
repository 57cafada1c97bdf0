//! Uploads that hold memory for as long as a test needs.

use std::time::Duration;

use tokio::task::JoinSet;
use tonic::Status;

use super::raw::{self, Raw};

/// The step of an upload that ends after 15 s, and is on loan only after 9.
pub fn steady(len: usize) -> usize {
    len / 30
}

/// Dropping it cancels them.
#[derive(Default)]
pub struct Uploads(pub JoinSet<Result<usize, Status>>);

impl Uploads {
    /// Declares a Predict of `len` bytes, and sends `step` of them twice a second.
    pub async fn add(&mut self, client: &Raw, headers: &[(&str, &str)], len: usize, step: usize) {
        let (response, mut upload) = client.open(raw::PREDICT, headers).await;
        upload
            .send_data(raw::prefix(false, len).into(), false)
            .unwrap();
        self.0.spawn(async move {
            let mut reply = std::pin::pin!(raw::discard(response));
            let mut pace = tokio::time::interval(Duration::from_millis(500));
            loop {
                tokio::select! {
                    end = &mut reply => return end,
                    _ = pace.tick() => drop(upload.send_data(vec![0; step].into(), false)),
                }
            }
        });
    }

    /// One that keeps going, on a connection of its own.
    pub async fn steady(address: &str, len: usize) -> Self {
        let mut uploads = Self::default();
        uploads
            .add(&Raw::connect(address).await, &[], len, steady(len))
            .await;
        uploads
    }
}
