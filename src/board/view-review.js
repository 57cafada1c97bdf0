// The review's words and figures: each player's summary, and a comment on the last move.

import { authorName } from "./authors.js";
import { button, find, setEnabled, setText, showBoard } from "./dom.js";
import { PLAYERS, playerAfter } from "./game.js";
import { MARKS, bestMargin, hadStakes, isMistake, markOf, summarize } from "./grades.js";
import { grouped, outcome, sideName } from "./words.js";

/** @import { Board } from "./board.js" */
/** @import { ReviewedMove } from "./server.js" */

/** @param {Board} board */
export function reviewView(board) {
  const next = button("#next-mistake", () => board.nextMistake());
  const retry = button("#retry", () => {
    board.retryMove();
    showBoard();
  });
  button("#see-review", () => {
    if (!board.game.review) board.toggle("review");
    find("#review").focus();
  });
  /** @type {{ reviewed: readonly ReviewedMove[], by: string }} */
  let summarized = { reviewed: [], by: "" };

  return () => {
    const { review, played, by, ply } = board.game;
    const { reviewed } = board.analysis;
    const hasFailed = board.jobs.hasFailed("review");
    const absence = hasFailed ? "The review has not come, as its call failed." : "Waiting for the server…";
    find("#review").hidden = !review;
    find("#review").setAttribute("aria-busy", String(!hasFailed && reviewed.length < played.length));
    find("#review-body").hidden = reviewed.length === 0;
    find("#review-empty").hidden = reviewed.length > 0;
    setText(find("#review-empty"), played ? absence : "Make a move, and it is graded here.");
    if (!review || reviewed.length === 0) return;

    if (reviewed !== summarized.reviewed || by !== summarized.by) drawSummary(reviewed, by);
    summarized = { reviewed, by };
    /** @type {ReviewedMove | undefined} */
    const move = board.replay ? undefined : reviewed[ply - 1];
    const opening = `${outcome(bestMargin(reviewed[0].evaluation, "one"))} with best play from the start.`;
    const other = board.replay ? "The review is of your game, not of the best play above." : ply ? absence : opening;
    setText(find("#comment"), move ? comment(move, by[ply - 1]) : other);
    setEnabled(next, reviewed.some(isMistake));
    setEnabled(retry, move !== undefined && isMistake(move));
  };
}

/** @type {(moves: readonly ReviewedMove[], by: string) => void} */
function drawSummary(moves, by) {
  for (const player of PLAYERS) {
    for (const [name, text] of Object.entries(summarize(moves, by, player))) {
      setText(find(`#summary [data-figure=${name}] .${player}`), text);
    }
  }
}

/** @type {(move: ReviewedMove, author: string) => string} */
function comment(move, author) {
  const { ply, side, pointsLost, evaluation } = move;
  const mark = markOf(move);
  const points = `${pointsLost} point${pointsLost === 1n ? "" : "s"}${mark === "blunder" ? " and the game" : ""}`;
  const cost = isMistake(move) ? `: it loses ${points}, and ${sideName(side === "L" ? "R" : "L")} was best` : "";
  const grade = hadStakes(move) ? MARKS[mark].name + cost : "Nothing was at stake";
  const mover = `player ${playerAfter(ply - 1)} (${authorName(author).toLowerCase()})`;
  return `Move ${grouped(ply)}, by ${mover}. ${grade}. ${outcome(evaluation[side])} with best play from here.`;
}
