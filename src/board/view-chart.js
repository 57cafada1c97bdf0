// The review's chart: player one's margin, were play optimal from each move on.

import { drawEach, find, findAs, setText } from "./dom.js";
import { MARKS, bestMargin, markOf } from "./grades.js";
import { columnsOf, scaleOf } from "./plot.js";
import { signed } from "./words.js";

/** @import { Board } from "./board.js" */
/** @import { ReviewedMove } from "./server.js" */

// More would hide the line, so a long game shows its costliest.
const MAX_MARKS = 24;

/** @param {Board} board */
export function chartView(board) {
  const [chart, plot] = [find("#chart"), find("#plot")];
  /** @type {readonly ReviewedMove[]} */
  let drawn = [];

  chart.addEventListener("click", ({ clientX }) => {
    const { left, width } = plot.getBoundingClientRect();
    board.jump(Math.round(Math.max(0, Math.min((clientX - left) / width, 1)) * drawn.length));
  });

  return () => {
    const { reviewed } = board.analysis;
    if (reviewed.length === 0) return;
    if (reviewed !== drawn) draw(plot, (drawn = reviewed));
    find("#cursor").style.setProperty("--x", String(Math.min(board.shown.ply / drawn.length, 1)));
  };
}

/** @type {(plot: HTMLElement, moves: readonly ReviewedMove[]) => void} */
function draw(plot, moves) {
  const margins = [bestMargin(moves[0].evaluation, "one"), ...moves.map((move) => move.evaluation[move.side])];
  const extent = margins.reduce((most, margin) => (margin > most ? margin : -margin > most ? -margin : most), 1n);
  const scale = scaleOf([extent, -extent]);
  const columns = columnsOf(margins.map(scale));
  const line = columns
    .flatMap(({ low, high }, column) => [low, high].map((height) => `${column / (columns.length - 1)} ${1 - height}`))
    .join("L");
  findAs(SVGElement, ".line", plot).setAttribute("d", `M${line}`);
  for (const area of plot.querySelectorAll(".area")) area.setAttribute("d", `M0 .5L${line}L1 .5z`);
  setText(find("#chart-top"), signed(extent));
  setText(find("#chart-bottom"), signed(-extent));

  const marked = moves
    .filter((move) => markOf(move) !== "best")
    .sort((a, b) => Number(b.pointsLost - a.pointsLost))
    .slice(0, MAX_MARKS)
    .reverse();
  drawEach(find("#chart-marks"), "#chart-mark", marked, (mark, move) => {
    mark.dataset.mark = markOf(move);
    mark.style.setProperty("--x", String(move.ply / moves.length));
    mark.style.setProperty("--y", String(scale(margins[move.ply])));
    setText(mark, MARKS[markOf(move)].sign);
  });
}
