// The board behind the real nginx.

import { expect, test } from "./fixtures.js";

const GAME = "nums=6,2,8,11&show=hints";

test("a redirect to a sign-in page, or that page itself, gets the advice to sign in", async ({
  board,
  behindNginx,
}) => {
  for (const answer of ["return 302 https://sign-in.invalid/", "return 302 /", 'return 200 "<h1>Sign in</h1>"']) {
    const proxy = await behindNginx(
      (url) => `location / { proxy_pass ${url}; } location /gameanalyzer { default_type text/html; ${answer}; }`,
    );
    for (const fragment of [GAME, "nums=6,2&played=L&show=review"]) {
      await board.open(fragment, proxy);
      await expect(board.problem).toContainText("wants you to sign in, so reload the page");
    }
  }
});

test("a prefix works, and without its last slash the page asks for it", async ({ board, page, behindNginx }) => {
  board.failedRequest = /status of 404/;
  const proxy = await behindNginx(
    (url) => `location /games/ { proxy_pass ${url}; } location = /games { proxy_pass ${url}; }`,
  );
  await page.goto(`${proxy.url}games#${GAME}`);
  await expect(page.getByText("does not end in a slash, add one")).toBeInViewport();
  await expect(page.getByText("current browser")).toBeHidden();
  await page.goto(`${proxy.url}games/#${GAME}`);
  await expect(board.margins).toHaveText(["+1", "+7"]);
  await expect(page.getByText("does not end in a slash")).toBeHidden();
});

test("an address with a user and a password plays, and keeps its moves", async ({ board, page, behindNginx }) => {
  const proxy = await behindNginx(
    (url) => `auth_basic board; auth_basic_user_file users; location / { proxy_pass ${url}; }`,
  );
  await page.goto(`${proxy.url.replace("//", "//ann:pw@")}#${GAME}`);
  await expect(board.margins).toHaveText(["+1", "+7"]);
  await board.press("d");
  await page.reload();
  await expect(board.margins).toHaveText(["+11", "+7"]);
});

test("the field comes back after a token that the proxy refuses", async ({
  board,
  page,
  behindNginx,
  guardedServer,
}) => {
  board.failedRequest = /status of 40[01]/;
  const proxy = await behindNginx(() => `location / { proxy_pass ${guardedServer.url}; }`);
  await board.open(GAME, proxy);
  await board.useToken("x".repeat(8190));
  await expect(board.problem).toContainText("(HTTP 400). The token may be the cause.");
  await page.reload();
  await board.useToken(guardedServer.token);
  await expect(board.margins).toHaveText(["+1", "+7"]);
});
