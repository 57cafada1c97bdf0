// The review's words and figures: each player's summary, and a comment on the last move.

import { button, find, setEnabled, setText } from "./dom.js";
import { PLAYERS } from "./game.js";
import { MARKS, bestMargin, hadStakes, isMistake, markOf, summarize } from "./grades.js";
import { grouped, outcome, sideName } from "./words.js";

/** @import { Board } from "./board.js" */
/** @import { ReviewedMove } from "./server.js" */

/** @param {Board} board */
export function reviewView(board) {
  const next = button("#next-mistake", () => board.nextMistake());
  const retry = button("#retry", () => board.retryMove());
  button("#see-review", () => {
    if (!board.game.review) board.toggle("review");
    find("#review").focus();
  });
  /** @type {readonly ReviewedMove[]} */
  let summarized = [];

  return () => {
    const { review, played, ply } = board.game;
    const { reviewed } = board.analysis;
    find("#review").hidden = !review;
    find("#review").setAttribute("aria-busy", String(reviewed.length < played.length));
    find("#review-body").hidden = reviewed.length === 0;
    find("#review-empty").hidden = reviewed.length > 0;
    setText(find("#review-empty"), played ? "Waiting for the server…" : "Make a move, and it is graded here.");
    if (!review || reviewed.length === 0) return;

    if (reviewed !== summarized) drawSummary((summarized = reviewed));
    /** @type {ReviewedMove | undefined} */
    const move = board.replay ? undefined : reviewed[ply - 1];
    const opening = `${outcome(bestMargin(reviewed[0].evaluation, "one"))} with best play from the start.`;
    const other = board.replay ? "The review is of your game, not of the best play above." : ply === 0 ? opening : "";
    setText(find("#comment"), move ? comment(move) : other);
    setEnabled(next, reviewed.some(isMistake));
    setEnabled(retry, move !== undefined && isMistake(move));
  };
}

/** @param {readonly ReviewedMove[]} moves */
function drawSummary(moves) {
  for (const player of PLAYERS) {
    for (const [name, text] of Object.entries(summarize(moves, player))) {
      setText(find(`#summary [data-figure=${name}] .${player}`), text);
    }
  }
}

/** @param {ReviewedMove} move */
function comment(move) {
  const { ply, side, pointsLost, evaluation } = move;
  const mark = markOf(move);
  const points = `${pointsLost} point${pointsLost === 1n ? "" : "s"}${mark === "blunder" ? " and the game" : ""}`;
  const cost = isMistake(move) ? `: it loses ${points}, and ${sideName(side === "L" ? "R" : "L")} was best` : "";
  const grade = hadStakes(move) ? MARKS[mark].name + cost : "Nothing was at stake";
  return `Move ${grouped(ply)}. ${grade}. ${outcome(evaluation[side])} with best play from here.`;
}
