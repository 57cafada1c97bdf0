// A short pass through the whole page. It also runs in Firefox.

import { expect, test } from "./fixtures.js";

test("playing, hints, why, a replay, the review and sharing", async ({ board, page, context }) => {
  await board.open("nums=6,4,9,7,1,5&you=one&level=perfect");
  await board.press("h", "w");
  await expect(board.margins).toHaveText(["+2", "0"]);
  await expect(board.worths).toHaveText(["6", "2", "1", "5"]);
  await board.button("Step through").click();
  await expect(page.locator("#why-title")).toContainText("9 is a peak");
  await board.end("right").click();
  await board.expectPly(2, 2);
  await board.button("Watch best play").click();
  await expect(page.locator("#ply-count")).toContainText("/ 6");
  await board.press("End");
  await expect(board.headline).toHaveText("Player one wins on a tie");
  await board.press("Escape", "r");
  await expect(board.moves.locator(".mark").first()).toHaveText("?");

  const shared = await context.newPage();
  await shared.goto(await page.evaluate(() => location.href));
  await expect(shared.locator("#row .badge")).toHaveText(await board.owners.allTextContents());
  await expect(shared.locator("#row .worth:not(:empty)")).toHaveText(await board.worths.allTextContents());
  await shared.close();
});
