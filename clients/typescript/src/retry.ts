import { Code, type CallOptions as StubOptions, ConnectError } from "@connectrpc/connect";

import { TIMEOUT_MS } from "./connection/endpoint.js";
import { type Connection, type Replica, type Replicas, silence, type Stub } from "./connection/replicas.js";
import { fromConnect, GameAnalyzerError, isTransient, unavailable } from "./error.js";
import { type Asked, CallHeaders, type Credentials, type HeaderValues } from "./headers.js";

const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 4000;
/** Between two looks at replicas that are connecting. */
const LONGEST_WAIT_MS = 50;
/** A timeout's header has at most eight digits, and a timer 31 bits. */
const MAX_TIMEOUT_MS = 99_999_999;

/** What every call takes. Each covers all its attempts, and the reading of its stream. */
export interface CallOptions {
  signal?: AbortSignal;
  timeoutMs?: number;
  /** They replace the client's of the same name. */
  headers?: Asked<HeaderValues>;
}

/** Makes one attempt. */
export type Send<T> = (stub: Stub, options: StubOptions) => T;

/** What `onRetry` hears before a call is tried again. */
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
export interface Policy extends Credentials {
  replicas: Replicas;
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
  readonly #headers: CallHeaders;
  readonly #failed = new Set<Replica>();
  #controller?: AbortController;
  /** The latest attempt's, if it had one. */
  #connection?: Connection;
  /** What the caller gets as it is, such as the failure of its own function. */
  #fatal?: unknown;
  #isClosed = false;
  /** Failures in a row, with no progress between them. */
  #outage?: { position: number; since: number; nextPauseMs: number };

  constructor(policy: Policy, method: string, { signal, timeoutMs = Infinity, headers }: CallOptions) {
    if (typeof timeoutMs !== "number" || Number.isNaN(timeoutMs)) throw new TypeError("timeoutMs is not a number");
    this.#policy = policy;
    this.#method = method;
    this.#signal = signal;
    this.#headers = new CallHeaders(policy, headers);
    this.#deadline = performance.now() + timeoutMs;
  }

  /** Starts a new attempt, on the replica whose turn it is. */
  async begin<T>(send: Send<T>): Promise<Awaited<T>> {
    const signal = this.#watch();
    this.#connection = undefined;
    const asking = this.#headers.next().catch((error: unknown) => {
      throw (this.#fatal = error);
    });
    const headers = await this.#wait(signal, Infinity, asking);
    const { stub } = (this.#connection = await this.#connect(signal));
    const left = Math.max(1, Math.ceil(this.#deadline - performance.now()));
    const timeoutMs = left <= MAX_TIMEOUT_MS ? left : undefined;
    return await send(stub, { signal, timeoutMs, headers, onHeader: () => (this.#policy.hasBeenAnswered = true) });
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
      const result = await attempt();
      this.#failed.clear();
      return result;
    } catch (cause) {
      this.stop();
      this.check();
      if (!(cause instanceof ConnectError) || cause === this.#fatal) throw cause;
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
        if (!(error instanceof GameAnalyzerError) || error === this.#fatal) throw error;
        await this.#pauseAfter(error, position);
      }
    }
  }

  unary<T>(position: number, send: Send<Promise<T>>): Promise<T> {
    return this.repeat(position, () => this.begin(send)).finally(this.stop);
  }

  /** Gives a connection, which is held until the signal is aborted. */
  async #connect(signal: AbortSignal): Promise<Connection> {
    const [began, { replicas }] = [performance.now(), this.#policy];
    // In steps, so that a busy event loop does not pass for a silent server.
    for (let waitedMs = 0, stepMs = 1; waitedMs < TIMEOUT_MS; waitedMs += stepMs, stepMs = Math.min(2 * stepMs, LONGEST_WAIT_MS)) {
      this.check();
      if (signal.aborted) throw unavailable("the attempt was stopped");
      const connection = replicas.choose(this.#failed, began);
      if (connection) {
        connection.calls++;
        signal.addEventListener("abort", () => connection.release());
        return connection;
      }
      await this.#wait(signal, stepMs);
    }
    for (const it of replicas.all) this.#failed.add(it);
    throw silence();
  }

  /** Waits for the next attempt, or throws the error if there is to be none. */
  async #pauseAfter(error: GameAnalyzerError, position: number): Promise<void> {
    const [now, { replicas, retryForMs, hasBeenAnswered }] = [performance.now(), this.#policy];
    if (this.#outage?.position !== position) {
      this.#outage = { position, since: now, nextPauseMs: FIRST_PAUSE_MS };
      this.#headers.mayRenewToken = true;
    }
    if (this.#headers.renewAfter(error)) return;
    const left = retryForMs - (now - this.#outage.since);
    const mayRetry = isTransient(error) && left > 0;
    if (mayRetry && this.#connection) {
      this.#failed.add(this.#connection.replica);
      if (!error.reason) replicas.suspect(this.#connection);
    }
    let delayMs = 0;
    if (!mayRetry || !replicas.hasAnother(this.#failed, hasBeenAnswered)) {
      this.#failed.clear();
      if (!mayRetry || !hasBeenAnswered || error.retryDelayMs >= left) {
        this.#outage = undefined;
        throw error;
      }
      const least = Math.max(this.#outage.nextPauseMs, error.retryDelayMs);
      delayMs = Math.min(least * (1 + Math.random() / 2), left, MAX_TIMEOUT_MS);
      this.#outage.nextPauseMs = Math.min(2 * this.#outage.nextPauseMs, LONGEST_PAUSE_MS);
      this.#headers.mayRenewToken = true;
    }
    if (delayMs < this.#deadline - now) {
      this.#policy.onRetry?.({ method: this.#method, error, delayMs, resumeAfter: position });
    }
    this.check();
    await this.#wait(this.#watch(), delayMs);
  }

  /** Waits so long, or until `work` is done, the deadline passes or the signal is aborted. */
  #wait<T>(signal: AbortSignal, delayMs: number, work?: Promise<T>): Promise<T | undefined> {
    let end = (): void => undefined;
    const ended = new Promise<undefined>((resolve) => (end = () => resolve(undefined)));
    // Timers round down, and no attempt should come early.
    const timer = setTimeout(end, Math.max(0, Math.min(delayMs, this.#deadline - performance.now(), MAX_TIMEOUT_MS)) + 2);
    signal.addEventListener("abort", end);
    return Promise.race([work ?? ended, ended]).finally(() => {
      clearTimeout(timer);
      signal.removeEventListener("abort", end);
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
