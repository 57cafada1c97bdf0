// The calls that the board makes, in the board's own terms.

import * as api from "./api.js";
import { movesOnBoard } from "./game.js";
import { token } from "./token.js";

/** @import { Game, Side } from "./game.js" */

/**
 * @typedef {Record<Side, bigint>} Evaluation The final margin after each move, if play is optimal from there.
 * @typedef {{ ply: number, side: Side, evaluation: Evaluation }} Move
 * @typedef {Move & { grade: string, pointsLost: bigint }} ReviewedMove
 * @typedef {{ difficulty: string, length: number, seed: bigint }} Puzzle
 */

const BATCH_SIZE = 1000;

/** @type {(game: Game, signal: AbortSignal) => Promise<Evaluation>} */
export async function evaluate(game, signal) {
  const { prediction } = await call("Predict", onBoard(game), signal);
  return readEvaluation(prediction.evaluation);
}

/** @type {(game: Game, signal: AbortSignal) => Promise<Side>} */
export async function chooseMove(game, signal) {
  const request = { ...onBoard(game), level: `LEVEL_${game.level.toUpperCase()}`, seed: game.seed };
  const { chosenMove } = await call("ChooseMove", request, signal);
  return readMove(chosenMove).side;
}

/** @type {(puzzle: Puzzle, signal: AbortSignal) => Promise<bigint[]>} */
export async function deal(puzzle, signal) {
  const request = { ...puzzle, difficulty: `DIFFICULTY_${puzzle.difficulty.toUpperCase()}` };
  const { nums } = await call("Deal", request, signal);
  return nums.map(BigInt);
}

/** @type {(game: Game, resumeAfterPly: number, signal: AbortSignal) => AsyncGenerator<Move[]>} */
export async function* trace(game, resumeAfterPly, signal) {
  const request = { ...onBoard(game), batchSize: BATCH_SIZE, resumeAfterPly, evaluate: true };
  for await (const { moves } of stream("Trace", request, signal)) yield moves.map(readMove);
}

/** @type {(game: Game, resumeAfterPly: number, signal: AbortSignal) => AsyncGenerator<ReviewedMove[]>} */
export async function* review({ nums, played }, resumeAfterPly, signal) {
  const request = { nums, played: sides(played), batchSize: BATCH_SIZE, resumeAfterPly };
  for await (const { moves } of stream("Review", request, signal)) yield moves.map(readReviewedMove);
}

// An answer that had already arrived can outlive an abort, so both of these look at the signal again.

/** @type {(method: string, request: object, signal: AbortSignal) => Promise<any>} */
async function call(method, request, signal) {
  const response = await api.call(method, request, { token: token(), signal });
  signal.throwIfAborted();
  return response;
}

/** @type {(method: string, request: object, signal: AbortSignal) => AsyncGenerator<any>} */
async function* stream(method, request, signal) {
  for await (const response of api.stream(method, request, { token: token(), signal })) {
    signal.throwIfAborted();
    yield response;
  }
}

/** @param {string} played */
const sides = (played) => Array.from(played, (side) => (side === "L" ? "SIDE_LEFT" : "SIDE_RIGHT"));

/** @param {Game} game */
const onBoard = (game) => ({ nums: game.nums, played: sides(movesOnBoard(game)) });

/** @type {(json: any) => Evaluation} */
const readEvaluation = (json) => ({ L: BigInt(json.marginIfLeft), R: BigInt(json.marginIfRight) });

/** @type {(json: any) => Move} */
const readMove = (json) => ({
  ply: json.ply,
  side: json.side === "SIDE_LEFT" ? "L" : "R",
  evaluation: readEvaluation(json.evaluation),
});

/** @type {(json: any) => ReviewedMove} */
const readReviewedMove = (json) => ({
  ...readMove(json.playedMove),
  grade: json.grade,
  pointsLost: BigInt(json.pointsLost),
});
