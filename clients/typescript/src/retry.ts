import { Code, type CallOptions as StubOptions, ConnectError } from "@connectrpc/connect";

import { fromConnect, GameAnalyzerError, isTransient } from "./error.js";

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 4000;
/** A timeout's header has at most eight digits, and a timer 31 bits. */
const MAX_TIMEOUT_MS = 99_999_999;

/** What every call takes. Both cover all its attempts, and the reading of its stream. */
export interface CallOptions {
  signal?: AbortSignal;
  timeoutMs?: number;
}

/** What `onRetry` hears before each pause. */
export interface Retry {
  /** The RPC, such as "Trace". */
  method: string;
  /** Why the attempt failed. */
  error: GameAnalyzerError;
  /** The time until the next one. */
  delayMs: number;
  /** The last ply, or the count of rows or games, that has arrived. */
  resumeAfter: number;
}

/** What a client's calls share. */
export interface Policy {
  headers: Record<string, string>;
  retryForMs: number;
  onRetry?: (retry: Retry) => void;
  /** Until then, a failure more likely means a wrong address than a restart. */
  hasBeenAnswered: boolean;
  isClosed: boolean;
  /** The calls that are in an attempt or a pause. */
  active: Set<Attempts>;
}

/** The attempts at one call. */
export class Attempts {
  readonly #policy: Policy;
  readonly #method: string;
  readonly #signal?: AbortSignal;
  readonly #deadline: number;
  #controller?: AbortController;
  #isClosed = false;
  /** Failures in a row, with no progress between them. */
  #outage?: { position: number; since: number; nextPauseMs: number };

  constructor(policy: Policy, method: string, { signal, timeoutMs = Infinity }: CallOptions) {
    if (typeof timeoutMs !== "number" || Number.isNaN(timeoutMs)) throw new TypeError("timeoutMs is not a number");
    this.#policy = policy;
    this.#method = method;
    this.#signal = signal;
    this.#deadline = performance.now() + timeoutMs;
  }

  /** Gives the stub's options for a new attempt. */
  begin(): StubOptions {
    const left = Math.max(1, Math.ceil(this.#deadline - performance.now()));
    return {
      signal: this.#watch(),
      timeoutMs: left <= MAX_TIMEOUT_MS ? left : undefined,
      headers: this.#policy.headers,
      onHeader: () => (this.#policy.hasBeenAnswered = true),
    };
  }

  /** Cancels the attempt or the pause that is under way. */
  readonly stop = (): void => {
    this.#controller?.abort();
    this.#policy.active.delete(this);
    if (this.#signal) callsWith(this.#signal).delete(this);
  };

  /** Does so, and allows no more. */
  close(): void {
    this.#isClosed = true;
    this.stop();
  }

  /** Throws if the caller has ended the call. */
  check(): void {
    const cancelled = (what: string, cause?: unknown) => new GameAnalyzerError(Code.Canceled, "CANCELLED", what, { cause });
    if (this.#policy.isClosed) throw cancelled("the client is closed");
    if (this.#isClosed) throw cancelled("the stream is closed");
    if (this.#signal?.aborted) {
      const cause: unknown = this.#signal.reason;
      throw cause instanceof Error && cause.name === "TimeoutError" ? timedOut(cause) : cancelled("the call was aborted", cause);
    }
    if (this.#deadline < Infinity && performance.now() >= this.#deadline) throw timedOut();
  }

  /** Runs one attempt. */
  async once<T>(attempt: () => Promise<T>): Promise<T> {
    try {
      this.check();
      return await attempt();
    } catch (cause) {
      this.stop();
      this.check();
      if (!(cause instanceof ConnectError)) throw cause;
      if (cause.code === Code.DeadlineExceeded && this.#deadline < Infinity) throw timedOut(cause);
      const error = fromConnect(cause);
      if (error.reason) this.#policy.hasBeenAnswered = true;
      throw error;
    }
  }

  /** Runs attempts until one succeeds. `position` counts what has arrived before them. */
  async repeat<T>(position: number, attempt: () => Promise<T>): Promise<T> {
    for (;;) {
      try {
        return await this.once(attempt);
      } catch (error) {
        if (!(error instanceof GameAnalyzerError)) throw error;
        await this.#pauseAfter(error, position);
      }
    }
  }

  unary<T>(position: number, call: (options: StubOptions) => Promise<T>): Promise<T> {
    return this.repeat(position, () => call(this.begin())).finally(this.stop);
  }

  /** Waits for the next attempt, or throws the error if there is to be none. */
  async #pauseAfter(error: GameAnalyzerError, position: number): Promise<void> {
    const now = performance.now();
    if (this.#outage?.position !== position) this.#outage = { position, since: now, nextPauseMs: FIRST_PAUSE_MS };
    const left = this.#policy.retryForMs - (now - this.#outage.since);
    if (!isTransient(error) || !this.#policy.hasBeenAnswered || error.retryDelayMs >= left) {
      this.#outage = undefined;
      throw error;
    }

    const least = Math.max(this.#outage.nextPauseMs, error.retryDelayMs);
    const delayMs = Math.min(least * (1 + Math.random() / 2), left, MAX_TIMEOUT_MS);
    this.#outage.nextPauseMs = Math.min(2 * this.#outage.nextPauseMs, LONGEST_PAUSE_MS);
    if (delayMs < this.#deadline - now) {
      this.#policy.onRetry?.({ method: this.#method, error, delayMs, resumeAfter: position });
    }
    this.check();
    const signal = this.#watch();
    await new Promise((resolve) => {
      // Timers round down, and no attempt should come early.
      const timer = setTimeout(resolve, Math.min(delayMs, this.#deadline - now) + 2);
      signal.addEventListener("abort", () => resolve(clearTimeout(timer)));
    });
  }

  /** A signal that `stop` aborts, as do the caller's signal and the client's closing. */
  #watch(): AbortSignal {
    this.stop();
    this.#controller = new AbortController();
    this.#policy.active.add(this);
    if (this.#signal) callsWith(this.#signal).add(this);
    return this.#controller.signal;
  }
}

const callsBySignal = new WeakMap<AbortSignal, Set<Attempts>>();

/** The calls that a signal stops. They share one listener, since Node prints a warning about more than ten. */
function callsWith(signal: AbortSignal): Set<Attempts> {
  const calls = callsBySignal.get(signal) ?? new Set();
  if (!callsBySignal.has(signal)) {
    callsBySignal.set(signal, calls);
    signal.addEventListener("abort", () => calls.forEach((call) => call.stop()));
  }
  return calls;
}

function timedOut(cause?: unknown): GameAnalyzerError {
  return new GameAnalyzerError(Code.DeadlineExceeded, "DEADLINE_EXCEEDED", "the call's timeout passed", { cause });
}
