// Where a game stands. Its moves are walked once, so that a step through a long game costs little.

import { playerAfter } from "./game.js";

/** @import { Game } from "./game.js" */
/** @typedef {ReturnType<typeof position>} Position */

let walked = walk({ nums: [], played: "" });

/** @param {Game} game */
export function position(game) {
  if (game.nums !== walked.nums || game.played !== walked.played) walked = walk(game);
  const { states, taken, takenBy } = walked;
  return {
    ...states[game.ply],
    /** The index that each move took, undone ones included. */
    taken,
    /** @param {number} index */
    ownerOf: (index) => (takenBy[index] < game.ply ? playerAfter(takenBy[index]) : undefined),
  };
}

/** @param {Pick<Game, "nums" | "played">} game */
function walk({ nums, played }) {
  const states = [{ left: 0, right: nums.length - 1, scores: { one: 0n, two: 0n } }];
  const takenBy = nums.map(() => Infinity);
  const taken = Array.from(played, (side, move) => {
    const next = { ...states[move], scores: { ...states[move].scores } };
    const index = side === "L" ? next.left++ : next.right--;
    next.scores[playerAfter(move)] += nums[index];
    states.push(next);
    takenBy[index] = move;
    return index;
  });
  return { nums, played, states, taken, takenBy };
}
