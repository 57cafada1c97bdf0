// The numbers of a game, and the limits on them.

import { abs } from "./game.js";
import { grouped, quoted } from "./words.js";

const MAX_COUNT = 10_000;
const MAX_TOTAL = 2n ** 63n - 1n;
const MAX_ITEM_LENGTH = 100;
const MAX_TEXT_LENGTH = 500_000;

/** Its message is for the person who gave the input. */
export class InputError extends Error {}

/** @param {string} text Fails on one that would take a browser long to show or to read. */
export function checkLength(text) {
  if (text.length > MAX_TEXT_LENGTH) {
    throw new InputError(
      `That is ${grouped(text.length)} characters, and the board takes up to ${grouped(MAX_COUNT)} numbers.`,
    );
  }
  const long = text.split(/[\s,;]/).find((item) => item.length > MAX_ITEM_LENGTH);
  if (long) throw new InputError(`${quoted(long)} has ${grouped(long.length)} characters, too many for a number.`);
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
  checkLength(items.join());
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
