import type { CallOptions as StubOptions } from "@connectrpc/connect";

import type { Stub } from "./connection/replicas.js";
import { malformed } from "./error.js";
import type {
  DecimalMove,
  Move,
  Outcome,
  Prediction,
  ReviewedMove,
  ReviewSummary,
  Solution,
} from "./generated/gameanalyzer/v1/game_analyzer_pb.js";
import { Responses } from "./responses.js";
import { type Received, ResumingIterable } from "./resuming-iterable.js";
import type { Attempts } from "./retry.js";

const MOVES_IN_A_RESPONSE = 1000;

interface Batch<M> {
  moves: M[];
  remainingMoveCount: number;
}

type Start<R> = (stub: Stub, range: { batchSize: number; resumeAfterPly: number }, options: StubOptions) => AsyncIterable<R>;

/** Moves `M`, and the head `H` that their first response has in the field `K`. */
abstract class Replay<K extends string, H, M extends Move | DecimalMove | ReviewedMove> extends ResumingIterable<M> {
  #ply: number;
  #head?: H;

  /** @internal */
  protected readonly responses: Responses<Batch<M> & { [key in K]?: H }>;
  /** @internal */
  protected abstract readonly headField: K;

  /** @internal */
  constructor(attempts: Attempts, ply: number, start: Start<Batch<M> & { [key in K]?: H }>) {
    super();
    this.#ply = ply;
    this.responses = new Responses(attempts, (stub, options) =>
      start(stub, { batchSize: MOVES_IN_A_RESPONSE, resumeAfterPly: this.#ply }, options),
    );
  }

  /** @internal */
  protected async head(): Promise<H> {
    while (!this.#head) await this.refill();
    return this.#head;
  }

  /** @internal */
  protected async receive(): Promise<Received<M>> {
    const response = await this.responses.next(this.#ply);
    if (response.remainingMoveCount === 0) await this.responses.finish();
    if (!(this.#head ??= response[this.headField])) {
      this.responses.stop();
      throw malformed(`the first has no ${this.headField}`);
    }
    const last: Move | DecimalMove | ReviewedMove | undefined = response.moves.at(-1);
    this.#ply = (last && "grade" in last ? last.playedMove : last)?.ply ?? this.#ply;
    return { items: response.moves, isLast: response.remainingMoveCount === 0 };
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

/** Optimal play, with figures as strings of exact decimals. */
export class DecimalTrace extends Replay<"solution", Solution, DecimalMove> {
  /** @internal */
  protected readonly headField = "solution";

  /** How the game ends, from the position after the played moves. Follow it with a loop or `close`. */
  solution(): Promise<Solution> {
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
