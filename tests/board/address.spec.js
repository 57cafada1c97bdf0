import { expect, test } from "./fixtures.js";

// People have stored such addresses. Add to this list, and never change it.
const PINNED = [
  ["nums=1,5&played=LR&by=HW&you=one", { owners: ["P1", "P2"], ply: [2, 2], who: ["Computer, hard", "Best play"] }],
  ["nums=1,5,2", { owners: ["", "", ""], ply: [0, 0], who: ["You", "You"] }],
  ["nums=1,-5,2&played=RL", { owners: ["P2", "", "P1"], ply: [2, 2], who: ["You", "You"] }],
  ["nums=1%2C5%2C2&you=one", { owners: ["", "", ""], ply: [0, 0], who: ["You", "Computer, medium"] }],
  [
    "show=review,hints&seed=7&level=hard&you=two&ply=1&played=LRL&nums=6,2,8,11",
    { owners: ["P1", "", "", ""], ply: [1, 3], who: ["Computer, hard", "You"], switches: ["Hints", "Review"] },
  ],
];

test("stored addresses open as they always did", async ({ board, page }) => {
  for (const [fragment, { owners, ply, who, switches = [] }] of PINNED) {
    await board.open(fragment);
    await expect(board.owners).toHaveText(owners);
    await board.expectPly(...ply);
    await expect(page.locator(".who")).toHaveText(who);
    await expect(page.getByRole("button", { pressed: true })).toHaveText(switches);
    await expect(board.problem).toBeHidden();
  }
  await board.expectAddress("nums=6,2,8,11&played=LRL&ply=1&you=two&level=hard&seed=7&show=hints,review");
});

test("reload, back and forward follow the game", async ({ board, page }) => {
  await board.open("nums=6,2,8,11");
  await board.press("d", "a", "ArrowLeft", "h");
  await page.reload();
  await board.expectPly(1, 2);
  await expect(board.margins).toHaveText(["+11", "+7"]);
  await board.enter("4 5");
  await page.goBack();
  await board.expectPly(1, 2);
  await page.goBack();
  await board.expectPly(1, 1);
  await page.goBack();
  await board.expectPly(0, 0);
  await page.goForward();
  await expect(board.scores).toHaveText(["11", "0"]);
});

test("the address has each move at once, and catches up with a held key", async ({ board, page }) => {
  const nums = Array(300).fill(1);
  await board.open(`nums=${nums}`);
  const lags = await page.evaluate(() => {
    const send = (type, key, repeat) =>
      document.body.dispatchEvent(new KeyboardEvent(type, { key, repeat, bubbles: true }));
    let lags = 0;
    for (let move = 1; move <= 120; move++) {
      send("keydown", "a");
      lags += !location.hash.endsWith(`=${"L".repeat(move)}`);
    }
    for (let step = 0; step < 100; step++) send("keydown", "ArrowLeft", true);
    send("keyup", "ArrowLeft");
    return lags + !location.hash.endsWith("&ply=20");
  });
  expect(lags).toBe(0);
});

test("the level and the seed outlive a game for both", async ({ board, page }) => {
  await board.open("nums=6,2,8&you=one&seed=7");
  await page.getByLabel("Computer").selectOption("hard");
  await page.getByRole("radio", { name: "Both" }).check();
  await page.reload();
  await page.getByRole("radio", { name: "One" }).check();
  await board.expectAddress("nums=6,2,8&you=one&level=hard&seed=7");
});

test("a game after a question mark is opened too", async ({ board, page, server }) => {
  await page.goto(`${server.url}?nums=1,5,2&played=L`);
  await expect(board.owners).toHaveText(["P1", "", ""]);
  await expect(page).toHaveURL(`${server.url}#nums=1,5,2&played=L`);
  await page.goto(`${server.url}?from=mail#nums=1,5,2&played=R`);
  await expect(board.owners).toHaveText(["", "", "P1"]);
  for (const [query, key] of [
    ["nums=6,2,8,11&playd=RR", "playd"],
    ["num=6,2,8,11", "num"],
    ["nums=6,2,8,11&amp;played=RR", "amp;played"],
  ]) {
    await page.goto(`${server.url}?${query}`);
    await expect(board.problem).toContainText(`“${key}” is not a key`);
  }
  await page.goto(`${server.url}?nums=1,5,2#nums=7`);
  await expect(board.problem).toContainText("“nums” is given twice");
});

test("a bad address is explained, and the game is kept", async ({ board, page }) => {
  await board.open("nums=6,2,8");
  for (const [fragment, message] of [
    ["played=L", "needs at least one number"],
    ["nums=1,,2", "Number 2 is missing"],
    ["nums=1,2.5", "is a decimal"],
    [`nums=${"7".repeat(200_000)}`, "too many for a number"],
    ["nums=1&nums=2", "given twice"],
    ["nums=1&colour=red", "“colour” is not a key"],
    ["nums=1,2&played=LX", "letters L and R"],
    ["nums=1&played=LL", "more moves than numbers"],
    ["nums=1,2&played=L&ply=2", "from 0 to 1"],
    ["nums=1,2&played=L&by=YY", "one letter for each move"],
    ["nums=1,2&played=L&by=X", "“by” takes Y, W,"],
    ["nums=1&you=three", "one, two or both"],
    ["nums=1&level=", "“level” takes"],
    ["nums=1&seed=18446744073709551616", "“seed” takes"],
    ["nums=1&show=all", "hints, why or review"],
    ["nums=%E0%A4%A", "not a whole number"],
    ["nums=<img/src/onerror=alert(1)>", "“<img/src/onerror=alert(1)>”"],
  ]) {
    await board.open(fragment);
    await expect(board.problem).toContainText(message);
    await expect(board.numbers).toHaveText(["6", "2", "8"]);
  }
  await expect(page.locator("main img")).toHaveCount(0);
  await page.reload();
  await expect(board.problem).toContainText("cannot be opened");
  await board.expectAccessible();
  await board.button("Keep the game below").click();
  await expect(board.problem).toBeHidden();
  await expect(page).toHaveURL(/#nums=\d+,/);
});

test("an address that does not open stays in the history", async ({ board, page }) => {
  await board.open("nums=6,2,8");
  await board.open("nums=1,5,x");
  await expect(board.problem).toBeVisible();
  await board.press("h");
  await board.expectAddress("nums=6,2,8&show=hints");
  await page.goBack();
  await board.expectAddress("nums=1,5,x");
});

test("a retry that has ended on the same moves stays ended", async ({ board, page }) => {
  await board.open("nums=1,1,1,9&played=LL&show=review");
  await board.button("Retry from this mistake").click();
  await board.press("a");
  await board.button("Back to the reviewed game").click();
  await page.reload();
  await board.expectPly(2, 2);
  await expect(page.locator("#retrying")).toBeHidden();
});

test("the computer waits while a bad address is explained", async ({ board }) => {
  const call = await board.hold("ChooseMove");
  await board.open("nums=6,2,8&you=two");
  const route = await call();
  await board.open("nums=1,x");
  await route.continue();
  await expect(board.headline).toHaveText("The computer waits");
  await expect(board.problem).toContainText("“x”");
  await board.button("Keep the game below").click();
  await board.expectPly(1, 1);
});
