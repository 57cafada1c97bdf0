// Random use of the page, against a slow server.

import { setTimeout as sleep } from "node:timers/promises";
import { expect, picker, test } from "./fixtures.js";

/** All at one moment. */
function look() {
  const texts = (selector) => Array.from(document.querySelectorAll(selector), (it) => it.textContent.replace("−", "-"));
  const address = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const played = address.played ?? "";
  return {
    game: { nums: address.nums, played, ply: Number(address.ply ?? played.length), you: address.you ?? "both" },
    page: {
      numbers: texts("#row .number"),
      owners: texts("#row .badge"),
      scores: texts(".score").map(Number),
      list: texts("#moves .side").join(""),
      taken: texts("#moves .number"),
      you: document.querySelector("[name=you]:checked").id.slice(4),
    },
    isReplay: !document.querySelector("#replay").hidden,
  };
}

function pageOf({ nums, played, ply, you }) {
  const numbers = nums.split(",");
  const [rest, owners, scores] = [[...numbers.keys()], numbers.map(() => ""), [0, 0]];
  const indices = Array.from(played, (side) => (side === "L" ? rest.shift() : rest.pop()));
  indices.slice(0, ply).forEach((index, move) => {
    owners[index] = `P${1 + (move % 2)}`;
    scores[move % 2] += Number(numbers[index]);
  });
  return { numbers, owners, scores, list: played, taken: indices.map((index) => numbers[index]), you };
}

/** The moves from `start` on that were not the computer's to make, in any of the seats. */
const ownMoves = ({ played }, start, seats) =>
  Array.from(played.slice(start)).filter((_, move) => seats.every((you) => you !== ["two", "one"][(start + move) % 2]));

for (const seed of [1, 2, 3]) {
  test(`with seed ${seed}, the page shows one game, and every move in it was meant`, async ({ board, page }) => {
    const [pick, pickDelay] = [picker(seed), picker(seed + 100)];
    await page.route("**/gameanalyzer.v1.*/*", async (route) => {
      await sleep(pickDelay([0, 50, 200, 700]));
      await route.continue();
    });
    const click = async (selector, clickCount = 1) => {
      const target = page.locator(selector).first();
      if (await target.isVisible()) await target.click({ clickCount, force: true, timeout: 1000 }).catch(() => {});
    };
    const paste = async () => {
      await click("#numbers");
      await board.paste(Array.from({ length: pick([6, 9, 14]) }, () => pick([-4, 0, 2, 7, 7, 31])).join("\n"));
      await board.press("Enter");
    };
    // `takes` is the one move that an act may make, and `cuts` that it may drop later ones. `opens` another game.
    const acts = [
      ...["L", "R", "L", "R"].flatMap((takes) => [
        { takes, run: () => board.press(takes === "L" ? "a" : "d") },
        { takes, run: () => click(takes === "L" ? "#take-left" : "#take-right", pick([1, 2])) },
      ]),
      ...["ArrowLeft", "ArrowRight", "Home", "End", "End", "h", "w", "r", "m", "."].map((key) => ({
        run: () => board.press(key),
      })),
      ...["#you-one", "#you-two", "#you-both", "#moves button"].map((selector) => ({ run: () => click(selector) })),
      { run: () => page.getByLabel("Computer").selectOption(pick(["easy", "greedy"]), { force: true }) },
      { run: () => board.press("p", "ArrowRight", "a", "Escape") },
      { run: () => page.reload() },
      { run: () => page.waitForFunction(() => !document.querySelector("#headline").textContent.includes("’s move")) },
      { cuts: true, run: () => click("#retry", 2) },
      { cuts: true, run: () => click("#let-move", 2) },
      { opens: true, run: () => click("#leave-retry") },
      { opens: true, run: paste },
      { opens: true, run: async () => (await page.evaluate(() => navigation.canGoBack)) && page.goBack() },
    ];

    await board.open("nums=6,-2,8,11,5,3,9,4,7,1,12,2&you=one");
    let { game: before } = await page.evaluate(look);
    const counts = { own: 0, computer: 0 };
    for (let step = 0; step < 150; step++) {
      const { takes, cuts, opens, run } = pick(acts);
      await run();
      const { game, page: shown, isReplay } = await page.evaluate(look);
      const where = `step ${step}: ${run} from ${JSON.stringify(before)} to ${JSON.stringify(game)}`;
      expect({ ...shown, isReplay }, where).toEqual({ ...pageOf(game), isReplay: false });
      if (!opens) {
        expect(game.nums, where).toBe(before.nums);
        let kept = 0;
        while (kept < before.played.length && before.played[kept] === game.played[kept]) kept++;
        const own = ownMoves(game, kept, [before.you, game.you]);
        expect(takes ? ["", takes] : [""], where).toContain(own.join(""));
        const mayCutTo = cuts ? before.ply - 1 : takes ? before.ply : before.played.length;
        expect(kept, where).toBeGreaterThanOrEqual(mayCutTo);
        counts.own += own.length;
        counts.computer += game.played.length - kept - own.length;
      }
      before = game;
    }
    expect(Math.min(counts.own, counts.computer), JSON.stringify(counts)).toBeGreaterThan(0);
    await page.unrouteAll({ behavior: "ignoreErrors" });
  });
}
