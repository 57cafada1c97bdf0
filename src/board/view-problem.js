// Says what went wrong, and offers the way on.

import { ApiError } from "./api.js";
import { button, find, findAs, form, setText } from "./dom.js";
import { InputError } from "./numbers.js";
import { setToken, token } from "./token.js";

/** @import { Board } from "./board.js" */

/** @param {Board} board */
export function problemView(board) {
  const field = findAs(HTMLInputElement, "#token");
  const recover = button("#recover", () => board.recover());
  const tokenForm = form("#token-form", () => {
    setToken(field.value.trim());
    field.value = "";
    board.recover();
  });

  return () => {
    const { problem } = board;
    const asked = !tokenForm.hidden;
    find("#problem").hidden = !problem;
    tokenForm.hidden = !needsToken(problem);
    recover.hidden = needsToken(problem);
    setText(find("#problem-text"), problem ? explain(problem) : "");
    setText(recover, problem instanceof InputError ? "Keep the game below" : "Try again");
    if (!asked && needsToken(problem)) field.focus();
  };
}

/** @param {Error | null} problem */
const needsToken = (problem) => problem instanceof ApiError && problem.code === "unauthenticated";

/** @param {Error} problem */
function explain(problem) {
  if (problem instanceof InputError) return `The game in this address cannot be opened. ${problem.message}`;
  if (needsToken(problem)) {
    return `${token() ? "The server did not accept that token" : "This server needs a token"}. Your game is kept.`;
  }
  if (problem instanceof ApiError) return `The server refused the call: ${problem.message}. Your game is kept.`;
  return "The server cannot be reached. Your game is kept, so try again once it is back.";
}
