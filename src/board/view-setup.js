// Choosing the numbers and the opponent.

import { find, findAs, form, setText } from "./dom.js";
import { LEVELS, SEATS } from "./game.js";
import { InputError, parseList } from "./numbers.js";

/** @import { Board } from "./board.js" */

/** @param {Board} board */
export function setupView(board) {
  const numbers = findAs(HTMLTextAreaElement, "#numbers");
  const level = findAs(HTMLSelectElement, "#level");
  const seats = SEATS.map((you) => ({ you, radio: findAs(HTMLInputElement, `#you-${you}`) }));
  /** @type {readonly bigint[]} */
  let listed = [];

  /** @param {string} message */
  const complain = (message) => {
    setText(find("#numbers-problem"), message);
    numbers.setAttribute("aria-invalid", String(message !== ""));
  };

  const numbersForm = form("#numbers-form", () => {
    try {
      board.start(parseList(numbers.value));
      find("#board").focus();
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      complain(error.message);
      numbers.focus();
    }
  });
  numbers.addEventListener("keydown", (event) => {
    if (event.key !== "Enter" || event.shiftKey || event.isComposing) return;
    event.preventDefault();
    numbersForm.requestSubmit();
  });
  form("#deal-form", () => {
    const difficulty = findAs(HTMLSelectElement, "#difficulty").value;
    board.deal({ difficulty, length: findAs(HTMLInputElement, "#length").valueAsNumber });
    find("#board").focus();
  });
  for (const { you, radio } of seats) radio.addEventListener("change", () => board.configure({ you }));
  level.append(...LEVELS.map((name) => new Option(name[0].toUpperCase() + name.slice(1), name)));
  level.addEventListener("change", () => board.configure({ level: LEVELS[level.selectedIndex] }));

  return () => {
    const { game } = board;
    for (const { you, radio } of seats) radio.checked = you === game.you;
    if (level.value !== game.level) level.value = game.level;
    level.disabled = game.you === "both";
    if (game.nums !== listed) {
      listed = game.nums;
      numbers.value = listed.join(" ");
      complain("");
    }
  };
}
