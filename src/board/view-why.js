// The words of "Why", and the steps through its fusions. The row draws its blocks.

import { button, find, setEnabled, setText } from "./dom.js";
import { playerAfter } from "./game.js";
import { MAX_EXPLAINED } from "./server.js";
import { fusedBlock, fusionOf, takingOrder } from "./why.js";
import { figure, grouped, signed } from "./words.js";

/** @import { Board } from "./board.js" */
/** @import { Explanation, Fusion } from "./server.js" */

const MAX_TERMS = 8;

/** @param {Board} board */
export function whyView(board) {
  const stages = () => 2 * (board.analysis.explanation?.fusions.length ?? 0);
  const back = button("#why-back", () => board.showStage((board.stage ?? stages()) - 1));
  const next = button("#why-next", () => {
    const stage = (board.stage ?? -1) + 1;
    board.showStage(stage < stages() ? stage : null);
  });
  const skip = button("#why-skip", () => board.showStage(null));

  return () => {
    const { stage, analysis, shown } = board;
    find("#why").hidden = !shown.why;
    if (!shown.why) return;
    const { explanation } = analysis;
    const [title, text] = !explanation
      ? [absence(board), ""]
      : stage === null
        ? verdict(explanation, shown.ply)
        : fusionStep(explanation.fusions[fusionOf(stage)], stage % 2 === 1);
    find("#why-words").setAttribute("aria-live", board.replay?.playing ? "off" : "polite");
    setText(find("#why-title"), title);
    setText(find("#why-text"), text);

    const count = stages() / 2;
    const total = count === 1 ? "1 fusion" : `${count || "No"} fusions`;
    setText(
      find("#why-count"),
      !explanation ? "" : stage === null ? total : `Fusion ${1 + fusionOf(stage)} of ${count}`,
    );
    setText(next, stage === null ? "Step through" : "Next step");
    setEnabled(back, count > 0 && stage !== 0);
    setEnabled(next, count > 0);
    setEnabled(skip, stage !== null);
  };
}

/** @param {Board} board */
function absence({ analysis, jobs }) {
  const remaining = analysis.span.right - analysis.span.left + 1;
  if (remaining === 0) return "No numbers are left. Undo a move to see why it was best, or not.";
  if (remaining > MAX_EXPLAINED) {
    return `Blocks are shown for up to ${MAX_EXPLAINED} numbers, and ${grouped(remaining)} are left. Hints still work.`;
  }
  return jobs.isTooFastToExplain ? "Pause to see the blocks." : "Finding the blocks…";
}

/** @type {(worths: bigint[]) => string} The first, minus the second, plus the third, and so on. */
const alternating = ([first, ...rest]) =>
  figure(first) +
  rest.map((worth, index) => ` ${index % 2 ? "+" : "−"} ${worth < 0n ? `(${figure(worth)})` : worth}`).join("");

/** @type {(explanation: Explanation, ply: number) => [string, string]} */
function verdict({ blocks, lead, isEven }, ply) {
  const [left, right] = [blocks[0].worth, blocks[blocks.length - 1].worth];
  const [side, more, less] = left > right ? ["left", left, right] : ["right", right, left];
  const title =
    blocks.length === 1
      ? `All that is left is one block, worth ${figure(left)}, so either end will do.`
      : left === right
        ? `Both end blocks are worth ${figure(left)}, so either end will do.`
        : `The ${side} end block is better: it is worth ${figure(more)}, and the other ${figure(less)}.`;
  const sum = blocks.length > 1 && blocks.length <= MAX_TERMS ? `${alternating(takingOrder(blocks))} = ` : "";
  const aside = isEven && left !== right ? " Here the other end happens to come to the same." : "";
  return [
    title,
    "A block is worth what its opener gains from it on the opponent. The players take the better end block in turn, " +
      `so from here player ${playerAfter(ply)} gains ${sum}${signed(lead)}.${aside}`,
  ];
}

/** @type {(fusion: Fusion, isFused: boolean) => [string, string]} */
function fusionStep(fusion, isFused) {
  const worths = [fusion.left.worth, fusion.peak.worth, fusion.right.worth];
  const [left, peak, right] = worths.map(figure);
  if (!isFused) {
    return [
      `${peak} is a peak, between ${left} and ${right}.`,
      "Whoever takes a neighbour is answered with the peak, and then takes the other neighbour.",
    ];
  }
  return [
    `The three become one block, worth ${alternating(worths)} = ${figure(fusedBlock(fusion).worth)}.`,
    "It now acts as a single number. Once no peak is left, the blocks form a valley, with the best one at an end.",
  ];
}
