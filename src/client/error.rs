//! The one error type.

use std::{error, fmt, iter, time::Duration};

use tonic::{Code, Status};
use tonic_types::StatusExt;
use tower::BoxError;

/// With no reason, these are how a reset shows.
const RESETS: [Code; 3] = [Code::Cancelled, Code::Internal, Code::Unknown];
/// The metadata that marks a proxy's HTTP status below 500.
pub(super) const PROXYS_REFUSAL: &str = "refused-with-http-status";

/// A call that failed, or settings that allow none.
#[derive(Clone, Debug)]
pub struct Error {
    status: Status,
    reason: Option<String>,
    game: Option<usize>,
}

impl Error {
    /// The gRPC status code.
    pub fn code(&self) -> Code {
        self.status.code()
    }

    /// A stable name for the cause, such as `SCORE_OVERFLOW`. An error of the transport or a proxy has none, but for a 413.
    pub fn reason(&self) -> Option<&str> {
        self.reason.as_deref()
    }

    /// The index of the game that failed an export.
    pub fn game(&self) -> Option<usize> {
        self.game
    }

    /// The cause, for people.
    pub fn message(&self) -> &str {
        self.status.message()
    }

    pub(super) fn with_reason(code: Code, reason: &str, message: impl Into<String>) -> Self {
        Self {
            status: Status::new(code, message),
            reason: Some(reason.to_owned()),
            game: None,
        }
    }

    pub(super) fn invalid(message: impl Into<String>) -> Self {
        Status::invalid_argument(message).into()
    }

    pub(super) fn malformed(cause: &str) -> Self {
        // No code that a reset has, since another attempt would get the same.
        Status::data_loss(format!("the response is malformed: {cause}")).into()
    }

    pub(super) fn ended_early() -> Self {
        Status::unavailable("the reply ended before its last message").into()
    }

    pub(super) fn status(&self) -> &Status {
        &self.status
    }

    /// For an error about a request that held only this game.
    pub(super) fn in_game(mut self, game: usize) -> Self {
        if self.game.replace(game).is_none() {
            self.status = Status::new(self.code(), format!("games[{game}]: {}", self.message()));
        }
        self
    }

    pub(super) fn is_transient(&self) -> bool {
        let is_refusal =
            self.reason.is_some() || self.status.metadata().contains_key(PROXYS_REFUSAL);
        self.code() == Code::Unavailable || (RESETS.contains(&self.code()) && !is_refusal)
    }

    /// How long the server asks to wait.
    pub(super) fn retry_delay(&self) -> Duration {
        let info = self.status.get_details_retry_info();
        info.and_then(|it| it.retry_delay).unwrap_or_default()
    }

    /// What the transport found, if the error is the transport's.
    #[cfg(feature = "cli")]
    pub(crate) fn root_cause(&self) -> Option<String> {
        error::Error::source(self).map(innermost)
    }
}

pub(super) fn caused(code: Code, what: &str, cause: BoxError) -> Status {
    let mut status = Status::new(code, format!("{what}: {}", innermost(&*cause)));
    status.set_source(cause.into());
    status
}

fn innermost(error: &(dyn error::Error + 'static)) -> String {
    let chain = iter::successors(Some(error), |&it| it.source());
    chain.last().unwrap_or(error).to_string()
}

impl From<Status> for Error {
    fn from(status: Status) -> Self {
        // tonic has these codes for a broken connection too, and says only "transport error".
        if RESETS.contains(&status.code()) && error::Error::source(&status).is_some() {
            return caused(Code::Unavailable, "the connection broke", status.into()).into();
        }
        let info = status.get_details_error_info();
        Self {
            status,
            game: (info.as_ref()).and_then(|it| it.metadata.get("game")?.parse().ok()),
            reason: info.map(|it| it.reason).filter(|it| !it.is_empty()),
        }
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.reason() {
            Some(reason) => write!(f, "{reason}: {}", self.message()),
            None => write!(f, "{:?}: {}", self.code(), self.message()),
        }
    }
}

impl error::Error for Error {
    fn source(&self) -> Option<&(dyn error::Error + 'static)> {
        self.status.source()
    }
}
