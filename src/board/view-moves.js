// The list of moves, a page at a time.

import { authorName } from "./authors.js";
import { button, drawEach, find, range, setEnabled, setText } from "./dom.js";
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
  // The list follows the board. Paging it holds until the board moves.
  let [first, followed] = [0, 0];
  const [earlier, later] = [-PAGE, PAGE].map((step) =>
    button(step < 0 ? "#earlier-moves" : "#later-moves", () => {
      first += step;
      draw();
    }),
  );

  list.addEventListener("click", ({ target }) => {
    const move = /** @type {Element} */ (target).closest("button");
    if (move) board.jump(Number(move.value));
  });

  function draw() {
    const { nums, played, by, ply, review } = board.shown;
    if (followed !== ply || first >= played.length) first = Math.floor(Math.max(0, ply - 1) / PAGE) * PAGE;
    followed = ply;
    const last = Math.min(first + PAGE, played.length);
    const { taken } = position(board.shown);
    const hadFocus = list.contains(document.activeElement);

    drawEach(list, "#move", range(first, last), (item, index) => {
      const move = find("button", item);
      const reviewed = review && index < (board.replay?.start ?? Infinity) && board.analysis.reviewed[index];
      const mark = reviewed ? markOf(reviewed) : "best";
      const [number, side] = [figure(nums[taken[index]]), sideName(played[index])];
      const grade = MARKS[mark].sign && `. ${MARKS[mark].name}`;
      move.setAttribute("value", String(index + 1));
      move.setAttribute("aria-label", `Move ${index + 1}: ${number} from the ${side}${grade}`);
      move.title = authorName(by[index]);
      move.setAttribute("aria-current", String(index + 1 === ply));
      move.tabIndex = index + 1 === (ply > first && ply <= last ? ply : first + 1) ? 0 : -1;
      move.classList.toggle("undone", index >= ply);
      setText(find(".ply", move), String(index + 1));
      setText(find(".number", move), number);
      setText(find(".side", move), played[index]);
      setText(find(".mark", move), MARKS[mark].sign);
      find(".mark", move).dataset.mark = mark;
    });
    find("#no-moves").hidden = played.length > 0;
    const page = `${grouped(first + 1)}–${grouped(last)} of ${grouped(played.length)}`;
    setText(find("#moves-page"), page);
    find("#pages").hidden = played.length <= PAGE;
    setEnabled(earlier, first > 0);
    setEnabled(later, last < played.length);

    const view = `${ply} of ${last}`;
    if (played && view !== scrolledFor) {
      const current = find("[tabindex='0']", list);
      // scrollIntoView would move the page too, and take the row off a phone's screen.
      list.scrollTop = current.offsetTop - (list.clientHeight - current.offsetHeight) / 2;
      if (hadFocus) current.focus({ preventScroll: true });
    }
    scrolledFor = view;
  }
  return draw;
}
