// The row of numbers. A long one is folded to the parts around its ends, under an overview of the whole.

import { drawEach, find, findAs, range, setText } from "./dom.js";
import { columnsOf, scaleOf } from "./plot.js";
import { position } from "./position.js";
import { blockDrawer } from "./view-blocks.js";
import { fusedBlock, fusionOf } from "./why.js";
import { figure, grouped } from "./words.js";

/** @import { Board } from "./board.js" */
/** @import { Fusion, Span } from "./server.js" */

const MAX_UNFOLDED = 64;
// Of a folded row. Numbers that are too long for so many wrap.
const MIN_COLUMNS = 5;
const DIGIT_PX = 9;
const GAP = -1;

/** @param {Board} board */
export function rowView(board) {
  const [row, overview] = [find("#row"), find("#overview")];
  let shape = measure([]);

  row.addEventListener("click", ({ target }) => {
    const side = /** @type {Element} */ (target).closest(".face")?.parentElement?.dataset.end;
    if (side === "L" || side === "R") board.take(side);
  });

  return () => {
    const { nums, ply, why } = board.shown;
    const at = position(board.shown);
    const folded = nums.length > MAX_UNFOLDED;
    if (shape.nums !== nums) {
      shape = measure(nums);
      drawOverview(findAs(SVGElement, "path", overview), shape);
    }
    // A worth may be negative where no number is.
    const tileWidth = DIGIT_PX * (shape.digits + (why ? 2 : 1));
    const room = Math.max(folded ? MIN_COLUMNS : 1, Math.floor(row.clientWidth / tileWidth));
    overview.hidden = !folded;
    overview.style.setProperty("--left", String(at.left / nums.length));
    overview.style.setProperty("--right", String(1 - (at.right + 1) / nums.length));

    const explanation = why ? board.analysis.explanation : undefined;
    const fusion = board.stage === null ? undefined : explanation?.fusions[fusionOf(board.stage)];
    const indices = folded ? fold(at, fusion, nums.length, room) : range(0, nums.length);
    const drawBlock = blockDrawer(explanation, board.stage, indices);
    const lines = Math.ceil(indices.length / room);
    const zero = shape.scale(0n);
    row.style.setProperty("--columns", String(Math.ceil(indices.length / lines)));
    row.style.setProperty("--lines", String(lines));
    row.style.setProperty("--zero", String(zero));
    row.style.setProperty("--widest", `${tileWidth * 1.6}px`);
    row.classList.toggle("explained", why);
    row.classList.toggle("stepping", Boolean(fusion));
    row.classList.toggle("playable", board.canTake);
    row.classList.toggle("roomy", indices.length * 1.6 <= room);

    drawEach(row, "#tile", [...indices.entries()], (tile, [place, index]) => {
      const skipped = indices[place + 1] - indices[place - 1] - 1;
      const [number, owner] = [nums[index] ?? 0n, at.ownerOf(index)];
      const end = index === GAP || owner ? "" : index === at.left ? "L" : index === at.right ? "R" : "";
      tile.dataset.end = end;
      tile.dataset.player = owner ?? "";
      tile.classList.toggle("gap", index === GAP);
      tile.classList.toggle("negative", number < 0n);
      tile.classList.toggle("latest", index === at.taken[ply - 1]);
      tile.style.setProperty("--size", String(Math.abs(shape.scale(number) - zero)));
      setText(find(".number", tile), index === GAP ? `${grouped(skipped)} more` : figure(number));
      setText(find(".badge", tile), owner ? { one: "P1", two: "P2" }[owner] : "");
      drawBlock(tile, index);
    });
  };
}

/** @param {readonly bigint[]} nums */
function measure(nums) {
  return { nums, scale: scaleOf(nums), digits: Math.max(2, ...nums.map((number) => String(number).length)) };
}

/**
 * The indices to show in `room` columns: both ends, the latest numbers taken beyond them, and a GAP between.
 * Of a fusion, they are its ends and its peak.
 * @type {(at: Span, fusion: Fusion | undefined, length: number, room: number) => number[]}
 */
function fold(at, fusion, length, room) {
  const half = Math.floor((Math.min(room, MAX_UNFOLDED) - 1) / 2);
  const behind = Math.max(1, Math.floor(half / 4));
  const fused = fusion && fusedBlock(fusion);
  const first = fused ? fused.start : Math.max(0, at.left - behind);
  const last = fused ? fused.start + fused.length : Math.min(length, at.right + 1 + behind);
  const width = 2 * half + 1;
  if (last - first > width) {
    const [head, tail] = [range(first, first + half), range(last - half, last)];
    const peak = fusion?.peak.start ?? first;
    if (head.includes(peak) || tail.includes(peak)) return [...head, GAP, ...tail];
    return [...head.slice(0, -1), GAP, peak, GAP, ...tail.slice(1)];
  }
  const start = Math.max(0, Math.min(Math.floor((first + last - width) / 2), length - width));
  return range(start, start + width);
}

/** @type {(path: SVGElement, shape: ReturnType<typeof measure>) => void} */
function drawOverview(path, { nums, scale }) {
  const [columns, zero] = [columnsOf(nums.map(scale)), scale(0n)];
  const width = 1 / columns.length;
  const bars = columns.map(
    ({ low, high }, column) =>
      `M${column * width} ${1 - Math.max(high, zero)}h${width}V${1 - Math.min(low, zero)}h${-width}z`,
  );
  path.setAttribute("d", bars.join(""));
}
