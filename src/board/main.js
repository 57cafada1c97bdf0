import { Board } from "./board.js";
import { find } from "./dom.js";
import { followAddress } from "./history.js";
import { listenForKeys } from "./keys.js";
import { chartView } from "./view-chart.js";
import { controlsView } from "./view-controls.js";
import { movesView } from "./view-moves.js";
import { problemView } from "./view-problem.js";
import { reviewView } from "./view-review.js";
import { rowView } from "./view-row.js";
import { setupView } from "./view-setup.js";
import { turnView } from "./view-turn.js";

const board = new Board(render);
// Each view wires its part of the page to the board, and returns the function that draws that part.
const views = [rowView, turnView, controlsView, reviewView, chartView, setupView, problemView, movesView].map((view) =>
  view(board),
);

function render() {
  const focused = document.activeElement;
  for (const draw of views) draw();
  // A control that has just been hidden would leave the keyboard nowhere.
  const movedOn = document.activeElement !== focused && document.activeElement !== document.body;
  if (!movedOn && !focused?.checkVisibility()) find("#board").focus({ preventScroll: true });
}

addEventListener("resize", render);
listenForKeys();
followAddress((fragment) => board.open(fragment));
