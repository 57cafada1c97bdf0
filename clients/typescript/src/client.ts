import type { Transport } from "@connectrpc/connect";

import { dialer } from "#connection";

import { checkDecimalGame, checkGame, checkOptions, type Decimals, type Game, int32, type Integer, type Integers, seed } from "./arguments.js";
import { type Dialer, hasTlsOptions, parseAddresses, TLS_OPTIONS, type TlsOptions } from "./connection/endpoint.js";
import { Replicas } from "./connection/replicas.js";
import { type GameAnalyzerError, malformed } from "./error.js";
import type * as v1 from "./generated/gameanalyzer/v1/game_analyzer_pb.js";
import { type Asked, checkCredentials, type HeaderValues } from "./headers.js";
import { batchPredict, Export } from "./many-games.js";
import { DecimalTrace, Review, Trace, VariantTrace } from "./replay.js";
import { Attempts, type CallOptions, type Policy, type Retry } from "./retry.js";
import { type Numbers, solve } from "./solve.js";
import type { Solved } from "./solved.js";

export interface ClientOptions extends TlsOptions {
  /** A bearer token. Beyond this machine it needs TLS, or an address that says http://. */
  token?: Asked<string>;
  /** More headers for every call. */
  headers?: Asked<HeaderValues>;
  /** How long a call is retried without progress: 60,000 by default, and 0 for no retry. */
  retryForMs?: number;
  /** Is called before a call is tried again. If it throws, so does the call. */
  onRetry?: (retry: Retry) => void;
}

interface GameOptions extends CallOptions {
  /** The moves made so far, in order. */
  played?: Iterable<v1.Side>;
}

interface StreamOptions extends CallOptions {
  /** Skips the moves up to and including this ply. */
  resumeAfterPly?: number;
}

/** Calls a server, or its replicas in turn. It resumes broken streams, waits out restarts, and splits what is too large for one call. */
export class Client {
  readonly #policy: Policy;

  /**
   * Takes HOST:PORT, http://…, https://… or unix:PATH; or several replicas, as an array or with commas between them;
   * or a transport, which `close` leaves open.
   */
  constructor(target: string | readonly string[] | Transport, options: ClientOptions = {}) {
    checkOptions(options, [...TLS_OPTIONS, "token", "headers", "retryForMs", "onRetry"]);
    const { token, headers, retryForMs = 60_000, onRetry } = options;
    if (typeof retryForMs !== "number" || !(retryForMs >= 0)) throw new RangeError("retryForMs must be a number from 0 up");
    const endpoints = isTransport(target) ? [] : parseAddresses(target, options);
    const credentials = { token, headers, allowsToken: endpoints.every((it) => it.allowsToken) };
    checkCredentials(credentials);
    const replicas = new Replicas(isTransport(target) ? [given(target, options)] : endpoints.map((it) => dialer(it, options)));
    this.#policy = { ...credentials, replicas, retryForMs, onRetry, hasBeenAnswered: false, isClosed: false, active: new Set() };
  }

