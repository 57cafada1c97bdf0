import { STREAM, envelope, expect, scattered, test } from "./fixtures.js";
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
  await board.expectAddress("nums=6,2,8,11&played=R&by=W&show=hints");
});

test("a replay whose stream breaks is resumed", async ({ board, page }) => {
  const move = { ply: 1, side: "SIDE_RIGHT", evaluation: { marginIfLeft: "1", marginIfRight: "7" } };
  const broken = { contentType: STREAM, body: envelope(0, { moves: [move] }) };
  await page.route("**/Trace", (route) => route.fulfill(broken), { times: 1 });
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
    "Move 3, by player one (computer, perfect). Blunder: it loses 4 points and the game, and left was best.",
  );
  await board.button("Retry from this mistake").click();
  await board.expectAddress("nums=6,2,8,11&played=RR&by=PY&you=one&level=perfect&show=review");
  await board.end("left").click();
  await expect(board.moves.locator(".mark")).toHaveText(["", "", "!", ""]);
  await expect(page.locator("[data-figure=accuracy] td")).toHaveText(["100% (2 of 2)", "100% (1 of 1)"]);
});

test("a retry says when sides switch, and one action or one Back ends it", async ({ board, page }) => {
  const reviewed = `nums=${scattered(140)}&played=${"L".repeat(140)}&ply=2&you=one&level=easy&show=review`;
  for (const leave of [() => board.button("Back to the reviewed game").click(), () => page.goBack()]) {
    await board.open(reviewed);
    await board.button("Retry from this mistake").click();
    await expect(page.locator("#retry-text")).toContainText("It was the computer’s, so you now play player two");
    await page.getByRole("radio", { name: "Both" }).check();
    await board.press(..."ad".repeat(30));
    await page.reload();
    await board.expectPly(61, 61);
    await board.expectAccessible();
    await leave();
    await board.expectAddress(reviewed);
    await expect(page.locator("#retrying")).toBeHidden();
  }
});

test("best play does not count in the review", async ({ board, page }) => {
  const accuracy = page.locator("[data-figure=accuracy] td");
  await board.open(`nums=${scattered(12)}&played=LLLL&show=review`);
  await expect(page.locator("#chart")).toBeVisible();
  const before = await accuracy.allTextContents();
  await board.press("p", "p");
  await board.expectPly(4, 12);
  await board.press("End");
  await expect(page.locator("#review")).toHaveAttribute("aria-busy", "false");
  await expect(accuracy).toHaveText(before);
  await expect(board.button("Retry from this mistake")).toBeDisabled();
});

test("a long game's one blunder is marked, and every move is on a page", async ({ board, page }) => {
  // The first move gives away 2 points and the game. The third is a far costlier mistake.
  const nums = [0, 0, 0, ...Array(93).fill(0), 500, 0, 502];
  await board.open(`nums=${nums}&played=LR${"L".repeat(97)}&ply=0&show=review`);
  await expect(page.locator("#review")).toHaveAttribute("aria-busy", "false");
  await expect(page.locator("#chart .mark").first()).toHaveText("??");
  await expect(board.button("Earlier moves")).toBeDisabled();
  await board.button("Later moves").click({ clickCount: 2 });
  await expect(page.locator("#moves-page")).toHaveText("81–99 of 99");
  await board.moves.last().click();
  await board.expectPly(99, 99);
});
