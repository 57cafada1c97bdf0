import { expect, scattered, test } from "./fixtures.js";

test("lists are read with the usual separators and brackets", async ({ board }) => {
  await board.open("nums=9");
  for (const [text, numbers] of [
    ["1 -2  3", ["1", "−2", "3"]],
    [" [4, +5,\n−6,] ", ["4", "5", "−6"]],
    ["7,8,9", ["7", "8", "9"]],
    ["(1; 2)", ["1", "2"]],
    ["3\t4\n5\n", ["3", "4", "5"]],
    ["{1,500 2}", ["1", "500", "2"]],
  ]) {
    await board.enter(text);
    await expect(board.numbers).toHaveText(numbers);
  }
});

test("bad input is explained, and the game is kept", async ({ board, page }) => {
  await board.open("nums=6,2,8&played=L");
  for (const [text, message] of [
    [" ", "at least one number"],
    ["[]", "at least one number"],
    ["1 2.5", "Number 2, “2.5”, is a decimal"],
    ["1 2 1O", "Number 3, “1O”, is not a whole number"],
    ["1e3", "not a whole number"],
    ["1,,2", "Number 2 is missing"],
    ["[1, 2", "one pair of brackets"],
    ["12 1,500", "“1,500” has two readings"],
    ["1,000", "“1,000” has two readings"],
    ["9223372036854775807 -1", "too large"],
    ["1 ".repeat(10_001), "up to 10,000 numbers, and this game has 10,001"],
  ]) {
    await board.enter(text);
    await expect(page.locator("#numbers-problem")).toContainText(message);
  }
  await board.expectAddress("nums=6,2,8&played=L");
  await board.expectAccessible();
  await board.enter("1 2");
  await expect(page.locator("#numbers-problem")).toBeEmpty();
});

test("numbers stay exact past 2^53", async ({ board, page }) => {
  await board.open("nums=1&show=hints,review");
  await board.enter("4611686018427387903 1 4611686018427387902");
  await expect(board.margins).toHaveText(["+2", "0"]);
  await board.press("d", "d", "a");
  await page.reload();
  await expect(board.scores).toHaveText(["9223372036854775805", "1"]);
  await expect(board.headline).toHaveText("Player one wins by 9223372036854775804");
  await expect(page.locator("[data-figure=lost] td")).toHaveText(["1", "4611686018427387902"]);
});

test("10,000 numbers are played, replayed and reviewed on a small page", async ({ board, page }) => {
  const nums = scattered(10_000);
  await board.open("nums=1&show=hints,review");
  await board.enter(nums.join(" "));
  await page.locator("[data-end=R]").click();
  await expect(board.scores.first()).toHaveText(String(nums.at(-1)).replace("-", "−"));
  await expect(page.locator(".gap")).toHaveText(/9,9\d\d more/);
  await board.press("p");
  await page.getByLabel("Speed").selectOption("500");
  await expect(page.locator("#ply-count")).toHaveText(/^\d{3} \/ 10,000|^\d,\d{3} \/ 10,000/);
  await board.button("Last move").click();
  await board.button("Play on from here").click();
  await page.reload();
  await board.expectPly(10_000, 10_000);
  await expect(page.locator("#review")).toHaveAttribute("aria-busy", "false");
  await expect(page.locator("[data-figure=accuracy] .two")).toContainText("100%");
  expect(await page.locator("*").count()).toBeLessThan(1500);
  await board.press("ArrowLeft");
  await board.expectPly(9999, 10_000);
});
