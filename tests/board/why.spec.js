import { expect, picker, scattered, test } from "./fixtures.js";
import { commandLine } from "./server.js";

/** Each block on the row, as the command line gives it. */
const shownBlocks = (page) =>
  page.locator("#row .block:not(.absent)").evaluateAll((parts) => {
    const blocks = [];
    parts.forEach((part, start) => {
      if (part.matches(".first")) blocks.push({ start, length: 0, worth: "" });
      blocks.at(-1).length++;
      blocks.at(-1).worth += part.querySelector(".worth").textContent.replace("−", "-");
    });
    return blocks;
  });

test("the blocks are the command line's along whole games", async ({ board, page }) => {
  const pick = picker(2);
  const ties = Array.from({ length: 15 }, () => pick([-2, -1, 0, 1, 1, 2]));
  for (const nums of [scattered(14), ties, [3, 3, 3, 3]]) {
    await board.open(`nums=${nums}&show=hints,why`);
    const expectBlocks = async (rest) => {
      const { blocks, prediction } = JSON.parse(commandLine("why", "--json", `[${rest}]`));
      await expect.poll(() => shownBlocks(page), { intervals: [20] }).toEqual(blocks);
      const isEven = prediction.evaluation.marginIfLeft === prediction.evaluation.marginIfRight;
      const side = prediction.bestSide === "SIDE_LEFT" ? "left" : "right";
      await expect(page.locator("#why-title")).toContainText(isEven ? "either end" : `The ${side} end block`);
    };
    const rests = [nums];
    while (rests.at(-1).length > 0) {
      await expectBlocks(rests.at(-1));
      const key = pick(["a", "d"]);
      await board.press(key);
      rests.push(key === "a" ? rests.at(-1).slice(1) : rests.at(-1).slice(0, -1));
    }
    await expect(page.locator("#why-title")).toContainText("No numbers are left");
    await board.press("ArrowLeft", "ArrowLeft", "ArrowLeft");
    await expectBlocks(rests.at(-4));
  }
});

test("the fusions are stepped through, until a move is made", async ({ board, page }) => {
  await board.open("nums=6,1,5,3,9,7,1,5");
  await board.button("Why").click();
  await board.expectAddress("nums=6,1,5,3,9,7,1,5&show=why");
  await expect(page.locator("#why-count")).toHaveText("2 fusions");
  for (const [title, worths] of [
    ["5 is a peak, between 1 and 3", "6 1 5 3 9 7 1 5"],
    ["worth 1 − 5 + 3 = −1", "6 −1 9 7 1 5"],
    ["9 is a peak, between −1 and 7", "6 −1 9 7 1 5"],
    ["worth −1 − 9 + 7 = −3", "6 −3 1 5"],
    ["The left end block is better for player one: it is worth 6, and the other 5", "6 −3 1 5"],
  ]) {
    await page.locator("#why-next").click();
    await expect(page.locator("#why-title")).toContainText(title);
    await expect(board.worths).toHaveText(worths.split(" "));
  }
  await expect(page.locator("#why-text")).toContainText("player one gains 6 − 5 + 1 − (−3) = +5");
  await board.press(",", ",");
  await expect(page.locator("[data-role=peak] .worth")).toHaveText("9");
  await board.expectAccessible();
  await board.press("a");
  await expect(page.locator("#why-title")).toContainText("The end blocks are worth −3 and 5");
});

test("past its limit it says so, and in a folded row it shows the fusion", async ({ board, page }) => {
  await board.open(`nums=${scattered(501)}&show=why`);
  await expect(page.locator("#why-title")).toContainText("up to 500 numbers, and 501 are left");
  await board.press("a");
  await expect(page.locator("#why-title")).toContainText("end block is better");
  await board.press(",");
  await expect(page.locator("[data-role=fused] .worth:not(:empty)")).toHaveCount(1);
});

test("a peak is shown in a folded row, however long its neighbours are", async ({ board, page }) => {
  await page.setViewportSize({ width: 360, height: 640 });
  await board.open(`nums=${scattered(120)}&show=why`);
  await expect(page.locator("#why-title")).toContainText("end block");
  for (let fusion = 0; fusion < 40; fusion++) {
    await board.press(",", ",");
    await expect(page.locator("#why-title")).toContainText("is a peak");
    await expect(page.locator("[data-role=peak] .sign:not(:empty)")).toHaveCount(1);
  }
});

test("ends that come to the same are not called better", async ({ board, page }) => {
  await board.open("nums=1,5,3,9,7,1,5&show=hints,why");
  await expect(page.locator(".end .verdict")).toHaveText(["Equal", "Equal"]);
  await expect(page.locator("#why-title")).toContainText("but here either end will do for player one");
});

test("at a mistake in the review, Why and Hints explain that mistake", async ({ board, page }) => {
  const [title, text, hint] = ["#why-title", "#why-text", "#mistake-hint"].map((selector) => page.locator(selector));
  await board.open("nums=6,2,8,11&played=RLLL&ply=0&show=hints,why,review");
  await board.button("Next mistake").click();
  await expect(title).toHaveText(
    "Player two erred at move 2. The right end block was better: it is worth 8, and the other 6.",
  );
  await expect(board.worths).toHaveText(["6", "2", "8"]);
  await expect(text).toContainText(
    "player two gains 8 − 6 + 2 = +4. Player one’s margin then goes from +11 to 11 − 4 = +7.",
  );
  await expect(hint).toHaveText("Move 2: player two took the left end, for a final +11. ★ The right gave +7.");
  await expect(board.margins.first()).toBeHidden();

  // In play, the next move is what matters.
  await board.button("Retry from this mistake").click();
  await board.press("a");
  await expect(page.locator("#comment")).toContainText("Mistake");
  await expect(title).toContainText("is better for player one");
  await expect(board.margins).toHaveText(["−1", "+11"]);
});

test("an undo or a reload in mid-play keeps the hints for the next move", async ({ board, page }) => {
  await board.open("nums=6,4,9,7,1,5,3,8&played=LLLL&you=one&show=hints,why,review");
  await board.press("ArrowLeft");
  await expect(page.locator("#comment")).toContainText("Move 2, by player two");
  await expect(board.end("left")).toContainText("★ Best");
  await board.open("nums=6,2,8,11&played=L&show=hints,why,review");
  await page.reload();
  await expect(page.locator("#comment")).toContainText("Mistake");
  await expect(page.locator("#why-title")).toContainText("is better for player two");
});
