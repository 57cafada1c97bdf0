//! Every way a call can fail, with its code and reason.

use std::time::Duration;

use super::proto;
use crate::game;

const MAX_MESSAGE_BYTES: usize = 200;

/// Called every few thousand steps of long work; an error stops the work.
pub(crate) type Checkpoint<'a> = crate::solver::Checkpoint<'a, Error>;
/// For work that nothing stops.
#[cfg(feature = "service")]
pub(crate) const GO_ON: Checkpoint = &|| Ok(());

/// Public only through `embed`.
#[doc(hidden)]
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    #[error("{0}{advice}", advice = advice(.0))]
    Game(#[from] game::Error),
    /// The game with this number fails the whole call.
    #[error("games[{0}]: {1}")]
    InGame(usize, Box<Self>),
    #[error("played[{index}] is {value}, which is neither SIDE_LEFT (1) nor SIDE_RIGHT (2)")]
    InvalidSide { index: usize, value: i32 },
    #[error("algorithm {0} is unknown")]
    UnknownAlgorithm(i32),
    #[error("batch_size is {0}, but must not be negative")]
    InvalidBatchSize(i32),
    #[error("resume_after_ply is {ply}, but must be from 0 to {bound}")]
    InvalidResumePly { ply: i32, bound: usize },
    #[error("last-event-id is {ply}, but the stream ends at ply {bound}")]
    InvalidEventId { ply: usize, bound: usize },
    #[error("{0}")]
    InvalidNumber(String),
    #[error("content {0} is unknown")]
    UnknownContent(i32),
    #[error("skip_rows is {skip_rows}, but must be from 0 to {rows}")]
    InvalidSkipRows { skip_rows: i64, rows: usize },
    #[error("first_game is {first_game}, but must be from 0 to {bound}")]
    InvalidFirstGame { first_game: i32, bound: i32 },
    #[error("level {0} is unknown")]
    UnknownLevel(i32),
    #[error("the game is over: no number is left to take")]
    GameOver,
    #[error("difficulty {0} is unknown")]
    UnknownDifficulty(i32),
    #[error("{0} is {1}, which is unknown")]
    UnknownVariant(&'static str, i32),
    #[error("the request is malformed: {0}")]
    Malformed(String),
    #[error("the request's JSON is not valid: {0}")]
    InvalidJson(String),
    #[error("{0}")]
    InvalidHeader(&'static str),
    #[error("the URL's query is not valid: {0}")]
    InvalidQuery(String),
    #[error("{0}")]
    UnsupportedProtocol(String),
    #[error("the encoding {0:?} is not supported; use gzip, zstd or identity")]
    UnsupportedEncoding(String),
    #[error("the request takes {size} {unit}, but the limit is {limit}")]
    TooLarge {
        size: usize,
        unit: &'static str,
        limit: usize,
    },
    #[error("the request inflates to more than the limit of {0} bytes")]
    InflatesTooFar(usize),
    #[error("this process has too little memory left for the work")]
    OutOfMemory,
    #[error("the server is overloaded: no {0} is free; retry shortly")]
    Overloaded(&'static str),
    #[error("the server is shutting down, and waits no longer for this call")]
    ShuttingDown,
    #[error("the caller made no progress for {0:?}")]
    Stalled(Duration),
    #[error("the caller sent or read too slowly, while another call waited for its memory")]
    Evicted,
    #[error("the caller's deadline of {0:?} passed")]
    DeadlineExceeded(Duration),
    #[error("the bearer token is {0}")]
    InvalidToken(&'static str),
    #[error("the call comes from another site's page, which --cors-origin does not allow")]
    OtherSite,
    #[error("the caller went away")]
    Cancelled,
    #[error("the server failed: {0}")]
    Internal(String),
}

/// The gRPC status codes that errors have.
enum Code {
    Cancelled = 1,
    InvalidArgument = 3,
    DeadlineExceeded = 4,
    PermissionDenied = 7,
    ResourceExhausted = 8,
    OutOfRange = 11,
    Unimplemented = 12,
    Internal = 13,
    Unavailable = 14,
    Unauthenticated = 16,
}

fn advice(error: &game::Error) -> &'static str {
    match error {
        game::Error::ScoreOverflow => "; TraceDecimal and Solve take larger numbers",
        _ => "",
    }
}

impl Error {
    pub(crate) fn malformed(cause: impl ToString) -> Self {
        Self::Malformed(cause.to_string())
    }

    pub(crate) fn internal(cause: impl ToString) -> Self {
        Self::Internal(cause.to_string())
    }

    /// Fails if `size` is over `limit`.
    pub(crate) fn check_size(size: usize, unit: &'static str, limit: usize) -> Result<(), Self> {
        if size > limit {
            return Err(Self::TooLarge { size, unit, limit });
        }
        Ok(())
    }

    pub fn game(&self) -> Option<usize> {
        match self {
            Self::InGame(game, _) => Some(*game),
            _ => None,
        }
    }

    fn code_and_reason(&self) -> (Code, &'static str) {
        use game::Error::{
            DecimalOverflow, InvalidDeal, InvalidDecimal, ScoreOverflow, TooLargeForAlgorithm,
            TooManyMoves,
        };
        match self {
            Self::Game(TooManyMoves { .. }) => (Code::InvalidArgument, "TOO_MANY_MOVES"),
            Self::Game(TooLargeForAlgorithm { .. }) => {
                (Code::InvalidArgument, "TOO_LARGE_FOR_ALGORITHM")
            }
            Self::Game(ScoreOverflow | DecimalOverflow) => (Code::OutOfRange, "SCORE_OVERFLOW"),
            Self::Game(InvalidDecimal { .. }) | Self::InvalidNumber(_) => {
                (Code::InvalidArgument, "INVALID_NUMBER")
            }
            Self::InGame(_, error) => error.code_and_reason(),
            Self::InvalidSide { .. } => (Code::InvalidArgument, "INVALID_SIDE"),
            Self::UnknownAlgorithm(_) => (Code::InvalidArgument, "UNKNOWN_ALGORITHM"),
            Self::InvalidBatchSize(_) => (Code::InvalidArgument, "INVALID_BATCH_SIZE"),
            Self::InvalidResumePly { .. } | Self::InvalidEventId { .. } => {
                (Code::InvalidArgument, "INVALID_RESUME_PLY")
            }
            Self::UnknownContent(_) => (Code::InvalidArgument, "UNKNOWN_CONTENT"),
            Self::InvalidSkipRows { .. } => (Code::InvalidArgument, "INVALID_SKIP_ROWS"),
            Self::InvalidFirstGame { .. } => (Code::InvalidArgument, "INVALID_FIRST_GAME"),
            Self::UnknownLevel(_) => (Code::InvalidArgument, "UNKNOWN_LEVEL"),
            Self::GameOver => (Code::InvalidArgument, "GAME_OVER"),
            Self::Game(InvalidDeal { .. }) | Self::UnknownDifficulty(_) => {
                (Code::InvalidArgument, "INVALID_DEAL")
            }
            Self::UnknownVariant(..) => (Code::InvalidArgument, "UNKNOWN_VARIANT"),
            Self::Malformed(_) => (Code::Internal, "MALFORMED_REQUEST"),
            Self::InvalidJson(_) => (Code::InvalidArgument, "INVALID_JSON"),
            Self::InvalidHeader(_) => (Code::InvalidArgument, "INVALID_HEADER"),
            Self::InvalidQuery(_) => (Code::InvalidArgument, "INVALID_QUERY"),
            Self::UnsupportedProtocol(_) => (Code::Unimplemented, "UNSUPPORTED_PROTOCOL"),
            Self::UnsupportedEncoding(_) => (Code::Unimplemented, "UNSUPPORTED_ENCODING"),
            Self::TooLarge { .. } | Self::InflatesTooFar(_) | Self::OutOfMemory => {
                (Code::ResourceExhausted, "REQUEST_TOO_LARGE")
            }
            Self::Overloaded(_) => (Code::Unavailable, "OVERLOADED"),
            Self::ShuttingDown => (Code::Unavailable, "SHUTTING_DOWN"),
            Self::Stalled(_) | Self::Evicted => (Code::Unavailable, "STALLED"),
            Self::DeadlineExceeded(_) => (Code::DeadlineExceeded, "DEADLINE_EXCEEDED"),
            Self::InvalidToken(_) => (Code::Unauthenticated, "INVALID_TOKEN"),
            Self::OtherSite => (Code::PermissionDenied, "ORIGIN_NOT_ALLOWED"),
            // Mostly for the logs and metrics, but a caller whose request broke off may still hear it.
            Self::Cancelled => (Code::Cancelled, "CANCELLED"),
            Self::Internal(_) => (Code::Internal, "SERVER_FAULT"),
        }
    }

    /// Bounded, which keeps trailers small and a batch of failures under 4 MiB.
    fn message(&self) -> String {
        let mut message = self.to_string();
        message.truncate(message.floor_char_boundary(MAX_MESSAGE_BYTES));
        message
    }
}

impl From<prost::DecodeError> for Error {
    fn from(error: prost::DecodeError) -> Self {
        Self::malformed(error)
    }
}

impl From<Error> for proto::Failure {
    fn from(error: Error) -> Self {
        let (code, reason) = error.code_and_reason();
        Self {
            code: code as i32,
            reason: reason.to_owned(),
            message: error.message(),
        }
    }
}
