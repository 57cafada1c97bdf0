// Says what went wrong or is taking long, and offers the way on.

import { ApiError, HttpError } from "./api.js";
import { button, find, findAs, form, setText } from "./dom.js";
import { SILENCE_MS, SilenceError } from "./job.js";
import { InputError } from "./numbers.js";
import { isTokenUnproven, setToken, token } from "./token.js";
import { grouped } from "./words.js";

/** @import { Board } from "./board.js" */

const MAX_TOKEN_LENGTH = 8192;
const TOKEN_RULE = `A token has up to ${grouped(MAX_TOKEN_LENGTH)} characters, all of them ASCII.`;

const SIGN_IN = "wants you to sign in, so reload the page";
/** @type {Record<number, string>} */
const PROXY_REFUSALS = {
  401: SIGN_IN,
  403: "does not allow this call",
  413: "finds this game too large to pass on",
  429: "has had too many calls, so wait a moment",
};

/** @param {Board} board */
export function problemView(board) {
  const field = findAs(HTMLInputElement, "#token");
  const recover = button("#recover", () => board.recover());
  /** @param {string} text */
  const isToken = (text) => {
    const isValid = text.length <= MAX_TOKEN_LENGTH && /^[ -~]+$/.test(text);
    setText(find("#token-problem"), isValid ? "" : TOKEN_RULE);
    return isValid;
  };
  field.addEventListener("paste", (event) => {
    if (!isToken(event.clipboardData?.getData("text").trim() ?? "")) event.preventDefault();
  });
  const tokenForm = form("#token-form", () => {
    if (!isToken(field.value.trim())) return;
    setToken(field.value.trim());
    field.value = "";
    board.recover();
  });

  return () => {
    const { problem } = board;
    find("#problem").hidden = !problem;
    tokenForm.hidden = !needsToken(problem) && !mayBeToken(problem);
    recover.hidden = needsToken(problem);
    setText(find("#problem-text"), problem ? explain(problem, board.jobs) : "");
    setText(recover, problem instanceof InputError ? "Keep the game below" : "Try again");
    setText(find("#waiting"), board.jobs.isSlow ? "Waiting for the server…" : "");
  };
}

/** @param {Error | null} problem */
const needsToken = (problem) => problem instanceof ApiError && problem.code === "unauthenticated";

/** @param {Error | null} problem A proxy may refuse a call for its token alone, in any way. */
const mayBeToken = (problem) =>
  problem !== null && !(problem instanceof InputError || problem instanceof ApiError) && isTokenUnproven();

/** @type {(problem: Error, jobs: Board["jobs"]) => string} */
function explain(problem, jobs) {
  if (problem instanceof InputError) return `The game in this address cannot be opened. ${problem.message}`;
  const doubt = mayBeToken(problem) ? " The token may be the cause." : "";
  return `${cause(problem)}.${doubt}${jobs.hasFailed("deal") ? " No puzzle was dealt." : ""} Your game is kept.`;
}

/** @param {Error} problem */
function cause(problem) {
  if (needsToken(problem)) return token() ? "The server did not accept that token" : "This server needs a token";
  if (problem instanceof ApiError) return `The server refused the call: ${problem.message}`;
  if (problem instanceof SilenceError) return `The server has sent nothing for ${SILENCE_MS / 1000} seconds`;
  if (!(problem instanceof HttpError)) return "The server cannot be reached, so try again once it is back";
  const { status } = problem;
  // A redirect, or a page in place of an answer, is a proxy's way to its sign-in.
  const usual = status < 400 ? SIGN_IN : status < 500 ? "refused the call" : "cannot reach it";
  return `A proxy in front of the server ${PROXY_REFUSALS[status] ?? usual} (${status ? problem.message : "a redirect"})`;
}
