// Choosing a side and the computer's level. No choice moves for anyone until it has settled.

import { find, findAs } from "./dom.js";
import { LEVELS, SEATS } from "./game.js";

/** @import { Board } from "./board.js" */

// Time to correct a click.
const SETTLE_MS = 1000;

/** @param {Board} board */
export function seatView(board) {
  const [controls, level] = [find("#seat"), findAs(HTMLSelectElement, "#level")];
  const seats = SEATS.map((you) => ({ you, radio: findAs(HTMLInputElement, `#you-${you}`) }));
  let [byKey, timer] = [false, 0];

  // No event tells that a menu was closed unchanged. `:is` forgives a browser that lacks `:open`.
  const settle = () => (level.matches(":is(:open)") ? settleSoon() : board.settle());
  const settleSoon = () => {
    clearTimeout(timer);
    timer = setTimeout(settle, SETTLE_MS);
  };
  /** @param {Parameters<Board["choose"]>[0]} choice */
  const choose = (choice) => {
    board.choose(choice);
    // The arrow keys pass through the other choices, at any pace. Enter, Esc or leaving the controls settles theirs.
    if (byKey) clearTimeout(timer);
    else settleSoon();
  };
  controls.addEventListener("pointerdown", () => {
    byKey = false;
    settleSoon();
  });
  controls.addEventListener("keydown", () => (byKey = true));
  controls.addEventListener("keyup", ({ key }) => ["Enter", "Escape"].includes(key) && settle());
  controls.addEventListener("focusout", ({ relatedTarget }) => {
    if (!document.hasFocus() || controls.contains(/** @type {Node | null} */ (relatedTarget))) return;
    byKey = false;
    settleSoon();
  });
  for (const { you, radio } of seats) {
    radio.addEventListener("change", () => choose({ you }));
    // After a click, the arrow keys are still for undo and redo.
    radio.addEventListener("click", () => byKey || find("#board").focus({ preventScroll: true }));
  }
  level.append(...LEVELS.map((name) => new Option(name[0].toUpperCase() + name.slice(1), name)));
  level.addEventListener("change", () => choose({ level: LEVELS[level.selectedIndex] }));

  return () => {
    const { game } = board;
    for (const { you, radio } of seats) radio.checked = you === game.you;
    if (level.value !== game.level) level.value = game.level;
    level.disabled = game.you === "both";
  };
}
