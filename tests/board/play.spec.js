import { expect, test } from "./fixtures.js";

test("it opens on a game against the computer, and loads nothing from elsewhere", async ({ board, page, server }) => {
  const requests = [];
  page.on("request", (request) => requests.push(request.url()));
  const response = await board.open();
  expect(response.headers()["content-security-policy"]).toContain("default-src 'none'");
  await expect(board.numbers).toHaveCount(12);
  await expect(board.headline).toHaveText("Your move");
  await board.end("left").click();
  await board.expectPly(2, 2);
  await expect(board.headline).toHaveText("Your move");
  expect(requests.filter((url) => !url.startsWith(server.url))).toEqual([]);
});

test("both sides are played by clicks, and the row shows who took what", async ({ board }) => {
  await board.open("nums=6,2,8,11");
  await board.tiles.nth(1).click();
  await board.expectPly(0, 0);
  await board.tiles.nth(3).click();
  await expect(board.headline).toHaveText("Player two to move");
  await board.tiles.nth(0).click();
  await expect(board.owners).toHaveText(["P2", "", "", "P1"]);
  await board.end("right").click();
  await board.tiles.nth(1).click();
  await expect(board.scores).toHaveText(["19", "8"]);
  await expect(board.headline).toHaveText("Player one wins by 11");
  await expect(board.end("left")).toBeHidden();
});

test("a finished game says who won, and offers the review and the next puzzle", async ({ board, page }) => {
  for (const [fragment, result] of [
    ["nums=6,2&played=LL&you=one", "You win by 4"],
    ["nums=2,2&played=LL&you=one", "You win on a tie"],
    ["nums=2,2&played=LL&you=two", "You lose on a tie"],
    ["nums=2,6&played=LL&you=one", "You lose by 4"],
  ]) {
    await board.open(fragment);
    await expect(board.headline).toHaveText(result);
  }
  await board.button("Review this game").click();
  await expect(page.locator("#chart")).toBeVisible();
  await board.expectAccessible();
  await board.button("Next puzzle").click();
  await expect(board.numbers).toHaveCount(12);
});

test("the greedy computer takes the larger end", async ({ board }) => {
  await board.open("nums=3,100,1,2&you=two&level=greedy");
  await expect(board.owners).toHaveText(["P1", "", "", ""]);
});

test("bars show sizes and signs", async ({ board, page }) => {
  await board.open("nums=40,-20,10");
  const [large, negative, small] = await page
    .locator(".bar")
    .evaluateAll((bars) => bars.map((bar) => bar.getBoundingClientRect().toJSON()));
  expect(large.height / small.height).toBeCloseTo(4, 1);
  expect(large.height / negative.height).toBeCloseTo(2, 1);
  expect(negative.top).toBeCloseTo(large.bottom, 0);
  await expect(board.numbers).toHaveText(["40", "−20", "10"]);
});

test("the keyboard alone sets up and plays a game, and a tie goes to player one", async ({ board, page }) => {
  const tabTo = async (locator) => {
    for (let tabs = 0; tabs < 30 && !(await locator.evaluate((element) => element.matches(":focus"))); tabs++)
      await board.press("Tab");
    await expect(locator).toBeFocused();
  };
  await board.open();
  await tabTo(page.getByRole("radio", { name: "One" }));
  await board.press("ArrowRight", "ArrowRight");
  await tabTo(page.getByLabel("your own numbers"));
  await board.press("ControlOrMeta+a", "a", "d", "h");
  await expect(board.button("Hints")).toHaveAttribute("aria-pressed", "false");
  await board.press("ControlOrMeta+a", ..."1 2 3 4", "Enter", "a", "a", "d");
  await tabTo(board.end("left"));
  await board.press("Enter");
  await expect(board.headline).toHaveText("Player one wins on a tie");
  await expect(page.locator("#board")).toBeFocused();
  await board.press("Home", "ArrowRight", "ArrowRight", "ArrowLeft");
  await board.expectPly(1, 4);
  await board.press("End");
  await board.expectPly(4, 4);
});

