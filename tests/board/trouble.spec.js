import { once } from "node:events";
import { createServer } from "node:http";
import { STREAM, envelope, expect, test } from "./fixtures.js";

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
  guardedServer,
}) => {
  board.failedRequest = /status of 401/;
  const { token } = guardedServer;
  await board.open("nums=6,2,8,11&played=R&show=review", guardedServer);
  await expect(board.problem).toContainText("needs a token");
  await page.getByLabel("Token").click();
  await board.expectAccessible();

  await board.paste(" ".repeat(1_000_000) + "é".repeat(1_000_000));
  await expect(page.locator("#token-problem")).toContainText("up to 8,192 characters");
  await board.button("Hints").click();
  await page.getByLabel("Token").fill("wrong");
  await board.button("Use token").click();
  await expect(board.problem).toContainText("did not accept that token");
  await board.useToken(token);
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
  await page.route("**/Review", (route) => route.fulfill({ contentType: STREAM, body: envelope(2, { error }) }));
  await board.open("nums=1,2&played=L&show=review");
  await expect(board.problem).toContainText(error.message);
  await expect(page.locator("main img")).toHaveCount(0);
});

test("the right token is accepted while an earlier call is still out", async ({ board, guardedServer }) => {
  board.failedRequest = /status of 401/;
  const call = await board.hold("Explain");
  await board.open("nums=6,2,8,11&show=hints,why", guardedServer);
  const route = await call();
  await board.useToken(guardedServer.token);
  await route.continue();
  await expect(board.worths).not.toHaveCount(0);
  await expect(board.problem).toBeHidden();
});

test("Why and Review say when their calls have failed", async ({ board, page }) => {
  board.failedRequest = /ERR_FAILED/;
  await page.route("**/gameanalyzer.v1.*/*", (route) => route.abort());
  await board.open("nums=6,2,8,11&played=L&show=why,review");
  await expect(page.locator("#why-title")).toContainText("call failed");
  await expect(page.locator("#review-empty")).toContainText("call failed");
});

test("a proxy's refusal is told as what it is", async ({ board, page }) => {
  board.failedRequest = /status of \d+/;
  for (const [status, words] of [
    [401, "sign in"],
    [403, "does not allow"],
    [413, "too large"],
    [429, "too many calls"],
    [502, "cannot reach it"],
  ]) {
    await page.route("**/Predict", (route) => route.fulfill({ status, json: { code: status } }), { times: 1 });
    await board.open(`nums=${status},1&show=hints`);
    await expect(board.problem).toContainText(new RegExp(`proxy.*${words}.*HTTP ${status}`));
  }
});

test("a slow server shows within a second, and only its silence ends a call", async ({ board, page }) => {
  const slow = createServer().listen(0, "127.0.0.1");
  await once(slow, "listening");
  const asked = once(slow, "request");
  await page.route("**/Trace", (route) => route.continue({ url: `http://127.0.0.1:${slow.address().port}/` }));
  await page.clock.install({ time: 0 });
  await board.open("nums=6,2,8,11");
  await page.clock.pauseAt(600_000);
  await board.press("p", "p");
  const [, reply] = await asked;
  reply.setHeader("content-type", STREAM);
  await page.clock.runFor(999);
  await expect(page.locator("#waiting")).toHaveText("Waiting for the server…");
  for (const ply of [1, 2, 3]) {
    await page.clock.runFor(20_000);
    const move = { ply, side: "SIDE_RIGHT", evaluation: { marginIfLeft: "1", marginIfRight: "7" } };
    reply.write(envelope(0, { moves: [move] }));
    await board.expectPly(0, ply);
  }
  await expect(board.problem).toBeHidden();
  await page.clock.runFor(30_000);
  await expect(board.problem).toContainText("sent nothing for 30 seconds");
  await expect(page.locator("#waiting")).toBeEmpty();
  await page.clock.resume();
  slow.closeAllConnections();
  slow.close();
});

test("a script that does not load leaves a message", async ({ board, page }) => {
  board.failedRequest = /ERR_FAILED/;
  await page.route("**/view-row.js", (route) => route.abort(), { times: 1 });
  await board.open();
  await expect(page.getByText("scripts have not loaded")).toBeVisible();
  await page.reload();
  await expect(board.numbers).toHaveCount(12);
  await expect(page.getByText("scripts have not loaded")).toBeHidden();
});

test("a slow load is not called a failure", async ({ board, page, server }) => {
  const script = await board.hold("view-row.js");
  await page.goto(server.url, { waitUntil: "commit" });
  const route = await script();
  await expect(page.getByText("The board is loading")).toBeVisible();
  await expect(page.getByText("scripts have not loaded")).toBeHidden();
  await route.continue();
  await expect(page.getByText("The board is loading")).toBeHidden();
});
