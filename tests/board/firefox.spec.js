// A short pass through the whole page in a stock Firefox. Playwright drives only its own build of that, so Puppeteer does.

import { expect, test } from "@playwright/test";
import puppeteer from "puppeteer-core";
import { Server } from "./server.js";

let server, firefox;

test.beforeAll(async () => {
  server = await new Server().start();
  firefox = await puppeteer.launch({
    browser: "firefox",
    executablePath: process.env.FIREFOX ?? "/usr/bin/firefox-esr",
  });
});

test.afterAll(async () => {
  await server.stop();
  await firefox?.close();
});

const texts = (page, selector) => page.$$eval(selector, (all) => all.map((it) => it.textContent));
const expectTexts = (page, selector, expected) => expect.poll(() => texts(page, selector)).toEqual(expected);

test("playing, hints, why, a replay, the review and sharing work in Firefox", async () => {
  const [page, errors, worths] = [await firefox.newPage(), [], "#row .worth:not(:empty)"];
  page.on("pageerror", (error) => errors.push(String(error)));
  page.on("console", (message) => ["error", "warn"].includes(message.type()) && errors.push(message.text()));
  await page.goto(`${server.url}#nums=6,4,9,7,1,5&you=one&level=perfect`);
  await page.keyboard.type("hw");
  await expectTexts(page, ".end .margin", ["+2", "0"]);
  await expectTexts(page, worths, ["6", "2", "1", "5"]);
  await page.click("#why-next");
  await expectTexts(page, "#why-title", ["9 is a peak, between 4 and 7."]);
  await page.click("#take-right");
  await expectTexts(page, "#ply-count", ["2 / 2"]);
  await page.click("#play");
  await expectTexts(page, "#ply-count", [expect.stringContaining("/ 6")]);
  await page.keyboard.press("End");
  await expectTexts(page, "#headline", ["Player one wins on a tie"]);
  await page.keyboard.press("Escape");
  await page.keyboard.press("r");
  await expectTexts(page, "#moves .mark", ["?", ""]);
  await expectTexts(page, worths, ["2", "1"]);

  const shared = await firefox.newPage();
  await shared.goto(await page.evaluate(() => location.href));
  for (const selector of ["#row .badge", "#moves .mark", worths]) {
    await expectTexts(shared, selector, await texts(page, selector));
  }
  expect(errors).toEqual([]);
});
