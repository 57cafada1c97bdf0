//! The one mapping from errors to gRPC statuses.

use std::{collections::HashMap, time::Duration};

use tonic::{Status, metadata::MetadataMap};
use tonic_types::{ErrorDetails, StatusExt};

use super::{Error, proto};

const DOMAIN: &str = "gameanalyzer";
const RETRY_DELAY_MS: u64 = 1_000;

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        let is_overloaded = matches!(error, Error::Overloaded(_));
        let game = HashMap::from_iter(error.game().map(|it| ("game".to_owned(), it.to_string())));
        let failure = proto::Failure::from(error);
        let mut details = ErrorDetails::with_error_info(failure.reason, DOMAIN, game);
        let mut metadata = MetadataMap::new();
        if is_overloaded {
            details.set_retry_info(Some(Duration::from_millis(RETRY_DELAY_MS)));
            // gRPC's built-in retries read only this.
            metadata.insert("grpc-retry-pushback-ms", RETRY_DELAY_MS.into());
        }
        let code = failure.code.into();
        Self::with_error_details_and_metadata(code, failure.message, details, metadata)
    }
}
