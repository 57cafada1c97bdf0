//! What a call asks of the ledger.

/// Names a call's account.
pub(crate) type Id = usize;

#[derive(Clone, Copy)]
pub(crate) struct Need {
    /// All that the call is to hold.
    pub(crate) total: usize,
    /// Its [forecast](super::forecasts): what it may ask for next, if anything.
    pub(crate) later: Option<usize>,
}
