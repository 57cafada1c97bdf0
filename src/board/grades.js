// What a review says of moves and players. The definitions are those of the command line's `review`.

import { WATCHED } from "./authors.js";
import { playerAfter } from "./game.js";

/** @import { Player } from "./game.js" */
/** @import { Evaluation, ReviewedMove } from "./server.js" */

export const MARKS = {
  best: { sign: "", name: "Best" },
  only: { sign: "!", name: "The only winning move" },
  mistake: { sign: "?", name: "Mistake" },
  blunder: { sign: "??", name: "Blunder" },
};

/** @type {(move: ReviewedMove) => keyof typeof MARKS} */
export function markOf({ grade, stakes }) {
  if (grade === "GRADE_BLUNDER") return "blunder";
  if (grade === "GRADE_MISTAKE") return "mistake";
  return stakes === "STAKES_GAME" ? "only" : "best";
}

/** @type {(move: ReviewedMove) => boolean} */
export const isMistake = (move) => move.pointsLost > 0n;

/** @type {(move: ReviewedMove) => boolean} */
export const hadStakes = ({ stakes }) => stakes !== "STAKES_NONE";

/** @type {(evaluation: Evaluation, player: Player) => bigint} */
export const bestMargin = ({ L, R }, player) => (L > R === (player === "one") ? L : R);

/** @type {(moves: readonly ReviewedMove[], by: string, player: Player) => Record<string, string>} */
export function summarize(moves, by, player) {
  const choices = moves.filter(
    (move) => playerAfter(move.ply - 1) === player && by[move.ply - 1] !== WATCHED && hadStakes(move),
  );
  /** @param {keyof typeof MARKS} mark */
  const count = (mark) => choices.filter((move) => markOf(move) === mark).length;
  const best = count("best") + count("only");
  // Rounded down, so that only faultless play has 100%.
  const percent = Math.floor((100 * best) / choices.length);
  return {
    accuracy: choices.length ? `${percent}% (${best} of ${choices.length})` : "No choices",
    only: String(count("only")),
    mistake: String(count("mistake")),
    blunder: String(count("blunder")),
    lost: String(choices.reduce((total, move) => total + move.pointsLost, 0n)),
  };
}
