// A click goes only to the control that it was aimed at, and a double click is one action.

// The usual time for a double click.
const REPEAT_MS = 500;
// What makes a move.
const ENDS = ".end, .face";

/** @type {{ control: Element, box: DOMRect, at: number } | null} */
let last = null;

/** The button, or the number of the row, that the player used last. */
export const lastClicked = () => last?.control;

export function guardClicks() {
  let isHeldBack = false;
  /** @param {MouseEvent} event */
  const onClick = (event) => {
    if (last && isStray(event)) {
      last.at = event.timeStamp;
      return drop(event);
    }
    const control = /** @type {Element} */ (event.target).closest("button, .face");
    last = control && event.isTrusted ? { control, box: control.getBoundingClientRect(), at: event.timeStamp } : null;
    if (event.detail < 2 || !control?.closest("[data-once]")) return;
    const wasHeldBack = isHeldBack;
    isHeldBack = event.detail === 2;
    if (isHeldBack || !control.matches(ENDS)) return drop(event);
    // A third click shows that the second was no half of a double click, but a move.
    const clicked = last;
    if (wasHeldBack) /** @type {HTMLElement} */ (control).click();
    last = clicked;
  };
  addEventListener("click", onClick, { capture: true });
  // A press gives the focus, and opens a menu.
  addEventListener("mousedown", (event) => isStray(event) && drop(event), { capture: true });
}

/** @param {MouseEvent} event Tells whether it hit something that has just taken the last control's place. */
function isStray({ detail, timeStamp, target, clientX: x, clientY: y }) {
  if (!last || detail === 0 || timeStamp - last.at > REPEAT_MS) return false;
  const { left, right, top, bottom } = last.box;
  return left < x && x < right && top < y && y < bottom && !last.control.contains(/** @type {Node} */ (target));
}

/** @param {Event} event */
function drop(event) {
  event.stopPropagation();
  event.preventDefault();
}
