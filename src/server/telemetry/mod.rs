//! Counts, logs and traces every call.

mod labels;
mod load;
mod metrics;
mod record;
mod span;

pub(super) use self::{metrics::Metrics, record::Record};
