import { envelope, expect, scattered, test } from "./fixtures.js";
import { commandLine } from "./server.js";

test("hints give each end's final margin and the best move", async ({ board, page }) => {
  const verdicts = page.locator(".end .verdict");
  await board.open("nums=6,2,8,11");
  await expect(board.margins.first()).toBeHidden();
  await board.button("Hints").click();
  await expect(board.margins).toHaveText(["+1", "+7"]);
  await expect(verdicts).toHaveText(["", "★ Best"]);
  await board.press("d");
  await expect(board.margins).toHaveText(["+11", "+7"]);
  await expect(verdicts).toHaveText(["", "★ Best"]);
  await board.press("d");
  await expect(board.end("right")).toContainText("Player two wins by 1");
  await board.press("a");
  await expect(verdicts).toHaveText(["Equal", "Equal"]);
  await board.press("Home", "a");
  await expect(board.margins).toHaveText(["+7", "+1"]);
  await board.press("h");
  await expect(board.margins.first()).toBeHidden();
});

test("the replay plays, pauses, steps and changes speed", async ({ board, page }) => {
  const nums = scattered(12);
  await page.clock.install({ time: 0 });
  await board.open(`nums=${nums}&played=LL`);
  await page.clock.pauseAt(600_000);
  await board.button("Watch best play").click();
  await board.expectPly(2, 12);
  await page.clock.runFor(2000);
  await board.expectPly(4, 12);
  await board.button("Pause").click();
  await page.clock.runFor(5000);
  await board.button("Step").click();
  await board.expectPly(5, 12);
  await board.button("Play").click();
  await page.getByLabel("Speed").selectOption("20");
  await page.clock.runFor(200);
  await board.expectPly(9, 12);
  await page.clock.runFor(1000);
  await expect(board.button("Play")).toBeVisible();
  const { prediction } = JSON.parse(commandLine("predict", "--json", "--played", "LL", `[${nums}]`));
  await expect(board.scores).toHaveText(
    [prediction.playerOneScore, prediction.playerTwoScore].map((score) => score.replace("-", "−")),
  );
  await page.clock.resume();
});

test("the replay leaves the game alone, unless one plays on from it", async ({ board }) => {
  await board.open("nums=6,2,8,11&played=LLL&ply=0&show=hints");
  await board.press("p", "p");
  await board.expectPly(0, 4);
  await board.press("ArrowRight");
  await expect(board.margins).toHaveText(["+11", "+7"]);
  await expect(board.end("left")).toBeDisabled();
  await board.expectAccessible();
  await board.press("Escape");
  await board.expectPly(0, 3);
  await board.press("p", "p");
  await board.button("Step").click();
  await board.button("Play on from here").click();
  await board.expectAddress("nums=6,2,8,11&played=R&show=hints");
});

test("a replay whose stream breaks is resumed", async ({ board, page }) => {
  const move = { ply: 1, side: "SIDE_RIGHT", evaluation: { marginIfLeft: "1", marginIfRight: "7" } };
  await page.route("**/Trace", (route) => route.fulfill({ body: envelope(0, { moves: [move] }) }), { times: 1 });
  await board.open("nums=6,2,8,11");
  await board.press("p");
  await expect(board.problem).toContainText("cannot be reached");
  await board.button("Try again").click();
  await expect(board.moves.locator(".number")).toHaveText(["11", "8", "6", "2"]);
  await expect(board.problem).toBeHidden();
});

test("the review's marks and figures are the command line's", async ({ board, page }) => {
  const [nums, played] = [[75, 37, 44, 95, 21, 59, 46, 19, 32, 88, 51, 53], "RLRRRRRRLLRR"];
  const printed = commandLine("review", "--played", played, ...nums);
  const marks = printed
    .split("\n")
    .filter((line) => /^ +\d+ +(one|two) /.test(line))
    .map((line) => line.match(/\?\?|\?|!/)?.[0] ?? "");
  expect(new Set(marks)).toEqual(new Set(["", "!", "?", "??"]));

  await board.open(`nums=${nums}&played=${played}`);
  await board.button("Review").click();
  await expect(board.moves.locator(".mark")).toHaveText(marks);
  await expect(page.locator("#chart .mark")).toHaveCount(marks.filter(Boolean).length);
  const figures = {
    accuracy: /\d+% \(.*?\)/g,
    mistake: /\d+(?= mistake)/g,
    blunder: /\d+(?= blunder)/g,
    lost: /\d+(?= points? lost)/g,
  };
  for (const [name, pattern] of Object.entries(figures)) {
    await expect(page.locator(`[data-figure=${name}] td`)).toHaveText(printed.match(pattern));
  }
});

test("a click on a mark of a long game's chart goes to that very move", async ({ board, page }) => {
  await board.open(`nums=${scattered(2000)}&played=${"LLR".repeat(666)}&show=review`);
  await expect(page.locator("#review")).toHaveAttribute("aria-busy", "false");
  const mark = page.locator("#chart .mark").last();
  await mark.click({ position: { x: 16, y: 10 } });
  await board.expectPly(Number(await mark.getAttribute("data-ply")), 1998);
  await expect(board.button("Retry from this mistake")).toBeEnabled();
});

test("the chart is clicked, and a mistake is retried", async ({ board, page }) => {
  await board.open("nums=6,2,8,11&played=RRRL&you=two&level=perfect&show=review");
  const plot = page.locator("#plot");
  await expect(plot).toBeVisible();
  await plot.click({ position: { x: (await plot.boundingBox()).width / 4, y: 10 } });
  await board.expectPly(1, 4);
  await expect(board.button("Retry from this mistake")).toBeDisabled();
  await board.button("Next mistake").click();
  await expect(page.locator("#comment")).toContainText(
    "Move 3. Blunder: it loses 4 points and the game, and left was best.",
  );
  await board.button("Retry from this mistake").click();
  await board.expectAddress("nums=6,2,8,11&played=RR&you=one&level=perfect&show=review");
  await board.end("left").click();
  await expect(board.moves.locator(".mark")).toHaveText(["", "", "!", ""]);
  await expect(page.locator("[data-figure=accuracy] td")).toHaveText(["100% (2 of 2)", "100% (1 of 1)"]);
});
