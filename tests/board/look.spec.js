import { expect, scattered, test } from "./fixtures.js";

const GAME = "nums=75,37,44,95,21,59,46,19,32,88,51,53&played=RLRRRRRRL&show=hints,review";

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
        const large = "nums=-4611686018427387903,1,4611686018427387902,0&played=L&show=hints,review";
        for (const fragment of [large, `nums=${scattered(500)}&played=L&show=hints,review`, GAME]) {
          await board.open(fragment);
          const moves = fragment.match(/played=(\w+)/)[1].length;
          await page.locator("[data-end=R]").tap();
          await board.end("left").tap();
          await board.expectPly(moves + 2, moves + 2);
          await expect(page.locator("#review")).toHaveAttribute("aria-busy", "false");
          expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(320);
        }
      });
    });
  });
}
