// The list of moves, a page at a time.

import { drawEach, find, range, setText } from "./dom.js";
import { MARKS, markOf } from "./grades.js";
import { position } from "./position.js";
import { figure, grouped, sideName } from "./words.js";

/** @import { Board } from "./board.js" */

// Even, so that each player keeps a column.
const PAGE = 40;

/** @param {Board} board */
export function movesView(board) {
  const list = find("#moves");
  let scrolledFor = "";

  list.addEventListener("click", ({ target }) => {
    const move = /** @type {Element} */ (target).closest("button");
    if (move) board.jump(Number(move.value));
  });

  return () => {
    const { nums, played, ply, review } = board.shown;
    const first = Math.floor(Math.max(0, ply - 1) / PAGE) * PAGE;
    const last = Math.min(first + PAGE, played.length);
    const { taken } = position(board.shown);
    const hadFocus = list.contains(document.activeElement);

    drawEach(list, "#move", range(first, last), (item, index) => {
      const move = find("button", item);
      const reviewed = review && board.analysis.reviewed[index];
      const mark = reviewed ? markOf(reviewed) : "best";
      const [number, side] = [figure(nums[taken[index]]), sideName(played[index])];
      const grade = MARKS[mark].sign && `. ${MARKS[mark].name}`;
      move.setAttribute("value", String(index + 1));
      move.setAttribute("aria-label", `Move ${index + 1}: ${number} from the ${side}${grade}`);
      move.setAttribute("aria-current", String(index + 1 === ply));
      move.tabIndex = index + 1 === Math.max(1, ply) ? 0 : -1;
      move.classList.toggle("undone", index >= ply);
      setText(find(".ply", move), String(index + 1));
      setText(find(".number", move), number);
      setText(find(".side", move), played[index]);
      setText(find(".mark", move), MARKS[mark].sign);
      find(".mark", move).dataset.mark = mark;
    });
    find("#no-moves").hidden = played.length > 0;
    const page = `${grouped(first + 1)}–${grouped(last)} of ${grouped(played.length)}`;
    setText(find("#moves-page"), played.length > PAGE ? page : "");

    const view = `${ply} of ${last}`;
    if (played && view !== scrolledFor) {
      const current = find("[tabindex='0']", list);
      // scrollIntoView would move the page too, and take the row off a phone's screen.
      list.scrollTop = current.offsetTop - (list.clientHeight - current.offsetHeight) / 2;
      if (hadFocus) current.focus({ preventScroll: true });
    }
    scrolledFor = view;
  };
}
