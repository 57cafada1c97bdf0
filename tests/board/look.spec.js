import { expect, scattered, test } from "./fixtures.js";

const GAME = "nums=75,37,44,95,21,59,46,19,32,88,51,53&played=RLRRRRRRL&show=hints,why,review";

/** Those of the board whose letters touch another's. */
function overlappingTexts() {
  const [walker, boxes] = [document.createTreeWalker(document.querySelector("#board"), NodeFilter.SHOW_TEXT), []];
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
          await page.locator("[data-end=R]").tap();
          await board.end("left").tap();
          await board.expectPly(moves + 2, moves + 2);
          await expect(page.locator("#review")).toHaveAttribute("aria-busy", "false");
          expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);
          await expect(page.locator("#waiting")).toBeEmpty();
          expect(await page.evaluate(overlappingTexts)).toEqual([]);
        }
      });
    });
  });
}