  /** Ends the client's calls, and closes the connections that it made. */
  close(): void {
    this.#policy.isClosed = true;
    for (const call of this.#policy.active) call.stop();
    this.#policy.replicas.close();
  }

  /** Tells who wins under optimal play, by how much, and with which move. */
  async predict(nums: Integers, options: GameOptions & { algorithm?: v1.Algorithm } = {}): Promise<v1.Prediction> {
    const request = {
      ...checkGame(nums, options.played),
      algorithm: int32("algorithm", options.algorithm, "UNKNOWN_ALGORITHM"),
    };
    const attempts = this.#attempts("Predict", options, ["played", "algorithm"]);
    const { prediction } = await attempts.unary(0, (stub, it) => stub.predict(request, it));
    if (!prediction) throw malformed("it has no prediction");
    return prediction;
  }

  /** Predicts any count of games. One that cannot be played has its error in its place. */
  async batchPredict(games: Iterable<Game>, options: CallOptions = {}): Promise<(v1.Prediction | GameAnalyzerError)[]> {
    return batchPredict(this.#attempts("BatchPredict", options), games);
  }

  /** Streams optimal play, from the position after `played` to the end. `evaluate` sets each move's evaluation. */
  trace(nums: Integers, options: GameOptions & StreamOptions & { evaluate?: boolean } = {}): Trace {
    const request = { ...checkGame(nums, options.played), evaluate: Boolean(options.evaluate) };
    return new Trace(this.#attempts("Trace", options, ["played", "resumeAfterPly", "evaluate"]), firstPly(options), (stub, range, it) =>
      stub.trace({ ...request, ...range }, it),
    );
  }

  /** Does so for decimals, which are strings such as "9.99", and for integers whose sum passes 64 bits. */
  traceDecimal(nums: Decimals, options: GameOptions & StreamOptions = {}): DecimalTrace {
    const request = checkDecimalGame(nums, options.played);
    return new DecimalTrace(this.#attempts("TraceDecimal", options, ["played", "resumeAfterPly"]), firstPly(options), (stub, range, it) =>
      stub.traceDecimal({ ...request, ...range }, it),
    );
  }

  /** Streams the played moves, each graded against optimal play. */
  review(nums: Integers, played: Iterable<v1.Side>, options: StreamOptions & { summaryOnly?: boolean } = {}): Review {
    const request = { ...checkGame(nums, played), summaryOnly: Boolean(options.summaryOnly) };
    return new Review(this.#attempts("Review", options, ["resumeAfterPly", "summaryOnly"]), firstPly(options), (stub, range, it) =>
      stub.review({ ...request, ...range }, it),
    );
  }

  /** Streams a game in which the numbers form a circle, or a player is greedy. */
  traceVariant(
    nums: Integers,
    options: StreamOptions & { shape?: v1.Shape; playerOne?: v1.Strategy; playerTwo?: v1.Strategy; outcomeOnly?: boolean } = {},
  ): VariantTrace {
    const request = {
      nums: checkGame(nums).nums,
      shape: int32("shape", options.shape, "UNKNOWN_VARIANT"),
      playerOne: int32("playerOne", options.playerOne, "UNKNOWN_VARIANT"),
      playerTwo: int32("playerTwo", options.playerTwo, "UNKNOWN_VARIANT"),
      outcomeOnly: Boolean(options.outcomeOnly),
    };
    const attempts = this.#attempts("TraceVariant", options, ["resumeAfterPly", "shape", "playerOne", "playerTwo", "outcomeOnly"]);
    return new VariantTrace(attempts, firstPly(options), (stub, range, it) => stub.traceVariant({ ...request, ...range }, it));
  }

  /** Tells why the line of a game of at most 500 numbers is best. */
  async explain(nums: Integers, options: CallOptions = {}): Promise<v1.ExplainResponse> {
    const request = { nums: checkGame(nums).nums };
    return this.#attempts("Explain", options).unary(0, (stub, it) => stub.explain(request, it));
  }

  /**
   * Solves a game of any length while it reads it. A broken call is repeated only for an array or a typed array.
   * If `nums` throws, the upload is cancelled and this throws the same.
   */
  async solve(nums: Numbers, options: CallOptions = {}): Promise<Solved> {
    return solve(this.#attempts("Solve", options), nums);
  }

  /** Streams the moves or the results of any count of games, as one table. A bad game fails the call. */
  export(games: Iterable<Game>, options: CallOptions & { content?: v1.Content } = {}): Export {
    const content = int32("content", options.content, "UNKNOWN_CONTENT");
    return new Export(this.#attempts("Export", options, ["content"]), games, content);
  }

  /** Makes the next move, as an opponent of this level would. One seed serves a game. */
  async chooseMove(nums: Integers, options: GameOptions & { level?: v1.Level; seed?: Integer } = {}): Promise<v1.ChooseMoveResponse> {
    const request = {
      ...checkGame(nums, options.played),
      level: int32("level", options.level, "UNKNOWN_LEVEL"),
      seed: seed(options.seed, "INVALID_NUMBER"),
    };
    return this.#attempts("ChooseMove", options, ["played", "level", "seed"]).unary(0, (stub, it) => stub.chooseMove(request, it));
  }

  /** Makes a puzzle. The same options always give the same one. */
  async deal(
    options: CallOptions & { length?: number; maxValue?: number; difficulty?: v1.Difficulty; seed?: Integer } = {},
  ): Promise<v1.DealResponse> {
    const request = {
      length: int32("length", options.length, "INVALID_DEAL"),
      maxValue: int32("maxValue", options.maxValue, "INVALID_DEAL"),
      difficulty: int32("difficulty", options.difficulty, "INVALID_DEAL"),
      seed: seed(options.seed, "INVALID_DEAL"),
    };
    return this.#attempts("Deal", options, ["length", "maxValue", "difficulty", "seed"]).unary(0, (stub, it) => stub.deal(request, it));
  }

  #attempts<T extends CallOptions>(method: string, options: T, names: (keyof T & string)[] = []): Attempts {
    checkOptions(options, [...names, "signal", "timeoutMs", "headers"]);
    return new Attempts(this.#policy, method, options);
  }
}

function isTransport(target: string | readonly string[] | Transport): target is Transport {
  if ([target].flat().every((it) => typeof it === "string")) return false;
  if (typeof (target as Transport)?.unary === "function") return true;
  throw new TypeError("the target must be an address, an array of them or a transport");
}

function given(transport: Transport, options: TlsOptions): Dialer {
  if (hasTlsOptions(options)) throw new TypeError("a transport takes no TLS options");
  return { open: () => ({ transport, isOpen: () => true, close: () => undefined }) };
}

function firstPly({ resumeAfterPly }: StreamOptions): number {
  return int32("resumeAfterPly", resumeAfterPly, "INVALID_RESUME_PLY");
}
