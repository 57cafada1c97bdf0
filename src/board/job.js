const TIMEOUT_MS = 30_000;

/** Runs one kind of call, for the newest inputs only, so that a late answer never meets another game. */
export class Job {
  /** @type {Error | null} It stands until a run succeeds, or none is wanted. */
  failure = null;
  /** @type {unknown[] | null} */
  #inputs = null;
  #controller = new AbortController();
  #task;
  #onEnd;

  /**
   * @param {(signal: AbortSignal) => Promise<void>} task
   * @param {() => void} onEnd
   */
  constructor(task, onEnd) {
    this.#task = task;
    this.#onEnd = onEnd;
  }

  /** @param {unknown[] | null} inputs The task runs again when any of them changes. Null stops it. */
  want(inputs) {
    if (inputs?.every((input, index) => input === this.#inputs?.[index])) return;
    this.#inputs = inputs;
    this.#controller.abort();
    if (inputs) this.#run();
    else this.failure = null;
  }

  async #run() {
    const { signal } = (this.#controller = new AbortController());
    const failure = await this.#task(AbortSignal.any([signal, AbortSignal.timeout(TIMEOUT_MS)])).then(
      () => null,
      (error) => error,
    );
    if (signal.aborted) return;
    this.failure = failure;
    this.#onEnd();
  }
}
