// The calls that the board makes, in the board's own terms.

import * as api from "./api.js";
import { movesOnBoard } from "./game.js";
import { confirmToken, token } from "./token.js";

/** @import { Game, Side } from "./game.js" */
/** @import { Call } from "./job.js" */

/**
 * @typedef {Record<Side, bigint>} Evaluation The final margin after each move, if play is optimal from there.
 * @typedef {{ ply: number, side: Side, evaluation: Evaluation }} Move
 * @typedef {Move & { grade: string, stakes: string, pointsLost: bigint }} ReviewedMove
 * @typedef {{ difficulty: string, length: number, seed: bigint }} Puzzle
 * @typedef {{ left: number, right: number }} Span The indices of the ends.
 * @typedef {{ start: number, length: number, worth: bigint }} Block It starts at an index of the whole row.
 * @typedef {{ left: Block, peak: Block, right: Block }} Fusion
 *
 * @typedef {object} Explanation
 * @property {Span} span
 * @property {Block[]} blocks
 * @property {Fusion[]} fusions
 * @property {bigint} lead What the player to move gains from here.
 * @property {boolean} isEven Whether both ends give that.
 */

const BATCH_SIZE = 1000;
export const MAX_EXPLAINED = 500;

/** @type {(nums: readonly bigint[], span: Span, options: Call) => Promise<Explanation>} */
export async function explain(nums, span, options) {
  const request = { nums: nums.slice(span.left, span.right + 1) };
  const { blocks, fusions, prediction } = await call("Explain", request, options);
  /** @type {(json: any) => Block} */
  const readBlock = ({ start, length, worth }) => ({ start: span.left + start, length, worth: BigInt(worth) });
  /** @type {(json: any) => Fusion} */
  const readFusion = (json) => ({
    left: readBlock(json.left),
    peak: readBlock(json.peak),
    right: readBlock(json.right),
  });
  const { L, R } = readEvaluation(prediction.evaluation);
  const lead = BigInt(prediction.margin);
  return { span, blocks: blocks.map(readBlock), fusions: fusions.map(readFusion), lead, isEven: L === R };
}

/** @type {(game: Game, options: Call) => Promise<Evaluation>} */
export async function evaluate(game, options) {
  const { prediction } = await call("Predict", onBoard(game), options);
  return readEvaluation(prediction.evaluation);
}

/** @type {(game: Game, options: Call) => Promise<Side>} */
export async function chooseMove(game, options) {
  const request = { ...onBoard(game), level: `LEVEL_${game.level.toUpperCase()}`, seed: game.seed };
  const { chosenMove } = await call("ChooseMove", request, options);
  return readMove(chosenMove).side;
}

/** @type {(puzzle: Puzzle, options: Call) => Promise<bigint[]>} */
export async function deal(puzzle, options) {
  const request = { ...puzzle, difficulty: `DIFFICULTY_${puzzle.difficulty.toUpperCase()}` };
  const { nums } = await call("Deal", request, options);
  return nums.map(BigInt);
}

/** @type {(game: Game, resumeAfterPly: number, options: Call) => AsyncGenerator<Move[]>} */
export async function* trace(game, resumeAfterPly, options) {
  const request = { ...onBoard(game), batchSize: BATCH_SIZE, resumeAfterPly, evaluate: true };
  for await (const { moves } of stream("Trace", request, options)) yield moves.map(readMove);
}

/** @type {(game: Game, resumeAfterPly: number, options: Call) => AsyncGenerator<ReviewedMove[]>} */
export async function* review({ nums, played }, resumeAfterPly, options) {
  const request = { nums, played: sides(played), batchSize: BATCH_SIZE, resumeAfterPly };
  for await (const { moves } of stream("Review", request, options)) yield moves.map(readReviewedMove);
}

// An answer that had already arrived can outlive an abort, so both of these look at the signal again.

/** @type {(method: string, request: object, options: Call) => Promise<any>} */
async function call(method, request, options) {
  const response = await api.call(method, request, { ...options, token: token() });
  options.signal.throwIfAborted();
  confirmToken();
  return response;
}

/** @type {(method: string, request: object, options: Call) => AsyncGenerator<any>} */
async function* stream(method, request, options) {
  for await (const response of api.stream(method, request, { ...options, token: token() })) {
    options.signal.throwIfAborted();
    confirmToken();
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
  stakes: json.stakes,
  pointsLost: BigInt(json.pointsLost),
});
