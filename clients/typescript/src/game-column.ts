// Finds the column `game` in an Arrow IPC stream, so that the client needs no Arrow library.
//
// A stream is a series of messages: a marker, a length, that much FlatBuffers metadata, and a body.
// The column is the first and is never compressed, so its values are each record batch's second buffer.

import { malformed } from "./error.js";

// Places of fields in Arrow's Message.fbs.
const HEADER_TYPE = 1;
const HEADER = 2;
const BODY_LENGTH = 3;
const ROW_COUNT = 0;
const BUFFERS = 2;
/** A header's type. */
const RECORD_BATCH = 3;

/** Adds `offset` to the column, and shows `visit` each new value. */
export function renumberGames(stream: Uint8Array, offset: number, visit: (game: number) => void): void {
  const view = new DataView(stream.buffer, stream.byteOffset, stream.byteLength);
  // A response is so small that four bytes hold any of its 64-bit lengths.
  const word = (at: number) => view.getUint32(at, true);
  const follow = (at: number) => at + word(at);
  /** Where a field lies, or 0 if it is left out. */
  const field = (table: number, place: number) => {
    const [vtable, entry] = [table - view.getInt32(table, true), 4 + 2 * place];
    const within = entry < view.getUint16(vtable, true) ? view.getUint16(vtable + entry, true) : 0;
    return within && table + within;
  };
  const length = (table: number, place: number) => field(table, place) && word(field(table, place));

  try {
    for (let at = 0; at < stream.length; ) {
      const [message, body] = [follow(at + 8), at + 8 + word(at + 4)];
      if (view.getUint8(field(message, HEADER_TYPE)) === RECORD_BATCH) {
        const batch = follow(field(message, HEADER));
        // After the count come an offset and a length for each buffer.
        const start = body + word(follow(field(batch, BUFFERS)) + 4 + 16);
        for (let cell = start, end = start + 4 * length(batch, ROW_COUNT); cell < end; cell += 4) {
          view.setInt32(cell, word(cell) + offset, true);
          visit(word(cell));
        }
      }
      at = body + length(message, BODY_LENGTH);
    }
  } catch (error) {
    throw error instanceof RangeError ? malformed("its Arrow stream is damaged") : error;
  }
}
