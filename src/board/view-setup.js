// Choosing the numbers.

import { button, find, findAs, form, setText, showBoard } from "./dom.js";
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
      return false;
    }
  };

  const numbersForm = form("#numbers-form", () =>
    attempt(() => {
      const { nums, note } = parseList(numbers.value);
      board.start(nums);
      numbers.value = nums.join(" ");
      tell("", note);
      // A note must stay in sight.
      if (note) find("#board").focus({ preventScroll: true });
      else showBoard();
    }),
  );
  numbers.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    if (!event.repeat) numbersForm.requestSubmit();
  });
  // As in an address bar, coming to the game's numbers selects them all. From then on it is a field like any other.
  let [isInside, wasInside] = [false, false];
  const selectListed = () => numbers.value === listed.join(" ") && numbers.select();
  numbers.addEventListener("focus", () => {
    if (!isInside) selectListed();
    isInside = true;
  });
  // A visit to another window, to copy from it, leaves the caret where it was.
  numbers.addEventListener("blur", () => (isInside = document.activeElement === numbers));
  numbers.addEventListener("pointerdown", () => (wasInside = isInside));
  numbers.addEventListener("click", () => {
    if (!wasInside && numbers.selectionStart === numbers.selectionEnd) selectListed();
  });
  numbers.addEventListener("paste", (event) => {
    if (attempt(() => checkLength(event.clipboardData?.getData("text") ?? ""))) makeRoom(numbers);
    else event.preventDefault();
  });

  const dealForm = form("#deal-form", () => {
    const difficulty = findAs(HTMLSelectElement, "#difficulty").value;
    board.deal({ difficulty, length: findAs(HTMLInputElement, "#length").valueAsNumber });
    showBoard();
  });
  button("#next-puzzle", () => dealForm.requestSubmit());

  return () => {
    if (board.game.nums === listed) return;
    const isTyping = document.activeElement === numbers && numbers.value !== listed.join(" ");
    listed = board.game.nums;
    if (isTyping) return;
    numbers.value = listed.join(" ");
    if (document.activeElement === numbers) numbers.select();
    tell();
  };
}

/** @param {HTMLTextAreaElement} field Puts a space between its selection and any number that a paste would be glued to. */
function makeRoom(field) {
  const { value, selectionStart: start, selectionEnd: end } = field;
  const [before, after] = [value[start - 1], value[end]].map((letter) => (/\d/.test(letter ?? "") ? " " : ""));
  if (!before && !after) return;
  field.setRangeText(before + after);
  field.setSelectionRange(start + before.length, start + before.length);
}
