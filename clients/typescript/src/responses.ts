import { unavailable } from "./error.js";
import type { Attempts, Send } from "./retry.js";

/** Reads a stream, and starts a new one wherever that breaks. */
export class Responses<R> {
  #open?: AsyncIterator<R>;

  /** `start` asks for what is still missing. */
  constructor(
    readonly attempts: Attempts,
    readonly start: Send<AsyncIterable<R>>,
  ) {}

  /** `position` counts what has arrived before this response. */
  next(position: number): Promise<R> {
    return this.attempts.repeat(position, async () => {
      const stream = this.#open ?? (await this.attempts.begin(this.start))[Symbol.asyncIterator]();
      this.#open = undefined;
      const response = await receive(stream);
      this.#open = stream;
      return response;
    });
  }

  /** Follows a last response. */
  async finish(): Promise<void> {
    if (this.#open) await drain(this.#open);
    this.stop();
  }

  /** Cancels the open call. A later `next` makes a new one. */
  stop(): void {
    this.attempts.stop();
    // Connect-ES keeps a call's timer until a read has failed.
    if (this.#open) void drain(this.#open);
    this.#open = undefined;
  }
}

/** For a stream that still owes a response. */
export async function receive<R>(stream: AsyncIterator<R>): Promise<R> {
  const next = await stream.next();
  if (next.done) throw unavailable("the reply ended before its last message");
  return next.value;
}

/** Reads to the status, whatever that is. The server then does not count a whole call as cancelled. */
export async function drain(stream: AsyncIterator<unknown>): Promise<void> {
  try {
    while (!(await stream.next()).done);
  } catch {
    // The caller has all that it wanted.
  }
}
