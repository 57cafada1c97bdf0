import { writeFileSync } from "node:fs";
import { envelope, expect, test } from "./fixtures.js";

test("a lost server is reported, and the game goes on when it is back", async ({ board, startServer }) => {
  board.failedRequest = /ERR_CONNECTION_(REFUSED|RESET)|ERR_EMPTY_RESPONSE/;
  const server = await startServer();
  await board.open("nums=6,2,8,11&you=one&level=perfect&show=hints,review", server);
  await expect(board.margins).toHaveText(["+1", "+7"]);
  await server.stop();
  await board.end("right").click();
  await expect(board.problem).toContainText("The server cannot be reached");
  await board.expectPly(1, 1);
  await board.expectAccessible();
  await server.start();
  await board.button("Try again").click();
  await expect(board.scores).toHaveText(["11", "8"]);
  await expect(board.margins).toHaveText(["+7", "−1"]);
  await expect(board.problem).toBeHidden();
});

test("a token is asked for, outlives a reload, and stays out of the address", async ({
  board,
  page,
  startServer,
}, testInfo) => {
  board.failedRequest = /status of 401/;
  const [file, token] = [testInfo.outputPath("tokens"), "a-token-for-this-test-0123456789"];
  writeFileSync(file, `${token}\n`);
  const fragment = "nums=6,2,8,11&played=R&show=review";
  await board.open(fragment, await startServer("--token-file", file));
  await expect(board.problem).toContainText("needs a token");
  await expect(page.getByLabel("Token")).toBeFocused();
  await board.expectAccessible();

  await board.button("Hints").click();
  await page.getByLabel("Token").fill("wrong");
  await board.button("Use token").click();
  await expect(board.problem).toContainText("did not accept that token");
  await page.getByLabel("Token").fill(token);
  await board.press("Enter");
  await expect(board.margins).toHaveText(["+11", "+7"]);
  await expect(page.locator("#chart")).toBeVisible();
  await page.reload();
  await expect(board.margins).toHaveText(["+11", "+7"]);
  expect(page.url()).not.toContain(token);
});

test("the server's own limit is passed on", async ({ board, startServer }) => {
  board.failedRequest = /status of 4\d\d/;
  await board.open("nums=1,2,3,4&show=hints", await startServer("--max-numbers", "3"));
  await expect(board.problem).toContainText(/The server refused the call: .*\b3\b/);
  await board.enter("1 5 2");
  await expect(board.margins).toHaveText(["−2", "−2"]);
  await expect(board.problem).toBeHidden();
});

test("markup in a server's message stays text", async ({ board, page }) => {
  const error = { code: "internal", message: "<img src=x onerror=alert(1)>" };
  await page.route("**/Review", (route) => route.fulfill({ body: envelope(2, { error }) }));
  await board.open("nums=1,2&played=L&show=review");
  await expect(board.problem).toContainText(error.message);
  await expect(page.locator("main img")).toHaveCount(0);
});

test("it works under a proxy's path prefix", async ({ board, page, server }) => {
  const outside = [];
  await page.route("**", async (route) => {
    const url = route.request().url();
    if (!url.startsWith(`${server.url}games/`)) outside.push(url);
    await route.fulfill({ response: await route.fetch({ url: url.replace("/games/", "/") }) });
  });
  await page.goto(`${server.url}games/#nums=6,2,8,11&show=hints`);
  await expect(board.margins).toHaveText(["+1", "+7"]);
  expect(outside).toEqual([]);
});
