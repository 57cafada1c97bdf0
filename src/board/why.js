// The blocks of a position, at each stage of their fusing.
//
// Each fusion has two stages: one shows its peak and neighbours, and the next the block that they become.

/** @import { Block, Explanation, Fusion } from "./server.js" */
/** @typedef {Block & { role: "" | "peak" | "neighbour" | "fused" | "end" | "best" }} ShownBlock */

/** @type {(fusion: Fusion) => Block} */
export const fusedBlock = ({ left, peak, right }) => ({
  start: left.start,
  length: left.length + peak.length + right.length,
  worth: left.worth - peak.worth + right.worth,
});

/** @type {(stage: number) => number} The index of the fusion that it shows. */
export const fusionOf = (stage) => Math.floor(stage / 2);

/** @type {(explanation: Explanation, stage: number | null) => ShownBlock[]} */
export function blocksAt({ blocks, fusions, isEven }, stage) {
  if (stage === null) {
    const ends = [blocks[0], blocks[blocks.length - 1]];
    const best = ends[0].worth >= ends[1].worth ? ends[0].worth : ends[1].worth;
    return blocks.map((block) => ({
      ...block,
      role: !ends.includes(block) ? "" : isEven || block.worth === best ? "best" : "end",
    }));
  }
  // The later fusions are undone, the last one first.
  const byStart = new Map(blocks.map((block) => [block.start, block]));
  for (const { left, peak, right } of fusions.slice(Math.ceil(stage / 2)).reverse()) {
    for (const block of [left, peak, right]) byStart.set(block.start, block);
  }
  const { left, peak, right } = fusions[fusionOf(stage)];
  /** @type {Record<number, ShownBlock["role"]>} */
  const roles =
    stage % 2
      ? { [left.start]: "fused" }
      : { [left.start]: "neighbour", [peak.start]: "peak", [right.start]: "neighbour" };
  return [...byStart.values()]
    .sort((a, b) => a.start - b.start)
    .map((block) => ({ ...block, role: roles[block.start] ?? "" }));
}

/** @type {(blocks: readonly Block[]) => bigint[]} Their worths, in the order in which best play takes them. */
export function takingOrder(blocks) {
  let [left, right] = [0, blocks.length - 1];
  return blocks.map(() => (blocks[left].worth >= blocks[right].worth ? blocks[left++] : blocks[right--]).worth);
}
