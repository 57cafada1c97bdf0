//! Writes Arrow batches as IPC streams.

use arrow_array::RecordBatch;
use arrow_ipc::writer::StreamWriter;
use arrow_schema::ArrowError;

use super::Columns;

/// What each message of a stream starts with, and so does its end.
const CONTINUATION: [u8; 4] = [0xff; 4];

/// The schema, the dictionaries and the rows. The marker of the end is optional, and is left out:
/// a reader of several such streams, joined, would stop at it without an error.
pub(crate) fn complete_stream(
    batch: &RecordBatch,
    columns: Columns,
) -> Result<Vec<u8>, ArrowError> {
    let out = Vec::with_capacity(columns.max_bytes(batch.num_rows()));
    let mut writer = StreamWriter::try_new(out, batch.schema_ref())?;
    writer.write(batch)?;
    Ok(std::mem::take(writer.get_mut()))
}

/// One stream that is sent in parts.
///
/// Arrow's readers take a stream that stops between two messages for a whole one. So each part
/// but the last ends inside the next message, and a reader that gets no further part fails.
#[derive(Default)]
pub(crate) struct PartedStream(Option<StreamWriter<Vec<u8>>>);

impl PartedStream {
    pub(crate) fn write(
        &mut self,
        batch: &RecordBatch,
        out: &mut Vec<u8>,
    ) -> Result<(), ArrowError> {
        let (writer, sent) = match &mut self.0 {
            Some(writer) => (writer, CONTINUATION.len()),
            none => (
                none.insert(StreamWriter::try_new(Vec::new(), batch.schema_ref())?),
                0,
            ),
        };
        writer.write(batch)?;
        let written = std::mem::take(writer.get_mut());
        out.reserve(written.len() + 2 * CONTINUATION.len());
        out.extend(&written[sent..]);
        out.extend(CONTINUATION);
        Ok(())
    }

    /// The end is a message of no length.
    pub(crate) fn finish(out: &mut Vec<u8>) {
        out.extend(0_u32.to_le_bytes());
    }
}
