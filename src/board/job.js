const SLOW_MS = 600;
export const SILENCE_MS = 30_000;

/** @typedef {{ signal: AbortSignal, onData: () => void }} Call What a task passes on to the server's functions. */

export class SilenceError extends Error {}

/** Runs one kind of call, for the newest inputs only, so that a late answer never meets another game. */
export class Job {
  /** @type {Error | null} It stands until a run succeeds, or none is wanted. */
  failure = null;
  /** Whether the server has been silent long enough for a person to wonder. */
  isSlow = false;
  /** @type {unknown[] | null} */
  #inputs = null;
  #controller = new AbortController();
  #timer = 0;
  #task;
  #onChange;

  /**
   * @param {(call: Call) => Promise<void>} task
   * @param {() => void} onChange
   */
  constructor(task, onChange) {
    this.#task = task;
    this.#onChange = onChange;
  }

  /** @param {unknown[] | null} inputs The task runs again when any of them changes. Null stops it. */
  want(inputs) {
    if (inputs?.every((input, index) => input === this.#inputs?.[index])) return;
    this.#inputs = inputs;
    this.#controller.abort();
    if (inputs) return void this.#run();
    this.#rest();
    this.failure = null;
  }

  async #run() {
    const { signal } = (this.#controller = new AbortController());
    const silence = new AbortController();
    // Only silence ends a call, however long its answer takes to arrive.
    const listen = () => {
      clearTimeout(this.#timer);
      this.#timer = setTimeout(() => {
        this.#timer = setTimeout(() => silence.abort(new SilenceError()), SILENCE_MS - SLOW_MS);
        this.isSlow = true;
        this.#onChange();
      }, SLOW_MS);
    };
    listen();
    const call = { signal: AbortSignal.any([signal, silence.signal]), onData: () => signal.aborted || listen() };
    const failure = await this.#task(call).then(
      () => null,
      (error) => silence.signal.reason ?? error,
    );
    if (signal.aborted) return;
    this.#rest();
    this.failure = failure;
    this.#onChange();
  }

  #rest() {
    clearTimeout(this.#timer);
    this.isSlow = false;
  }
}
