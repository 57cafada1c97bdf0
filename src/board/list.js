// Reads a list as people type or paste it. The board takes fewer forms than the command line, and reads those alike.

import { InputError, checkLength, parseItems } from "./numbers.js";
import { grouped, quoted } from "./words.js";

const BRACKETS = ["[]", "()", "{}"];
// As in `Input: nums = [1, 5, 2]` or `int[] nums = {1, 5, 2};`.
const NAMED = /^\s*(?:\p{L}\w*[\s[\]<>:=]{1,9}){1,6}(?<=[=:]\s*)([[{].*[\]}])[\s;]*$/su;
const AMOUNT = /^\((\d[\d.]*)\)$/;

/** @type {(text: string) => { nums: bigint[], note: string }} */
export function parseList(text) {
  checkLength(text);
  const unix = text.replace(/\r\n?/g, "\n");
  const whole = unix.match(NAMED)?.[1] ?? unix.trim();
  const inside = whole.slice(1, -1);
  const isBracketed = BRACKETS.includes(whole[0] + whole.at(-1)) && !AMOUNT.test(whole) && !/[()]/.test(inside);
  // In parentheses, that is a negative amount with thousands.
  if (whole[0] === "(" && isBracketed) refuse(inside.match(/^\d{1,3}(?:[,\s]\d{3})*[,\s](?:0\d\d|\d{3}\.\d+)$/));
  const lines = (isBracketed ? inside : unix.trimEnd()).split("\n");
  const rows = lines.map((line) => cellsOf(line, isBracketed));
  const cells = rows.flat();
  if (cells.some((cell) => /[[\](){}]/.test(cell) && (isBracketed || !AMOUNT.test(cell)))) {
    throw new InputError("Give one list, in one pair of brackets or none.");
  }
  if (!isBracketed) refuseTwoReadings(lines, rows);
  const nums = parseItems(cells.map((cell) => plainDigits(cell, isBracketed)));

  const blank = rows.findIndex((row, index) => row.length === 0 && rows[index - 1]?.length);
  const notes = [
    !isBracketed &&
      blank > 0 &&
      rows.every((row) => row.length <= 1) &&
      `Line ${grouped(blank + 1)} is empty, and is skipped.`,
    cells.some((cell) => AMOUNT.test(cell)) && "A number in parentheses is negative.",
  ];
  return { nums, note: notes.filter(Boolean).join(" ") };
}

/**
 * An empty cell amid them stays, as an empty text. Tabs divide cells only outside brackets.
 * @type {(line: string, isBracketed: boolean) => string[]}
 */
function cellsOf(line, isBracketed) {
  const parts = line.split(isBracketed || /[,;]/.test(line) ? /[,;]/ : "\t");
  const cells = parts.flatMap((part) => part.trim().split(/\s+/));
  return cells.slice(0, cells.findLastIndex(Boolean) + 1);
}

/** @type {(cell: string, isBracketed: boolean) => string} */
function plainDigits(cell, isBracketed) {
  if (!isBracketed && /^\D?[1-9]\d{0,2}\.000\D?$/.test(cell)) {
    throw new InputError(
      `${quoted(cell)} has two readings. Remove the point if it groups thousands, or else the zeros.`,
    );
  }
  const signed = cell.replace(AMOUNT, "-$1").replace(/^[−–]/, "-");
  return signed.replace(/^(?:\+|(-))?(\d+)(?:\.0*)?$/, "$1$2");
}

/** @param {RegExpMatchArray | null} doubtful */
function refuse(doubtful) {
  if (!doubtful) return;
  const advice = "Remove any separators within numbers, or put the list in [brackets].";
  throw new InputError(`${quoted(doubtful[1] ?? doubtful[0])} has two readings. ${advice}`);
}

/** @type {(lines: string[], rows: string[][]) => void} */
function refuseTwoReadings(lines, rows) {
  const filled = rows.filter((row) => row.length > 0);
  // No number is written as 1,5,2, so these lines are one list that wraps.
  const isWrapped =
    lines.some((line) => /\d,\d\d?,\d\d?\b/.test(line)) && filled.slice(0, -1).every((row) => row.length > 1);
  for (const line of lines) {
    // Only a table's cell is an amount. Amid a list, parentheses may as well hold an aside.
    if (line.includes("(") && /[^\S\t]|[,;]/.test(line.trim())) {
      throw new InputError("A number in parentheses is negative only in a column. In a list, write it with a minus.");
    }
    // No number of a list starts with 0, and a no-break space is there to hold one together.
    refuse(line.match(/\b[1-9]\d{0,2}(?:[,\p{Zs}]0\d\d|[^\S\t ]\d{3})\b/u));
    // A comma or a space may stand within numbers where something else divides them.
    const gaps = new Set(line.match(/(?<=[^\s,;])[\s,;]+(?=[^\s,;])/g));
    if (gaps.size < 2 && (filled.length < 2 || isWrapped)) continue;
    refuse(line.match(/(?<!\d,?)\d+(?:,\d+|(?:,\d{3})+)(?!,?\d)/));
    refuse(line.match(/(?:^|[,;\t])\s*([-−+]?[1-9]\d{0,2}(?: \d{3})+)(?:\.\d*)?\s*(?:$|[,;\t])/));
  }
  const counts = filled.some(
    ([first, ...rest], index) => Number(first) === filled[index + 1]?.length && Number(first) > 1 + rest.length,
  );
  const isFramed = filled[0]?.length === 1 || (filled.at(-1)?.length === 1 && Number(filled.at(-1)?.[0]) === 0);
  const isHeaded = filled[0]?.length === 1 && Number(filled[0][0]) === filled.length - 1;
  if (filled.length > 1 && (filled.some((row) => row.length > 1) ? counts || isFramed : isHeaded)) {
    throw new InputError("Some of these numbers may be counts of the others. Put the game's own in [brackets].");
  }
}
