import { expect, scattered, test } from "./fixtures.js";

const GAME = "nums=75,37,44,95,21,59,46,19,32,88,51,53&played=RLRRRRRRL&show=hints,why,review";

/** Those of a part of the page whose letters touch another's. */
function overlappingTexts(part) {
  const [walker, boxes] = [document.createTreeWalker(document.querySelector(part), NodeFilter.SHOW_TEXT), []];
  while (walker.nextNode()) {
    const [node, range] = [walker.currentNode, new Range()];
    if (!node.data.trim() || !node.parentElement.checkVisibility({ visibilityProperty: true })) continue;
    range.selectNode(node);
    boxes.push(...Array.from(range.getClientRects(), (box) => ({ node, box })));
  }
  // A line's box is taller than its letters.
  const touch = (a, b) =>
    a.left < b.right - 0.5 && b.left < a.right - 0.5 && a.top < b.bottom - 4 && b.top < a.bottom - 4;
  return boxes.filter((a) => boxes.some((b) => a.node !== b.node && touch(a.box, b.box))).map(({ node }) => node.data);
}

/** It scrolls just far enough, as a person does. Playwright would bring every control to the same spot. */
async function scrollAndTap(control) {
  await control.evaluate((it) => it.scrollIntoView({ block: "end" }));
  await control.tap();
}

for (const width of [1280, 360]) {
  test(`at a width of ${width}, “Next mistake” stays under the pointer`, async ({ board, page }) => {
    await page.setViewportSize({ width, height: 1400 });
    await board.open(`nums=${scattered(20)}&played=${"LLR".repeat(6)}LL&you=one&show=hints,why,review`);
    const next = board.button("Next mistake");
    await next.click();
    const place = await next.boundingBox();
    for (let clicks = 0; clicks < 12; clicks++) {
      await next.click();
      await expect(page.locator("#why-title")).not.toContainText("Finding");
      expect((await next.boundingBox()).y).toBeCloseTo(place.y, 0);
    }
  });
}

test("on a short screen, a replay's controls are in sight", async ({ board, page }) => {
  await page.setViewportSize({ width: 1366, height: 650 });
  await board.open(GAME);
  await board.press("p", "p");
  for (const part of ["#scores", "#why", "#replay"]) await expect(page.locator(part)).toBeInViewport({ ratio: 1 });
});

test("long numbers do not overprint in the list of moves", async ({ board, page }) => {
  const nums = scattered(120).map((it) => `${it}123456789012`);
  await board.open(`nums=${nums}&played=${"LLR".repeat(40)}&show=review`);
  await expect(page.locator("#review")).toHaveAttribute("aria-busy", "false");
  for (const width of [1366, 360]) {
    await page.setViewportSize({ width, height: 650 });
    expect(await page.evaluate(overlappingTexts, "#moves")).toEqual([]);
  }
});

test.describe("on a phone", () => {
  test.use({ viewport: { width: 360, height: 640 }, hasTouch: true });

  test("Why's words are in sight with their blocks, and so is the board after a retry", async ({ board, page }) => {
    await board.open(GAME.replace("why,", ""));
    await scrollAndTap(board.button("Why"));
    await expect(page.locator("#why-title")).toContainText("block");
    for (const part of ["#why-words", "#row .block >> nth=0"])
      await expect(page.locator(part)).toBeInViewport({ ratio: 0.99 });
    await board.button("Next mistake").tap();
    await expect(page.getByText("Player one erred at move 1").last()).toBeInViewport();
    await board.button("Retry from this mistake").tap();
    for (const part of ["#row", "#ends"]) await expect(page.locator(part)).toBeInViewport({ ratio: 0.99 });
  });

  test("each control has room for a finger, and the wait for the server covers none", async ({ board, page }) => {
    await board.hold("Trace");
    await board.open(GAME);
    await board.press("p");
    await expect(page.locator("#waiting")).not.toBeEmpty();
    const boxes = await page
      .locator("button, select, summary, textarea, .choices label, input:not([type=radio])")
      .filter({ visible: true })
      .evaluateAll((all) => all.map((it) => ({ name: it.outerHTML, ...it.getBoundingClientRect().toJSON() })));
    expect(boxes.filter(({ width, height }) => Math.min(width, height) < 44)).toEqual([]);
    const { y, height } = await page.locator("#waiting").boundingBox();
    expect(boxes.filter(({ top, bottom }) => top < y + height && y < bottom)).toEqual([]);
  });
});

test("in a row that wraps, the two ends are labelled", async ({ board, page }) => {
  await page.setViewportSize({ width: 320, height: 640 });
  await board.open(`nums=${scattered(30)}&played=LLLRR`);
  const labels = await board.owners.evaluateAll((all) => all.map((it) => getComputedStyle(it, "::after").content));
  expect(labels.flatMap((label, index) => (label === "none" ? [] : `${index} ${label[1]}`))).toEqual(["3 L", "27 R"]);
});

for (const colorScheme of ["light", "dark"]) {
  test.describe(`in the ${colorScheme} theme`, () => {
    test.use({ colorScheme });

    test("the page follows the theme, and tells players apart without colour", async ({ board, page }) => {
      await board.open(GAME);
      await expect(page.locator("#chart")).toBeVisible();
      await page.getByText("Keys").click();
      const background = await page.evaluate(() => getComputedStyle(document.body).backgroundColor);
      expect(Number(background.match(/\d+/)[0]) > 128).toBe(colorScheme === "light");
      await expect(board.owners.first()).toHaveText("P2");
      await expect(board.owners.last()).toHaveText("P1");
    });

    test.describe("on a phone", () => {
      test.use({ viewport: { width: 320, height: 640 }, hasTouch: true });

      test("ends are tapped, and nothing is wider than the screen", async ({ board, page }) => {
        const large = "nums=-4611686018427387903,1,4611686018427387902,0&played=L&show=hints,why,review";
        const longRow = `nums=${scattered(90).map((it) => `${it}00000000000000`)}&played=L&show=why,review`;
        for (const fragment of [large, longRow, `nums=${scattered(500)}&played=L&show=hints,why,review`, GAME]) {
          await board.open(fragment);
          const moves = fragment.match(/played=(\w+)/)[1].length;
          await page.locator("[data-end=R] .face").tap();
          await scrollAndTap(board.end("left"));
          await board.expectPly(moves + 2, moves + 2);
          await expect(page.locator("#review")).toHaveAttribute("aria-busy", "false");
          expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);
          await expect(page.locator("#waiting")).toBeEmpty();
          expect(await page.evaluate(overlappingTexts, "#board")).toEqual([]);
        }
      });
    });
  });
}
