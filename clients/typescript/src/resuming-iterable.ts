import type { Responses } from "./responses.js";

export interface Received<T> {
  items: T[];
  isLast: boolean;
}

/**
 * Items that are each handed out once. Nothing is sent until the first is asked for.
 * Leaving a loop cancels the call, and another loop goes on with a new one.
 */
export abstract class ResumingIterable<T extends object> implements AsyncIterable<T> {
  /** Those that have arrived, and that the caller has not been handed, with the next one last. */
  #items: T[] = [];
  #isDone = false;
  #refilling?: Promise<void>;

  /** @internal */
  protected abstract readonly responses: Responses<unknown>;
  /** @internal The items of the next response. */
  protected abstract receive(): Promise<Received<T>>;

  // A generator would take several more promises for each move.
  [Symbol.asyncIterator](): AsyncIterator<T> {
    let isLeft = false;
    const wait = async (): Promise<IteratorResult<T>> => {
      try {
        while (this.#items.length === 0 && !this.#isDone && !isLeft) await this.refill();
      } catch (error) {
        if (!isLeft) throw error;
      }
      const value = isLeft ? undefined : this.#items.pop();
      return value ? { done: false, value } : { done: true, value };
    };
    const next = (): Promise<IteratorResult<T>> => {
      const value = isLeft ? undefined : this.#items.pop();
      return value ? Promise.resolve({ done: false, value }) : wait();
    };
    const leave = (): Promise<IteratorResult<T>> => {
      isLeft = true;
      // A read that is under way, as when a Readable is destroyed, would take this for a break and go on.
      if (this.#refilling) this.close();
      this.responses.stop();
      return Promise.resolve({ done: true, value: undefined });
    };
    return { next, return: leave };
  }

  /** Cancels the call for good. A loop that ends, or is left, needs no `close`. */
  close(): void {
    this.responses.attempts.close();
    this.responses.stop();
  }

  /** @internal */
  protected refill(): Promise<void> {
    return (this.#refilling ??= this.receive()
      .then(({ items, isLast }) => {
        this.#items = items.reverse();
        this.#isDone = isLast;
      })
      .finally(() => (this.#refilling = undefined)));
  }
}
