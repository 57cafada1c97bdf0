// The review's chart: player one's margin, were play optimal from each move on.

import { drawEach, find, findAs, setText } from "./dom.js";
import { abs } from "./game.js";
import { MARKS, bestMargin, markOf } from "./grades.js";
import { columnsOf, scaleOf } from "./plot.js";
import { signed } from "./words.js";

/** @import { Board } from "./board.js" */
/** @import { ReviewedMove } from "./server.js" */

// More marks would hide the line, so each stretch of a longer game shows one: a blunder if it has any, and of those the costliest.
const STRETCHES = 16;

/** @param {Board} board */
export function chartView(board) {
  const [chart, plot] = [find("#chart"), find("#plot")];
  /** @type {readonly ReviewedMove[]} */
  let drawn = [];

  chart.addEventListener("click", ({ clientX, target }) => {
    const { left, width } = plot.getBoundingClientRect();
    const nearest = Math.round(Math.max(0, Math.min((clientX - left) / width, 1)) * drawn.length);
    // In a long game a mark covers many moves, and a click on it means its own.
    board.jumpInGame(Number(/** @type {HTMLElement} */ (target).dataset.ply ?? nearest));
  });

  return () => {
    const { reviewed } = board.analysis;
    if (reviewed.length === 0) return;
    if (reviewed !== drawn) draw(plot, (drawn = reviewed));
    find("#cursor").style.setProperty("--x", String(Math.min(board.game.ply / drawn.length, 1)));
  };
}

/** @type {(plot: HTMLElement, moves: readonly ReviewedMove[]) => void} */
function draw(plot, moves) {
  const margins = [bestMargin(moves[0].evaluation, "one"), ...moves.map((move) => move.evaluation[move.side])];
  const extent = margins.reduce((most, margin) => (abs(margin) > most ? abs(margin) : most), 1n);
  const scale = scaleOf([extent, -extent]);
  const columns = columnsOf(margins.map(scale));
  const line = columns
    .flatMap(({ low, high }, column) => [low, high].map((height) => `${column / (columns.length - 1)} ${1 - height}`))
    .join("L");
  findAs(SVGElement, ".line", plot).setAttribute("d", `M${line}`);
  for (const area of plot.querySelectorAll(".area")) area.setAttribute("d", `M0 .5L${line}L1 .5z`);
  setText(find("#chart-top"), signed(extent));
  setText(find("#chart-bottom"), signed(-extent));

  drawEach(find("#chart-marks"), "#chart-mark", worthMarking(moves), (mark, move) => {
    mark.dataset.mark = markOf(move);
    mark.dataset.ply = String(move.ply);
    mark.style.setProperty("--x", String(move.ply / moves.length));
    mark.style.setProperty("--y", String(scale(margins[move.ply])));
    setText(mark, MARKS[markOf(move)].sign);
  });
}

/** @param {readonly ReviewedMove[]} moves */
function worthMarking(moves) {
  /** @type {Map<number, ReviewedMove>} */
  const costliest = new Map();
  for (const move of moves.filter((move) => markOf(move) !== "best")) {
    const stretch = Math.ceil((move.ply * STRETCHES) / moves.length);
    const rival = costliest.get(stretch) ?? move;
    const rank = Number(markOf(move) === "blunder") - Number(markOf(rival) === "blunder");
    if (rank > 0 || (rank === 0 && move.pointsLost >= rival.pointsLost)) costliest.set(stretch, move);
  }
  return [...costliest.values()];
}
