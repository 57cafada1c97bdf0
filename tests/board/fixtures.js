// Every test gets a page that must end with no console error and no axe violation.

import AxeBuilder from "@axe-core/playwright";
import { test as base, expect } from "@playwright/test";
import { writeFileSync } from "node:fs";
import { startNginx } from "./nginx.js";
import { Server } from "./server.js";

export { expect };

class BoardPage {
  /** The browser logs each failed request. A test that causes one says here what to expect. */
  failedRequest = null;

  constructor(page, server) {
    this.page = page;
    this.server = server;
    this.headline = page.locator("#headline");
    this.scores = page.locator(".score");
    this.tiles = page.locator("#row .tile");
    this.numbers = page.locator("#row .number");
    this.owners = page.locator("#row .badge");
    this.worths = page.locator("#row .worth:not(:empty)");
    this.moves = page.locator("#moves button");
    this.margins = page.locator(".end .margin");
    this.problem = page.locator("#problem");
  }

  open(fragment, server = this.server) {
    return this.page.goto(server.url + (fragment ? `#${fragment}` : ""));
  }

  button(name) {
    return this.page.getByRole("button", { name, exact: true });
  }

  end(side) {
    return this.page.getByRole("button", { name: `Take ${side}` });
  }

  async enter(text) {
    await this.page.getByLabel("your own numbers").fill(text);
    await this.button("Start").click();
  }

  async useToken(token) {
    await this.page.getByLabel("Token").fill(token);
    await this.press("Enter");
  }

  /** Keeps the next call of a method from the server. The result waits for that call, and gives its route. */
  async hold(method) {
    let resolve;
    const made = new Promise((it) => (resolve = it));
    await this.page.route(`**/${method}`, resolve, { times: 1 });
    return () => made;
  }

  /** Through the real clipboard, into whatever has the focus. */
  async paste(text) {
    await this.page.context().grantPermissions(["clipboard-read", "clipboard-write"]);
    await this.page.evaluate((text) => navigator.clipboard.writeText(text), text);
    await this.press("ControlOrMeta+v");
  }

  async press(...keys) {
    for (const key of keys) await this.page.keyboard.press(key);
  }

  expectPly(ply, of) {
    return expect(this.page.locator("#ply-count")).toHaveText(
      `${ply.toLocaleString("en")} / ${of.toLocaleString("en")}`,
    );
  }

  expectAddress(fragment) {
    return expect(this.page).toHaveURL((url) => url.hash === `#${fragment}`);
  }

  async expectAccessible() {
    // The page has no frames, so the slower way that reaches into them is not needed.
    const { violations } = await new AxeBuilder({ page: this.page })
      .setLegacyMode()
      .options({ resultTypes: ["violations"] })
      .analyze();
    expect(violations.flatMap(({ id, nodes }) => nodes.map(({ target }) => `${id}: ${target}`))).toEqual([]);
  }
}

export const test = base.extend({
  server: [
    // eslint-disable-next-line no-empty-pattern -- Playwright reads a fixture's needs from this pattern.
    async ({}, use) => {
      const server = await new Server().start();
      await use(server);
      await server.stop();
    },
    { scope: "worker" },
  ],

  // eslint-disable-next-line no-empty-pattern
  startServer: async ({}, use) => {
    const servers = [];
    await use((...options) => {
      servers.push(new Server(...options));
      return servers.at(-1).start();
    });
    for (const server of servers) await server.stop();
  },

  /** One that asks for its `token`. */
  guardedServer: async ({ startServer }, use, testInfo) => {
    const [file, token] = [testInfo.outputPath("tokens"), "a-token-for-this-test-0123456789"];
    writeFileSync(file, `${token}\n`);
    await use({ url: (await startServer("--token-file", file)).url, token });
  },

  behindNginx: async ({ server }, use, testInfo) => {
    const proxies = [];
    await use(async (directives) => {
      proxies.push(await startNginx(testInfo.outputPath(`nginx-${proxies.length}`), directives(server.url)));
      return proxies.at(-1);
    });
    for (const proxy of proxies) await proxy.stop();
  },

  board: [
    async ({ page, server }, use) => {
      const board = new BoardPage(page, server);
      const errors = [];
      page.on("pageerror", (error) => errors.push(String(error)));
      page.on("console", (message) => {
        const text = message.text();
        const expected = text.startsWith("Failed to load resource") && board.failedRequest?.test(text);
        if (["error", "warning"].includes(message.type()) && !expected) errors.push(text);
      });
      // The page's seeds become 1, 2, 3 and so on.
      await page.addInitScript(() => {
        let seed = 0;
        crypto.getRandomValues = (array) => array.fill(++seed);
      });
      await use(board);
      expect(errors).toEqual([]);
      await board.expectAccessible();
    },
    { auto: true },
  ],
});

export const STREAM = "application/connect+json";

/** One message of a Connect stream. */
export function envelope(flags, message) {
  const json = Buffer.from(JSON.stringify(message));
  const header = Buffer.from([flags, 0, 0, 0, 0]);
  header.writeUInt32BE(json.length, 1);
  return Buffer.concat([header, json]);
}

/** Gives a function that picks one of its choices, in the same order for one seed. */
export function picker(seed) {
  let state = seed * 7919;
  return (choices) => choices[(state = (state * 48271) % 2147483647) % choices.length];
}

/** The same numbers from −999 to 999 every time. */
export function scattered(count) {
  let state = 1;
  return Array.from({ length: count }, () => ((state = (state * 48271) % 2147483647) % 1999) - 999);
}
