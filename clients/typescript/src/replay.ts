import type { CallOptions as StubOptions } from "@connectrpc/connect";

import { malformed } from "./error.js";
import type { Move, Outcome, Prediction, ReviewedMove, ReviewSummary } from "./generated/gameanalyzer/v1/game_analyzer_pb.js";
import { Responses } from "./responses.js";
import type { Attempts } from "./retry.js";

const MOVES_IN_A_RESPONSE = 1000;

interface Batch<M> {
  moves: M[];
  remainingMoveCount: number;
}

type Start<R> = (range: { batchSize: number; resumeAfterPly: number }, options: StubOptions) => AsyncIterable<R>;

/**
 * Moves, each handed out once. Nothing is sent until the first is asked for.
 * Leaving a loop cancels the call, and another loop goes on with a new one.
 */
export abstract class Replay<K extends string, H, M extends Move | ReviewedMove> implements AsyncIterable<M> {
  readonly #responses: Responses<Batch<M> & { [key in K]?: H }>;
  #ply: number;
  #head?: H;
  /** Those that have arrived, and that the caller has not been handed, with the next one last. */
  #moves: M[] = [];
  #isDone = false;
  #refilling?: Promise<void>;

  /** @internal The field that the first response opens with. */
  protected abstract readonly headField: K;

  /** @internal */
  constructor(attempts: Attempts, ply: number, start: Start<Batch<M> & { [key in K]?: H }>) {
    this.#ply = ply;
    this.#responses = new Responses(attempts, (options) =>
      start({ batchSize: MOVES_IN_A_RESPONSE, resumeAfterPly: this.#ply }, options),
    );
  }

  // A generator would take several more promises for each move.
  [Symbol.asyncIterator](): AsyncIterator<M> {
    const next = async (): Promise<IteratorResult<M>> => {
      while (this.#moves.length === 0 && !this.#isDone) await this.#refill();
      const value = this.#moves.pop();
      return value ? { done: false, value } : { done: true, value };
    };
    const leave = (): Promise<IteratorResult<M>> => {
      this.#responses.stop();
      return Promise.resolve({ done: true, value: undefined });
    };
    return { next, return: leave };
  }

  /** Cancels the call for good. A loop that ends, or is left, needs no `close`. */
  close(): void {
    this.#responses.attempts.close();
    this.#responses.stop();
  }

  /** @internal */
  protected async head(): Promise<H> {
    while (!this.#head) await this.#refill();
    return this.#head;
  }

  #refill(): Promise<void> {
    return (this.#refilling ??= this.#receive().finally(() => (this.#refilling = undefined)));
  }

  async #receive(): Promise<void> {
    const response = await this.#responses.next(this.#ply);
    if (!(this.#head ??= response[this.headField])) {
      this.#responses.stop();
      throw malformed(`the first has no ${this.headField}`);
    }
    if (response.remainingMoveCount === 0) await this.#responses.finish();
    const last: Move | ReviewedMove | undefined = response.moves.at(-1);
    this.#ply = (last && "grade" in last ? last.playedMove : last)?.ply ?? this.#ply;
    this.#moves = response.moves.reverse();
    this.#isDone = response.remainingMoveCount === 0;
  }
}

/** Optimal play. */
export class Trace extends Replay<"prediction", Prediction, Move> {
  /** @internal */
  protected readonly headField = "prediction";

  /** For the position after the played moves. Follow it with a loop or `close`. */
  prediction(): Promise<Prediction> {
    return this.head();
  }
}

/** The graded moves of a played game. */
export class Review extends Replay<"summary", ReviewSummary, ReviewedMove> {
  /** @internal */
  protected readonly headField = "summary";

  /** Covers every played move. Follow it with a loop or `close`. */
  summary(): Promise<ReviewSummary> {
    return this.head();
  }
}

/** The play of a variant. */
export class VariantTrace extends Replay<"outcome", Outcome, Move> {
  /** @internal */
  protected readonly headField = "outcome";

  /** How the variant ends. Follow it with a loop or `close`. */
  outcome(): Promise<Outcome> {
    return this.head();
  }
}
