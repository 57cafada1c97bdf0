// The words of "Why", and the steps through its fusions. The row draws its blocks.

import { button, find, setEnabled, setText } from "./dom.js";
import { playerAfter } from "./game.js";
import { position } from "./position.js";
import { MAX_EXPLAINED } from "./server.js";
import { fusedBlock, fusionOf, takingOrder } from "./why.js";
import { figure, grouped, sideName, signed } from "./words.js";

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
    const { explanation } = analysis;
    const isOfMistake = shown.why && board.mistake && explanation;
    setText(find("#review-why"), isOfMistake ? `${verdict(board, explanation)} ${reckoning(board, explanation)}` : "");
    find("#why").hidden = !shown.why;
    if (!shown.why) return;
    const [title, text] = !explanation
      ? [absence(board), ""]
      : stage === null
        ? [verdict(board, explanation), reckoning(board, explanation)]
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
  if (jobs.hasFailed("why")) return "The blocks have not come, as their call failed.";
  return jobs.isTooFastToExplain ? "Pause to see the blocks." : "Finding the blocks…";
}

/** @type {(worth: bigint) => string} */
const term = (worth) => (worth < 0n ? `(${figure(worth)})` : String(worth));

/** @type {(worths: bigint[]) => string} The first, minus the second, plus the third, and so on. */
const alternating = ([first, ...rest]) =>
  figure(first) + rest.map((worth, index) => ` ${index % 2 ? "+" : "−"} ${term(worth)}`).join("");

/** @type {(board: Board, explanation: Explanation) => string} */
function verdict({ explained, mistake }, { blocks, isEven }) {
  const player = playerAfter(explained.ply);
  const [left, right] = [blocks[0].worth, blocks[blocks.length - 1].worth];
  const [side, more, less] = left > right ? ["left", left, right] : ["right", right, left];
  const worths = `it is worth ${figure(more)}, and the other ${figure(less)}`;
  if (mistake)
    return `Player ${player} erred at move ${grouped(mistake.ply)}. The ${side} end block was better: ${worths}.`;
  if (!isEven) return `The ${side} end block is better for player ${player}: ${worths}.`;
  const either = `either end will do for player ${player}`;
  if (blocks.length === 1) return `All that is left is one block, worth ${figure(left)}, so ${either}.`;
  if (left === right) return `Both end blocks are worth ${figure(left)}, so ${either}.`;
  return `The end blocks are worth ${figure(left)} and ${figure(right)}, but here ${either}.`;
}

/** @type {(board: Board, explanation: Explanation) => string} From the blocks to the figure that Hints gives. */
function reckoning({ explained, mistake }, { blocks, lead }) {
  const player = playerAfter(explained.ply);
  const { scores } = position(explained);
  const soFar = scores.one - scores.two;
  const sum = blocks.length > 1 && blocks.length <= MAX_TERMS ? `${alternating(takingOrder(blocks))} = ` : "";
  const [sign, margin] = player === "one" ? ["+", soFar + lead] : ["−", soFar - lead];
  return [
    mistake ? "" : "A block is worth what its opener gains on the opponent.",
    `With the better end block taken in turn, player ${player} gains ${sum}${signed(lead)}.`,
    `Player one’s margin then goes from ${signed(soFar)} to ${figure(soFar)} ${sign} ${term(lead)} = ${signed(margin)}.`,
    mistake ? `Taking the ${sideName(mistake.side)} made it ${signed(mistake.evaluation[mistake.side])}.` : "",
  ]
    .filter(Boolean)
    .join(" ");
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
