// Geometry for the pictures. Only here do figures become inexact.

const MAX_COLUMNS = 400;

/**
 * Maps figures to heights from 0 at the bottom to 1 at the top, with zero always in range.
 * @type {(figures: readonly bigint[]) => (figure: bigint) => number}
 */
export function scaleOf(figures) {
  const low = Number(figures.reduce((least, figure) => (figure < least ? figure : least), 0n));
  const high = Number(figures.reduce((most, figure) => (figure > most ? figure : most), 0n));
  return (figure) => (Number(figure) - low) / (high - low || 1);
}

/**
 * Shares heights among no more columns than a screen can show, and keeps the extremes of each.
 * @type {(heights: number[]) => { low: number, high: number }[]}
 */
export function columnsOf(heights) {
  const count = Math.min(heights.length, MAX_COLUMNS);
  /** @param {number} column */
  const edge = (column) => Math.floor((column * heights.length) / count);
  return Array.from({ length: count }, (_, column) => {
    const part = heights.slice(edge(column), edge(column + 1));
    return { low: Math.min(...part), high: Math.max(...part) };
  });
}
