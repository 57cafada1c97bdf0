import { Board } from "./board.js";
import { guardClicks, lastClicked } from "./clicks.js";
import { find } from "./dom.js";
import { followAddress } from "./history.js";
import { listenForKeys } from "./keys.js";
import { chartView } from "./view-chart.js";
import { controlsView } from "./view-controls.js";
import { movesView } from "./view-moves.js";
import { problemView } from "./view-problem.js";
import { reviewView } from "./view-review.js";
import { rowView } from "./view-row.js";
import { seatView } from "./view-seat.js";
import { setupView } from "./view-setup.js";
import { turnView } from "./view-turn.js";
import { whyView } from "./view-why.js";

const board = new Board(render);
// Each view wires its part of the page to the board, and returns the function that draws that part.
const parts = [
  rowView,
  turnView,
  whyView,
  controlsView,
  reviewView,
  chartView,
  seatView,
  setupView,
  problemView,
  movesView,
];
const views = parts.map((view) => view(board));

function render() {
  const focused = document.activeElement;
  const used = lastClicked()?.closest("#board button, #review button");
  const before = used?.getBoundingClientRect();
  for (const draw of views) draw();
  // Space is kept for what comes and goes. Where that is not enough, the button in use still stays under the pointer.
  if (before && before.bottom > 0 && before.top < innerHeight && used?.checkVisibility()) {
    scrollBy(0, used.getBoundingClientRect().top - before.top);
  }
  // A control that has just been hidden would leave the keyboard nowhere.
  const movedOn = document.activeElement !== focused && document.activeElement !== document.body;
  const isHidden = !focused?.checkVisibility({ visibilityProperty: true });
  if (!movedOn && isHidden) find("#board").focus({ preventScroll: true });
}

addEventListener("resize", render);
listenForKeys();
guardClicks();
followAddress((fragment, retry) => board.open(fragment, retry));
find("#loading").remove();