test("the computer plays player one, and perfectly if asked", async ({ board }) => {
  await board.open("nums=6,2,8,11&you=two&level=perfect");
  await expect(board.owners).toHaveText(["", "", "", "P1"]);
  await board.end("right").click();
  await board.expectPly(3, 3);
  await board.end("left").click();
  await expect(board.headline).toHaveText("You lose by 7");
});

test("the chosen side and level reach the server, and its move is played", async ({ board, page }) => {
  await board.open("nums=5,9,1,7,3,8,2,6,4,10,12,11&seed=18446744073709551615");
  await expect(page.getByLabel("Computer")).toBeDisabled();
  await page.getByRole("radio", { name: "One" }).check();
  for (const [round, level] of ["beginner", "easy", "medium", "hard", "perfect"].entries()) {
    await page.getByLabel("Computer").selectOption(level);
    const answer = page.waitForResponse("**/ChooseMove");
    await board.end("left").click();
    const response = await answer;
    expect(response.request().postDataJSON()).toMatchObject({
      level: `LEVEL_${level.toUpperCase()}`,
      seed: "18446744073709551615",
    });
    const { chosenMove } = await response.json();
    await expect(board.moves.nth(2 * round + 1).locator(".number")).toHaveText(chosenMove.value);
  }
});

test("undo, redo and jumps keep the line until another move is made", async ({ board, page }) => {
  await board.open("nums=6,2,8,11,5&played=RLRL");
  await board.button("Undo").click();
  await expect(board.scores).toHaveText(["16", "6"]);
  await board.button("Redo").click();
  await expect(board.button("Redo")).toBeDisabled();
  await board.moves.nth(1).click();
  await expect(board.scores).toHaveText(["5", "6"]);
  await page.getByRole("slider").fill("0");
  await expect(board.button("Undo")).toBeDisabled();
  await board.end("right").click();
  await board.expectPly(1, 4);
  await board.end("right").click();
  await board.expectAddress("nums=6,2,8,11,5&played=RR");
});

test("against the computer, undo goes back to one's own turn, and the computer waits in the past", async ({
  board,
}) => {
  await board.open("nums=6,2,8,11,5,3&played=LLLL&you=one&level=perfect");
  await board.button("Undo").click();
  await board.expectPly(2, 4);
  await board.moves.first().click();
  await expect(board.end("left")).toBeDisabled();
  await expect(board.page.locator("#status")).toContainText("Redo its move, or let it move");
  await board.button("Let the computer move").click();
  await board.expectPly(2, 2);
});

test("a reply that is late for its game is dropped", async ({ board, page }) => {
  await page.route("**/ChooseMove", () => {}, { times: 1 });
  await board.open("nums=6,2,8,11&you=one");
  const asked = page.waitForRequest("**/ChooseMove");
  await board.press("a", "a");
  await asked;
  await board.expectPly(1, 1);
  const dropped = page.waitForEvent("requestfailed");
  await board.enter("1 2 3");
  await dropped;
  await board.expectPly(0, 0);
  await expect(board.problem).toBeHidden();
});

test("a puzzle is dealt by difficulty and length", async ({ board, page }) => {
  await board.open("nums=1,2&played=L");
  for (const [difficulty, length] of [
    ["easy", 8],
    ["medium", 13],
    ["hard", 64],
  ]) {
    await page.getByLabel("Puzzle").selectOption(difficulty);
    await page.getByLabel("Length").fill(String(length));
    const answer = page.waitForResponse("**/Deal");
    await board.button("Deal").click();
    const response = await answer;
    expect(response.request().postDataJSON()).toMatchObject({
      difficulty: `DIFFICULTY_${difficulty.toUpperCase()}`,
      length,
    });
    await expect(board.numbers).toHaveText((await response.json()).nums);
    await board.expectPly(0, 0);
  }
});
