// The game as an address's fragment. People store these, so every later release must open them alike:
// keys and values may be added, but none may change its meaning or its default.

import { AUTHORS, usualAuthors } from "./authors.js";
import { LEVELS, PANELS, SEATS } from "./game.js";
import { InputError, parseItems } from "./numbers.js";
import { quoted } from "./words.js";

/** @import { Game } from "./game.js" */

export const KEYS = ["nums", "played", "by", "ply", "you", "level", "seed", "show"];
const MAX_SEED = 2n ** 64n - 1n;

/** @param {Game} game */
export function formatAddress(game) {
  const { nums, played, by, ply, you, level, seed } = game;
  const show = PANELS.filter((panel) => game[panel]).join();
  return [
    `nums=${nums.join()}`,
    played && `played=${played}`,
    by !== usualAuthors(game) && `by=${by}`,
    ply < played.length && `ply=${ply}`,
    you !== "both" && `you=${you}`,
    (you !== "both" || level !== "medium") && `level=${level}`,
    seed && `seed=${seed}`,
    show && `show=${show}`,
  ]
    .filter(Boolean)
    .join("&");
}

/** @type {(fragment: string) => Game} */
export function parseAddress(fragment) {
  const fields = new URLSearchParams(fragment);
  for (const key of fields.keys()) {
    if (!KEYS.includes(key)) throw new InputError(`${quoted(key)} is not a key that this release knows.`);
    if (fields.getAll(key).length > 1) throw new InputError(`${quoted(key)} is given twice.`);
  }
  /** @param {string} key */
  const list = (key) => (fields.get(key) ? String(fields.get(key)).split(",") : []);

  const nums = parseItems(list("nums"));
  const played = fields.get("played") ?? "";
  if (!/^[LR]*$/.test(played)) throw new InputError(`“played” takes the letters L and R, not ${quoted(played)}.`);
  if (played.length > nums.length) throw new InputError("It has more moves than numbers.");
  const show = list("show").map((panel) => oneOf("show", panel, PANELS));
  const you = oneOf("you", fields.get("you") ?? "both", SEATS);
  const level = oneOf("level", fields.get("level") ?? "medium", LEVELS);
  const by = fields.get("by") ?? usualAuthors({ played, you, level });
  if (by.length !== played.length) throw new InputError("“by” takes one letter for each move.");
  for (const author of by) oneOf("by", author, AUTHORS);
  return {
    nums,
    played,
    by,
    ply: Number(upTo("ply", fields.get("ply") ?? String(played.length), played.length)),
    you,
    level,
    seed: upTo("seed", fields.get("seed") ?? "0", MAX_SEED),
    hints: show.includes("hints"),
    why: show.includes("why"),
    review: show.includes("review"),
  };
}

/** @type {<T extends string>(key: string, value: string, choices: readonly T[]) => T} */
function oneOf(key, value, choices) {
  const choice = choices.find((choice) => choice === value);
  if (choice) return choice;
  throw new InputError(`“${key}” takes ${choices.slice(0, -1).join(", ")} or ${choices.at(-1)}, not ${quoted(value)}.`);
}

/** @type {(key: string, value: string, max: number | bigint) => bigint} */
function upTo(key, value, max) {
  if (/^\d{1,100}$/.test(value) && BigInt(value) <= max) return BigInt(value);
  throw new InputError(`“${key}” takes a whole number from 0 to ${max}, not ${quoted(value)}.`);
}
