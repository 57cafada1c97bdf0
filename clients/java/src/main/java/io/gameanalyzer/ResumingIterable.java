package io.gameanalyzer;

import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.NoSuchElementException;

/**
 * A stream that goes on wherever its call breaks. Each item is handed out once, so a second loop
 * goes on where the first was left. Nothing is sent until it is read.
 *
 * @param <T> a move, or some rows of a table
 */
public abstract sealed class ResumingIterable<T> implements Iterable<T>, AutoCloseable
    permits Replay, Export {
  /** Is held while the stream is read, so that threads may share it. */
  final Object reading = new Object();

  /** Those that have arrived, and that the caller has not been handed. */
  private Iterator<T> items = Collections.emptyIterator();

  ResumingIterable() {}

  abstract boolean isDone();

  /** The items of the next response. */
  abstract List<T> receive();

  final void refill() {
    items = receive().iterator();
  }

  /** Its methods throw {@link GameAnalyzerException} if the call fails. */
  @Override
  public final Iterator<T> iterator() {
    return new Iterator<>() {
      @Override
      public boolean hasNext() {
        synchronized (reading) {
          while (!items.hasNext() && !isDone()) {
            refill();
          }
          return items.hasNext();
        }
      }

      @Override
      public T next() {
        synchronized (reading) {
          if (!hasNext()) {
            throw new NoSuchElementException("the stream is over, or another thread took its end");
          }
          return items.next();
        }
      }
    };
  }

  /** Cancels the call, if that has not ended. Any thread may do so. */
  @Override
  public abstract void close();
}
