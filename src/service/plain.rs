//! Streams with no envelopes, for any HTTP client: lines of JSON, server-sent events, and one Arrow table.

use bytes::Bytes;
use http::header::CACHE_CONTROL;
use http::{HeaderMap, HeaderName, HeaderValue};
use tonic::{Code, Status};

use super::{connect, ending::End};
use crate::api::Error;
use crate::rpc::{Method, Output, Plan};

static LAST_EVENT_ID: HeaderName = HeaderName::from_static("last-event-id");
/// nginx, and proxies that follow it, would otherwise collect the stream.
static BUFFERING: HeaderName = HeaderName::from_static("x-accel-buffering");

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum PlainStream {
    Lines,
    Events,
    Table,
}

impl PlainStream {
    /// Those that `method` can answer in, the default first.
    pub(crate) fn offered_by(method: &Method) -> &'static [Self] {
        match method.output {
            Output::Message => &[],
            Output::Messages => &[Self::Lines],
            Output::Moves => &[Self::Lines, Self::Events],
            Output::Rows => &[Self::Lines, Self::Table],
        }
    }

    pub(crate) fn content_type(self) -> &'static str {
        match self {
            Self::Lines => "application/x-ndjson",
            Self::Events => "text/event-stream",
            Self::Table => "application/vnd.apache.arrow.stream",
        }
    }

    /// A failure must not look like the end, so it breaks off all but events, whose readers reconnect anyway.
    pub(super) fn end(self, status: &Status) -> End {
        match self {
            _ if status.code() == Code::Ok => End::Data(Bytes::new()),
            Self::Lines => End::BreakAfter(format!("{}\n", connect::failure(status)).into()),
            Self::Events => End::Data(error_event(status)),
            Self::Table => End::Break,
        }
    }
}

pub(super) fn error_event(status: &Status) -> Bytes {
    format!("event: error\ndata: {}\n\n", connect::failure(status)).into()
}

/// No cache may keep a stream, since it may yet fail.
pub(super) fn add_headers(headers: &mut HeaderMap) {
    headers.insert(CACHE_CONTROL, HeaderValue::from_static("no-store"));
    headers.insert(&BUFFERING, HeaderValue::from_static("no"));
}

/// The ply after which a reader of events asks to go on.
pub(super) fn last_event_id(headers: &HeaderMap) -> Result<Option<usize>, Error> {
    let id = headers.get(&LAST_EVENT_ID).filter(|id| !id.is_empty());
    let ply = id.map(|id| id.to_str().ok().and_then(|id| id.parse().ok()));
    let invalid = Error::InvalidHeader("last-event-id must be a ply, as in an event's id");
    ply.map(|ply| ply.ok_or(invalid)).transpose()
}

/// Skipping moves takes time, so it is a part of the admitted work.
pub(super) fn resume(plan: Plan, after_ply: usize) -> Plan {
    Plan {
        run: Box::new(move |work| {
            let mut reply = (plan.run)(work)?;
            reply.resume_after(after_ply)?;
            Ok(reply)
        }),
        ..plan
    }
}
