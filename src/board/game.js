// The rules. Whatever needs a solver is asked of the server.

export const PLAYERS = /** @type {const} */ (["one", "two"]);
export const SIDES = /** @type {const} */ (["L", "R"]);
export const SEATS = /** @type {const} */ (["one", "two", "both"]);
export const PANELS = /** @type {const} */ (["hints", "why", "review"]);
export const LEVELS = /** @type {const} */ (["beginner", "easy", "medium", "hard", "perfect", "greedy"]);

/**
 * @typedef {typeof PLAYERS[number]} Player
 * @typedef {typeof SIDES[number]} Side
 *
 * @typedef {object} Game All that the address holds. It is replaced, never changed.
 * @property {readonly bigint[]} nums
 * @property {string} played A Side for each move, undone ones included.
 * @property {string} by An author for each of those moves.
 * @property {number} ply How many of those moves are on the board.
 * @property {typeof SEATS[number]} you The computer plays any other side.
 * @property {typeof LEVELS[number]} level
 * @property {bigint} seed
 * @property {boolean} hints
 * @property {boolean} why
 * @property {boolean} review
 */

/** @type {(ply: number) => Player} */
export const playerAfter = (ply) => PLAYERS[ply % 2];

/** @type {(margin: bigint) => Player} */
export const winner = (margin) => (margin >= 0n ? "one" : "two");

/** @type {(number: bigint) => bigint} */
export const abs = (number) => (number < 0n ? -number : number);

/** @type {(game: Game) => boolean} */
export const isOver = ({ nums, ply }) => ply === nums.length;

/** @type {(you: Game["you"], ply: number) => boolean} Of the move that follows so many. */
export const isYours = (you, ply) => you === "both" || you === playerAfter(ply);

/** @type {(game: Game) => boolean} */
export const isComputersTurn = (game) => !isOver(game) && !isYours(game.you, game.ply);

/** @type {(game: Game) => string} */
export const movesOnBoard = ({ played, ply }) => played.slice(0, ply);

/**
 * Makes moves after the first `start`. Those that the game already has are redone, so it keeps all that follows them.
 * @type {(game: Game, start: number, sides: string, author: string) => Game}
 */
export function afterMoves(game, start, sides, author) {
  const played = game.played.slice(0, start) + sides;
  if (game.played.startsWith(played)) return { ...game, ply: played.length };
  return { ...game, played, by: game.by.slice(0, start) + author.repeat(sides.length), ply: played.length };
}
