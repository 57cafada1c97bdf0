// The lane under the row's numbers, in which each block spans its own and is as tall as its worth.

import { find, setText } from "./dom.js";
import { scaleOf } from "./plot.js";
import { blocksAt } from "./why.js";
import { figure } from "./words.js";

/** @import { Explanation } from "./server.js" */

const SIGNS = { "": "", end: "", neighbour: "", fused: "", peak: "▲", best: "★" };

/** @type {(explanation: Explanation) => bigint[]} Of every stage, so that the scale stays as one steps. */
const allWorths = ({ blocks, fusions }) => [...blocks, ...fusions.flatMap(Object.values)].map((block) => block.worth);

/**
 * Gives the function that draws one tile's part of the lane. `indices` are those of the tiles on show.
 * @type {(explanation: Explanation | undefined, stage: number | null, indices: number[]) => (tile: HTMLElement, index: number) => void}
 */
export function blockDrawer(explanation, stage, indices) {
  const blocks = explanation ? blocksAt(explanation, stage) : [];
  const scale = scaleOf(explanation ? allWorths(explanation) : []);
  const places = new Map(
    blocks.flatMap((block) => {
      const own = indices.filter((index) => index >= block.start && index < block.start + block.length);
      const middle = own[Math.floor((own.length - 1) / 2)];
      return own.map((index) => [index, { block, isLabelled: index === middle }]);
    }),
  );
  return (tile, index) => {
    const [lane, { block, isLabelled } = {}] = [find(".block", tile), places.get(index)];
    lane.classList.toggle("absent", !block);
    lane.classList.toggle("first", index === block?.start);
    lane.classList.toggle("last", block !== undefined && index === block.start + block.length - 1);
    lane.dataset.role = block?.role ?? "";
    const [zero, height] = [scale(0n), scale(block?.worth ?? 0n)];
    lane.style.setProperty("--bottom", String(Math.min(zero, height)));
    lane.style.setProperty("--size", String(Math.abs(height - zero)));
    lane.style.setProperty("--zero", String(zero));
    setText(find(".worth", lane), block && isLabelled ? figure(block.worth) : "");
    setText(find(".sign", lane), block && isLabelled ? SIGNS[block.role] : "");
  };
}
