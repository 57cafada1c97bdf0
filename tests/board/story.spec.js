// What has been played, and by whom, is never rewritten.

import { expect, scattered, test } from "./fixtures.js";

const FINISHED = "nums=6,2,8,11,5,3&played=RLLLLL&you=one&level=perfect";

test("a move that is made again keeps the later moves", async ({ board }) => {
  await board.open(FINISHED);
  await board.press("Home", "d");
  await board.expectPly(2, 6);
  await board.press("a", "End");
  await board.expectAddress(FINISHED);
});

test("another side or level does not change who played a finished game", async ({ board, page }) => {
  await board.open(FINISHED);
  const expectStory = async () => {
    await expect(board.headline).toHaveText("You lose by 3");
    await expect(page.locator(".who")).toHaveText(["You", "Computer, perfect"]);
  };
  await expectStory();
  await page.getByLabel("Computer", { exact: true }).selectOption("easy");
  for (const name of ["Two", "Both"]) {
    await page.getByRole("radio", { name }).check();
    await expectStory();
    await page.reload();
    await expectStory();
  }
});

test("watched moves are not the player's", async ({ board, page }) => {
  await board.open("nums=6,2,8,11,5,3&played=R&show=review");
  await board.press("p", "p");
  await board.expectPly(1, 6);
  await board.press("End");
  await board.button("Play on from here").click();
  await page.reload();
  await expect(page.locator("[data-figure=accuracy] td")).toHaveText(["0% (0 of 1)", "No choices"]);
  await expect(page.locator(".who")).toHaveText(["You + Best play", "Best play"]);
});

test("a retry's side ends with it, and its notice says whose move it was", async ({ board, page }) => {
  const notice = page.locator("#retry-text");
  await board.open("nums=1,1,1,9&played=LL&you=one&level=perfect&show=review");
  await board.button("Retry from this mistake").click();
  await expect(notice).toHaveText("You are retrying move 2. It was the computer’s, so you now play player two.");
  await board.press("m", "t");
  await expect(notice).toHaveText("You are retrying move 1.");

  await board.open("nums=1,1,1,9&played=LL&by=YY&you=one&level=perfect&show=review");
  await board.button("Retry from this mistake").click();
  await expect(notice).toHaveText("You are retrying move 2. You now play player two.");
  await board.press("n");
  await expect(board.numbers).toHaveCount(12);
  await expect(page.getByRole("radio", { name: "One" })).toBeChecked();
});

test("a move that leaves the reviewed game keeps that game", async ({ board }) => {
  const reviewed = `nums=${scattered(12)}&played=${"L".repeat(12)}&you=one&level=perfect&show=review`;
  await board.open(reviewed);
  await board.moves.nth(1).click();
  await board.end("right").click();
  await board.button("Back to the reviewed game").click();
  await board.expectPly(2, 12);

  await board.open("nums=1,1,1,9&played=LLLL&ply=1&you=one&level=perfect&show=review");
  await board.button("Let the computer move").click();
  await board.expectPly(2, 2);
  await board.button("Back to the reviewed game").click();
  await board.expectPly(1, 4);
});

test("“Try again” deals only if the deal is the last thing that was asked for", async ({ board, startServer }) => {
  board.failedRequest = /ERR_CONNECTION_(REFUSED|RESET)|ERR_EMPTY_RESPONSE/;
  const server = await startServer();
  await board.open("nums=6,2,8,11&played=R", server);
  await server.stop();
  await board.press("n");
  await expect(board.problem).toContainText("cannot be reached");
  await board.press("p", "p");
  await expect(board.problem).toContainText("once it is back. Your game is kept.");
  await server.start();
  await board.button("Try again").click();
  await board.expectPly(1, 4);
  await board.expectAddress("nums=6,2,8,11&played=R");

  await server.stop();
  await board.press("n");
  await expect(board.problem).toContainText("No puzzle was dealt");
  await server.start();
  await board.button("Try again").click();
  await expect(board.numbers).toHaveCount(12);
});
