// No move is made that nobody meant.

import { expect, test } from "./fixtures.js";

const GAME = "nums=6,2,8,11,5,3&played=LL&you=one&level=perfect";

test("a click on a side leaves the arrow keys to undo", async ({ board, page }) => {
  await page.clock.install({ time: 0 });
  await board.open(GAME);
  await page.clock.pauseAt(600_000);
  for (const name of ["One", "Two"]) await page.locator(".choices label", { hasText: name }).click();
  await expect(board.headline).toHaveText("The computer waits");
  await board.press("ArrowLeft");
  await page.clock.runFor(5000);
  await board.expectAddress("nums=6,2,8,11,5,3&played=LL&ply=1&you=two&level=perfect");
  await page.clock.resume();
});

test("arrowing through the sides moves for nobody until the choice has settled", async ({ board, page }) => {
  const calls = [];
  page.on("request", (request) => request.url().endsWith("ChooseMove") && calls.push(request));
  await page.clock.install();
  await board.open(GAME);
  await page.getByRole("radio", { name: "One" }).focus();
  for (const key of ["ArrowRight", "ArrowRight", "ArrowLeft", "Tab", "ArrowUp"]) {
    await board.press(key);
    await page.clock.runFor(5000);
  }
  await expect(page.locator("#status")).toContainText("Finish your choice");
  expect(calls).toEqual([]);
  await board.press("Tab");
  await board.expectPly(3, 3);
  expect(calls.map((call) => call.postDataJSON().level)).toEqual(["LEVEL_HARD"]);
});

test("a held key or a double click is one move", async ({ board, page }) => {
  await board.open("nums=6,2,8,11,5,3,9,4,7&show=review");
  const hold = async (key) => {
    for (let repeat = 0; repeat < 5; repeat++) await page.keyboard.down(key);
    await page.keyboard.up(key);
  };
  const acts = [
    () => hold("a"),
    () => board.end("left").dblclick(),
    () => hold("Enter"),
    () => page.locator("[data-end=R]").click({ clickCount: 3 }),
  ];
  for (const [before, act] of acts.entries()) {
    await act();
    await board.expectPly(before + 1, before + 1);
  }
  await hold("ArrowLeft");
  await board.expectPly(0, 4);

  // The last two moves are both mistakes.
  await board.open("nums=1,1,1,9&played=LL&show=review");
  await board.button("Retry from this mistake").dblclick();
  await board.expectPly(1, 1);
  await board.open("nums=1,2&played=L");
  await board.end("right").dblclick();
  await board.expectAddress("nums=1,2&played=LR");
});

test("the keys work after a menu was used", async ({ board, page }) => {
  await board.open(GAME);
  const level = page.getByLabel("Computer");
  await level.focus();
  await level.selectOption("easy");
  await board.press("h", "m", "ArrowLeft");
  await board.expectAddress("nums=6,2,8,11,5,3&played=LL&ply=0&you=one&level=easy&show=hints");
});

test("typing a choice in a menu takes no number", async ({ board, page }) => {
  for (const level of ["easy", "hard", "medium", "greedy", "beginner"]) {
    await board.open(GAME);
    await page.reload();
    await page.getByLabel("Computer").focus();
    await page.keyboard.type(level);
    await board.expectPly(2, 2);
    await expect(board.tiles).toHaveCount(6);
  }
});

test("going on from a side to the level keeps the computer waiting", async ({ board, page }) => {
  await page.clock.install({ time: 0 });
  await board.open(GAME);
  await page.clock.pauseAt(600_000);
  await page.locator(".choices label", { hasText: "Two" }).click();
  await page.getByLabel("Computer").focus();
  await page.clock.runFor(5000);
  await expect(board.headline).toHaveText("The computer waits");
  await page.getByLabel("Computer").selectOption("easy");
  await page.clock.resume();
  await board.expectPly(3, 3);
});
