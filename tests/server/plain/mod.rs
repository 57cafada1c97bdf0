//! Streams with no envelopes, and calls by GET, over both versions of HTTP.

mod answers;
mod cuts;
mod events;
mod get;

/// Fails if the stream is damaged.
fn batches(stream: &[u8]) -> Result<Vec<arrow_array::RecordBatch>, arrow_schema::ArrowError> {
    arrow_ipc::reader::StreamReader::try_new(stream, None)?.collect()
}
