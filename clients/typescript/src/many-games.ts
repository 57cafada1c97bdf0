// Calls for any count of games, which are sent in parts that fit a server's limits.

import { Code } from "@connectrpc/connect";

import { type CheckedGame, checkGame, type Game, iterable } from "./arguments.js";
import { GameAnalyzerError, malformed } from "./error.js";
import { type BatchResult, Content, type ExportResponse, type Prediction } from "./generated/gameanalyzer/v1/game_analyzer_pb.js";
import { Responses } from "./responses.js";
import { type Received, ResumingIterable } from "./resuming-iterable.js";
import type { Attempts } from "./retry.js";

const MAX_GAMES = 10_000;
/** The numbers, moves and games in a part, until a server refuses so many. */
const FIRST_MAX_SIZE = 2_000_000;

/** The next rows of an exported table. */
export interface ExportPart {
  /** An Arrow IPC stream, to be read by itself. Its column `game` counts over all games of the export. */
  arrowStream: Uint8Array;
  /** How many rows that holds. */
  rowCount: number;
}

export async function batchPredict(attempts: Attempts, games: Iterable<Game>): Promise<(Prediction | GameAnalyzerError)[]> {
  const parts = new Parts(games);
  const all: (Prediction | GameAnalyzerError)[] = [];
  while (all.length < parts.games.length) {
    const request = { games: parts.from(all.length) };
    try {
      const { results } = await attempts.unary(all.length, (stub, options) => stub.batchPredict(request, options));
      if (results.length !== request.games.length) throw malformed("it has not one result for each game");
      all.push(...results.map(result));
    } catch (error) {
      if (!isTooLarge(error)) throw error;
      if (!parts.halve()) all.push(error);
    }
  }
  return all;
}

function result({ outcome }: BatchResult): Prediction | GameAnalyzerError {
  if (outcome.case === "failure") return new GameAnalyzerError(outcome.value.code, outcome.value.reason, outcome.value.message);
  return outcome.value ?? malformed("a result is empty");
}

/** One table, in parts. */
export class Export extends ResumingIterable<ExportPart> {
  readonly #parts: Parts;
  readonly #content: Content;
  /** A new request starts at this game, and skips those of its rows that have arrived. */
  #game = 0;
  #skipRows = 0;
  #rows = 0;

  /** @internal */
  protected readonly responses: Responses<ExportResponse>;

  /** @internal */
  constructor(attempts: Attempts, games: Iterable<Game>, content: Content) {
    super();
    this.#parts = new Parts(games);
    this.#content = content;
    this.responses = new Responses(attempts, (stub, options) =>
      stub.export({ games: this.#parts.from(this.#game), content, skipRows: BigInt(this.#skipRows), firstGame: this.#game }, options),
    );
  }

  /** @internal */
  protected async receive(): Promise<Received<ExportPart>> {
    const parts = this.#parts;
    const response = await this.responses.next(this.#rows).catch((error: unknown) => {
      if (!isTooLarge(error)) throw error;
      if (!parts.halve()) throw inGame(this.#game, error);
    });
    if (!response) return { items: [], isLast: false };
    const { arrowStream, rowCount, firstGame, remainingRowCount } = response;
    this.#rows += rowCount;
    this.#skipRows += rowCount;
    while (this.#game < parts.end && this.#skipRows >= this.#rowsOf(this.#game)) this.#skipRows -= this.#rowsOf(this.#game++);
    if (firstGame !== parts.first || (rowCount === 0 && this.#game < parts.end)) {
      this.responses.stop();
      throw new GameAnalyzerError(Code.Unimplemented, "", "the server does not number and count an export's rows; upgrade the server");
    }
    const items = [{ arrowStream, rowCount }];
    if (remainingRowCount > 0n) return { items, isLast: false };
    await this.responses.finish();
    [this.#game, this.#skipRows] = [parts.end, 0];
    return { items, isLast: parts.end === parts.games.length };
  }

  #rowsOf(game: number): number {
    const { nums, played } = this.#parts.games[game];
    if (this.#content === Content.RESULT) return 1;
    return this.#content === Content.REVIEW ? played.length : nums.length - played.length;
  }
}

function isTooLarge(error: unknown): error is GameAnalyzerError {
  return error instanceof GameAnalyzerError && error.reason === "REQUEST_TOO_LARGE";
}

function inGame(game: number, error: GameAnalyzerError): GameAnalyzerError {
  return error.game === undefined ? Object.assign(error, { game, message: `games[${game}]: ${error.message}` }) : error;
}

class Parts {
  readonly games: CheckedGame[];
  /** The games of the latest request, and their size. */
  first = 0;
  end = 0;
  #size = 0;
  #maxSize = FIRST_MAX_SIZE;

  constructor(games: Iterable<Game>) {
    this.games = Array.from(iterable("games", games), (game, index) => {
      try {
        return typeof game === "object" && "nums" in game ? checkGame(game.nums, game.played) : checkGame(game);
      } catch (error) {
        throw error instanceof GameAnalyzerError ? inGame(index, error) : error;
      }
    });
  }

  /** As many games as fit a request, and the first in any case. */
  from(first: number): CheckedGame[] {
    [this.first, this.#size] = [first, 0];
    for (this.end = first; this.end < Math.min(this.games.length, first + MAX_GAMES); this.end++) {
      const { nums, played } = this.games[this.end];
      const size = this.#size + 1 + nums.length + played.length;
      if (size > this.#maxSize && this.end > first) break;
      this.#size = size;
    }
    return this.games.slice(first, this.end);
  }

  /** Makes later parts half as large as the latest, unless that was one game. */
  halve(): boolean {
    if (this.end - this.first > 1) this.#maxSize = this.#size / 2;
    return this.end - this.first > 1;
  }
}
