package io.gameanalyzer;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.IntConsumer;

/**
 * Finds the column "game" in an Arrow IPC stream, so that the client needs no Arrow library.
 *
 * <p>A stream is a series of messages: a marker, a length, that much FlatBuffers metadata, and a
 * body. The column is the first and is never compressed, so its values are each record batch's
 * second buffer.
 */
final class GameColumn {
  // Places of fields in Arrow's Message.fbs.
  private static final int HEADER_TYPE = 1;
  private static final int HEADER = 2;
  private static final int BODY_LENGTH = 3;
  private static final int ROW_COUNT = 0;
  private static final int BUFFERS = 2;

  /** A header's type. */
  private static final int RECORD_BATCH = 3;

  private final ByteBuffer bytes;

  GameColumn(byte[] stream) {
    bytes = ByteBuffer.wrap(stream).order(ByteOrder.LITTLE_ENDIAN);
  }

  /** Adds the offset to the column, and shows the visitor each new value. */
  void renumber(int offset, IntConsumer visitor) {
    try {
      for (int at = 0; at < bytes.limit(); ) {
        int message = follow(at + 8);
        int body = at + 8 + bytes.getInt(at + 4);
        if (bytes.get(field(message, HEADER_TYPE)) == RECORD_BATCH) {
          int batch = follow(field(message, HEADER));
          // After the count come an offset and a length for each buffer.
          int cell = body + bytes.getInt(follow(field(batch, BUFFERS)) + 4 + 16);
          for (int rows = length(batch, ROW_COUNT); rows > 0; rows--, cell += 4) {
            bytes.putInt(cell, bytes.getInt(cell) + offset);
            visitor.accept(bytes.getInt(cell));
          }
        }
        at = body + length(message, BODY_LENGTH);
      }
    } catch (IndexOutOfBoundsException damaged) {
      throw GameAnalyzerException.malformed("its Arrow stream is damaged");
    }
  }

  private int follow(int at) {
    return at + bytes.getInt(at);
  }

  /** Where a field lies, or 0 if it is left out. */
  private int field(int table, int place) {
    int vtable = table - bytes.getInt(table);
    int entry = 4 + 2 * place;
    int within = entry < bytes.getChar(vtable) ? bytes.getChar(vtable + entry) : 0;
    return within == 0 ? 0 : table + within;
  }

  /** A response is so small that four bytes hold any of its 64-bit lengths. */
  private int length(int table, int place) {
    int at = field(table, place);
    return at == 0 ? 0 : Math.max(0, bytes.getInt(at));
  }
}
