// Reads the numbers of a game, and refuses whatever would need a guess.

import { abs } from "./game.js";
import { grouped, quoted } from "./words.js";

const MAX_COUNT = 10_000;
const MAX_TOTAL = 2n ** 63n - 1n;
const BRACKETS = ["[]", "()", "{}"];
// Outside brackets, 1,500 may have a thousands separator, and 7,5 a decimal comma.
const GROUPED_OR_DECIMAL = /^[-−+]?(\d{1,3}(,\d{3})+|\d+,\d+),?$/;

/** Its message is for the person who gave the input. */
export class InputError extends Error {}

/** @param {string} text A list as people type or paste it. */
export function parseList(text) {
  const whole = text.trim();
  const bracketed = BRACKETS.includes(whole[0] + whole.at(-1));
  const list = bracketed ? whole.slice(1, -1).trim() : whole;
  if (/[[\](){}]/.test(list)) throw new InputError("Give one list, in one pair of brackets or none.");
  if (!bracketed) refuseAmbiguousCommas(list);
  const items = list.split(/[,;]/).flatMap((cell) => cell.trim().split(/\s+/));
  if (items.at(-1) === "") items.pop();
  return parseItems(items.map((item) => item.replace(/^−/, "-").replace(/^\+(?=\d)/, "")));
}

/** @param {string[]} items */
export function parseItems(items) {
  if (items.length === 0) throw new InputError("A game needs at least one number.");
  if (items.length > MAX_COUNT) {
    throw new InputError(
      `The board takes up to ${grouped(MAX_COUNT)} numbers, and this game has ${grouped(items.length)}. ` +
        "The command line and the API take longer games.",
    );
  }
  const nums = items.map(parseItem);
  if (nums.reduce((total, number) => total + abs(number), 0n) > MAX_TOTAL) {
    throw new InputError(`The numbers are too large: without their signs, they may sum to at most ${MAX_TOTAL}.`);
  }
  return nums;
}

/** @type {(item: string, index: number) => bigint} */
function parseItem(item, index) {
  if (/^-?\d+$/.test(item)) return BigInt(item);
  const place = `Number ${grouped(index + 1)}`;
  if (item === "") throw new InputError(`${place} is missing.`);
  if (/^-?\d*\.\d+$/.test(item)) {
    throw new InputError(
      `${place}, ${quoted(item)}, is a decimal. The board takes whole numbers, so scale them all by 10, 100 or more.`,
    );
  }
  throw new InputError(`${place}, ${quoted(item)}, is not a whole number in plain digits.`);
}

/** @param {string} list */
function refuseAmbiguousCommas(list) {
  const words = list.split(/[\s;]+/).filter(Boolean);
  // Where commas are the only separator, just a leading zero, as in 1,000, gives a doubt.
  const doubtful = words.find((word) => (words.length > 1 ? GROUPED_OR_DECIMAL : /,0\d/).test(word));
  if (doubtful) {
    throw new InputError(
      `${quoted(doubtful)} has two readings. Remove any commas within numbers, or put the list in [brackets].`,
    );
  }
}
