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
  await board.expectAddress("nums=6,2,8,11,5,3&played=LL&by=YP&ply=1&you=two&level=perfect");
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
    () => page.locator("[data-end=R]").dblclick(),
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

test("more quick clicks than two are a move each", async ({ board }) => {
  await board.open("nums=6,2,8,11,5,3");
  await board.end("left").click({ clickCount: 4 });
  await board.expectPly(4, 4);
  await board.end("right").click({ clickCount: 4 });
  await board.expectAddress("nums=6,2,8,11,5,3&played=LLLLRR");
});

test("a menu keeps the keys that are typed in it", async ({ board, page }) => {
  for (const [level, difficulty] of [
    ["greedy", "hard"],
    ["medium", "easy"],
    ["perfect", "medium"],
  ]) {
    await board.open("nums=6,2,8,11&you=one&level=beginner");
    await page.reload();
    await page.getByLabel("Computer").focus();
    await page.keyboard.type(level);
    await board.press("Tab");
    await page.keyboard.type(difficulty);
    await expect(page.getByLabel("Puzzle")).toHaveValue(difficulty);
    await board.expectAddress(`nums=6,2,8,11&you=one&level=${level}`);
  }
});

test("a click on a block takes no number", async ({ board, page }) => {
  await board.open("nums=6,2,8,11&show=why");
  await page.locator("[data-end=L] .worth:not(:empty)").click();
  await page.locator("[data-end=R] .number").click();
  await board.expectAddress("nums=6,2,8,11&played=R&show=why");
});

test("no move is made while a puzzle is on its way", async ({ board }) => {
  const call = await board.hold("Deal");
  await board.open(GAME);
  await board.press("n", "a");
  await board.expectPly(2, 2);
  await (await call()).continue();
  await expect(board.numbers).toHaveCount(12);
});

test("a puzzle that comes late leaves what is being typed", async ({ board, page }) => {
  const [call, box] = [await board.hold("Deal"), page.getByLabel("your own numbers")];
  await board.open(GAME);
  await board.press("n");
  await box.click();
  await page.keyboard.type("1 2");
  await (await call()).continue();
  await expect(board.numbers).toHaveCount(12);
  await page.keyboard.type(" 3");
  await expect(box).toHaveValue("1 2 3");
});

test("a question for a token takes no keys, and moves nothing", async ({ board, guardedServer }) => {
  board.failedRequest = /status of 401/;
  await board.open("nums=6,2,8,11", guardedServer);
  const place = await board.end("left").boundingBox();
  await board.press("h");
  await expect(board.problem).toContainText("needs a token");
  expect(await board.end("left").boundingBox()).toEqual(place);
  await board.press("a");
  await board.expectPly(1, 1);
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 360, height: 640 }, hasTouch: true });

  test("a double tap on “Try again” does not hit what was under it", async ({ board, page }) => {
    board.failedRequest = /ERR_FAILED/;
    await page.route("**/Predict", (route) => route.abort(), { times: 1 });
    await board.open("nums=6,2,8,11&show=hints");
    const box = await board.button("Try again").boundingBox();
    const [x, y] = [box.x + box.width / 2, box.y + box.height / 2];
    await page.locator("#take-left").evaluate((end, y) => scrollBy(0, end.getBoundingClientRect().top + 40 - y), y);
    await Promise.all([1, 2].map(() => page.touchscreen.tap(x, y)));
    await expect(board.margins).toHaveText(["+1", "+7"]);
    await board.expectPly(0, 0);
  });
});

test("the computer waits while the level's menu is open, and no longer", async ({ board, page }) => {
  await page.clock.install({ time: 0 });
  await board.open(GAME);
  await page.clock.pauseAt(600_000);
  await page.locator(".choices label", { hasText: "Two" }).click();
  await page.getByLabel("Computer").click();
  await page.clock.runFor(5000);
  await expect(board.headline).toHaveText("The computer waits");
  await page.locator("h1").click();
  await page.getByLabel("Computer").focus();
  await page.clock.resume();
  await board.expectPly(3, 3);
});
