// Choosing the numbers.

import { button, find, findAs, form, setText } from "./dom.js";
import { parseList } from "./list.js";
import { InputError, checkLength } from "./numbers.js";

/** @import { Board } from "./board.js" */

/** @param {Board} board */
export function setupView(board) {
  const numbers = findAs(HTMLTextAreaElement, "#numbers");
  /** @type {readonly bigint[]} */
  let listed = [];

  const tell = (problem = "", note = "") => {
    setText(find("#numbers-problem"), problem);
    setText(find("#numbers-note"), note);
    numbers.setAttribute("aria-invalid", String(problem !== ""));
  };
  /** @param {() => void} read Tells whether it found no fault. */
  const attempt = (read) => {
    try {
      read();
      return true;
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      tell(error.message);
      numbers.focus();
      return false;
    }
  };

  const numbersForm = form("#numbers-form", () =>
    attempt(() => {
      const { nums, note } = parseList(numbers.value);
      board.start(nums);
      tell("", note);
      // A note must stay in sight.
      find("#board").focus({ preventScroll: note !== "" });
    }),
  );
  numbers.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    if (!event.repeat) numbersForm.requestSubmit();
  });
  // As in an address bar, the first click selects everything, and the next places the caret.
  let hadFocus = false;
  const isUntouched = () => numbers.selectionStart === numbers.selectionEnd && numbers.value === listed.join(" ");
  numbers.addEventListener("pointerdown", () => (hadFocus = document.activeElement === numbers));
  numbers.addEventListener("click", () => !hadFocus && isUntouched() && numbers.select());
  numbers.addEventListener("paste", (event) => {
    if (!attempt(() => checkLength(event.clipboardData?.getData("text") ?? ""))) event.preventDefault();
    else if (isUntouched()) numbers.select();
  });

  const dealForm = form("#deal-form", () => {
    const difficulty = findAs(HTMLSelectElement, "#difficulty").value;
    board.deal({ difficulty, length: findAs(HTMLInputElement, "#length").valueAsNumber });
    find("#board").focus();
  });
  button("#next-puzzle", () => dealForm.requestSubmit());

  return () => {
    if (board.game.nums === listed) return;
    listed = board.game.nums;
    numbers.value = listed.join(" ");
    tell();
  };
}
