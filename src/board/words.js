// Figures and results, as people read them.

import { abs, winner } from "./game.js";

const COUNTS = new Intl.NumberFormat("en");

/** @type {(number: bigint) => string} */
export const figure = (number) => String(number).replace("-", "−");

/** @type {(margin: bigint) => string} */
export const signed = (margin) => (margin > 0n ? "+" : "") + figure(margin);

/** @type {(count: number | bigint) => string} */
export const grouped = (count) => COUNTS.format(count);

/** @type {(side: string) => string} */
export const sideName = (side) => (side === "L" ? "left" : "right");

/** @type {(margin: bigint) => string} */
export const outcome = (margin) =>
  margin === 0n ? "Player one wins on a tie" : `Player ${winner(margin)} wins by ${abs(margin)}`;

/** @type {(text: string) => string} */
export const quoted = (text) => `“${text.length > 40 ? `${text.slice(0, 40)}…` : text}”`;
