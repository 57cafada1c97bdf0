// The row of numbers. A long one is folded to the parts around its ends, under an overview of the whole.

import { drawEach, find, findAs, range, setText } from "./dom.js";
import { columnsOf, scaleOf } from "./plot.js";
import { position } from "./position.js";
import { figure, grouped } from "./words.js";

/** @import { Board } from "./board.js" */
/** @import { Position } from "./position.js" */

const MAX_UNFOLDED = 64;
const MIN_COLUMNS = 5;
// Longer numbers wrap.
const MAX_LABEL_LENGTH = 7;
const DIGIT_PX = 9;
const GAP = -1;

/** @param {Board} board */
export function rowView(board) {
  const [row, overview] = [find("#row"), find("#overview")];
  let shape = measure([]);

  row.addEventListener("click", ({ target }) => {
    const side = /** @type {Element} */ (target).closest(".tile")?.getAttribute("data-end");
    if (side === "L" || side === "R") board.take(side);
  });

  return () => {
    const { nums, ply } = board.shown;
    const at = position(board.shown);
    const folded = nums.length > MAX_UNFOLDED;
    if (shape.nums !== nums) {
      shape = measure(nums);
      drawOverview(findAs(SVGElement, "path", overview), shape);
    }
    const room = Math.max(MIN_COLUMNS, Math.floor(row.clientWidth / shape.tileWidth));
    overview.hidden = !folded;
    overview.style.setProperty("--left", String(at.left / nums.length));
    overview.style.setProperty("--right", String(1 - (at.right + 1) / nums.length));

    const indices = folded ? fold(at, nums.length, room) : range(0, nums.length);
    const lines = Math.ceil(indices.length / room);
    const skipped = indices[indices.length - 1] - indices[0] + 2 - indices.length;
    const zero = shape.scale(0n);
    row.style.setProperty("--columns", String(Math.ceil(indices.length / lines)));
    row.style.setProperty("--lines", String(lines));
    row.style.setProperty("--zero", String(zero));
    row.classList.toggle("playable", board.canTake);
    row.classList.toggle("roomy", indices.length * 1.6 <= room);

    drawEach(row, "#tile", indices, (tile, index) => {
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
    });
  };
}

/** @param {readonly bigint[]} nums */
function measure(nums) {
  const longest = Math.max(2, ...nums.map((number) => String(number).length));
  return { nums, scale: scaleOf(nums), tileWidth: DIGIT_PX * (Math.min(longest, MAX_LABEL_LENGTH) + 1) };
}

/**
 * The indices to show in `room` columns: both ends, the latest numbers taken beyond them, and a GAP between.
 * @type {(at: Position, length: number, room: number) => number[]}
 */
function fold({ left, right }, length, room) {
  const half = Math.floor((Math.min(room, MAX_UNFOLDED) - 1) / 2);
  const behind = Math.max(1, Math.floor(half / 4));
  const [first, last] = [Math.max(0, left - behind), Math.min(length, right + 1 + behind)];
  const width = 2 * half + 1;
  if (last - first > width) return [...range(first, first + half), GAP, ...range(last - half, last)];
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
