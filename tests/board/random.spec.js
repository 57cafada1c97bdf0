// Random use of the page, against a server that is slow and sometimes fails.

import { setTimeout as sleep } from "node:timers/promises";
import { expect, picker, test } from "./fixtures.js";

/** All at one moment. */
function look() {
  const texts = (selector) => Array.from(document.querySelectorAll(selector), (it) => it.textContent.replace("−", "-"));
  const address = Object.fromEntries(new URLSearchParams(location.hash.slice(1)));
  const played = address.played ?? "";
  const { you = "both", level = "medium" } = address;
  const usual = (_, move) => (you === ["two", "one"][move % 2] ? level[0].toUpperCase() : "Y");
  const by = address.by ?? Array.from(played, usual).join("");
  return {
    game: { nums: address.nums, played, by, ply: Number(address.ply ?? played.length), you },
    hints: texts(".end .margin:not(:empty)").map(Number),
    hasProblem: !document.querySelector("#problem").hidden,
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

async function serversHints(server, { nums, played, ply }) {
  const sides = Array.from(played.slice(0, ply), (side) => (side === "L" ? "SIDE_LEFT" : "SIDE_RIGHT"));
  const response = await fetch(`${server.url}gameanalyzer.v1.GameAnalyzer/Predict`, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify({ nums: nums.split(","), played: sides }),
  });
  const { marginIfLeft, marginIfRight } = (await response.json()).prediction.evaluation;
  return [marginIfLeft, marginIfRight].map(Number);
}

/** The moves from `start` on that were not the computer's to make, in any of the seats. */
const ownMoves = ({ played }, start, seats) =>
  Array.from(played.slice(start)).filter((_, move) => seats.every((you) => you !== ["two", "one"][(start + move) % 2]));

for (const seed of [1, 2, 3]) {
  test(`with seed ${seed}, the page shows one game, and every move in it was meant`, async ({ board, page }) => {
    const [pick, pickFate] = [picker(seed), picker(seed + 100)];
    board.failedRequest = /ERR_FAILED/;
    await page.route("**/gameanalyzer.v1.*/*", async (route) => {
      const [delay, fails] = [pickFate([0, 50, 200, 700]), pickFate([0, 1, 2, 3, 4, 5, 6]) === 0];
      await sleep(delay);
      await (fails ? route.abort() : route.continue());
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
    const hasAnswered = () =>
      !document.querySelector("#problem").hidden ||
      (!document.querySelector("#headline").textContent.includes("’s move") &&
        !document.querySelector(".end:not([aria-disabled=true]) .hint:not([hidden]) .margin:empty"));
    // `takes` is the one move that an act may make, and `cuts` that it may drop later ones. `opens` another game.
    // `lets` the computer replace the undone moves, whenever its answer comes.
    const acts = [
      ...["L", "R", "L", "R"].flatMap((takes) => [
        { takes, run: () => board.press(takes === "L" ? "a" : "d") },
        { takes, run: () => click(takes === "L" ? "#take-left" : "#take-right", pick([1, 2])) },
      ]),
      ...["ArrowLeft", "ArrowRight", "Home", "End", "End", "h", "w", "r", "m", "."].map((key) => ({
        run: () => board.press(key),
      })),
      ...["one", "two", "one", "two", "both"].map((seat) => ({ run: () => click(`#you-${seat}`) })),
      { run: () => click("#moves button") },
      { run: () => page.locator("#level").selectOption(pick(["easy", "greedy"]), { force: true }) },
      { run: () => board.press("p", "ArrowRight", "a", "Escape") },
      { run: () => page.reload() },
      ...Array(4).fill({ run: () => click("#recover", 2).then(() => page.waitForFunction(hasAnswered)) }),
      { cuts: true, run: () => click("#retry", 2) },
      { lets: true, run: () => click("#let-move", 2) },
      { opens: true, run: () => click("#leave-retry") },
      { opens: true, run: paste },
      { opens: true, run: async () => (await page.evaluate(() => navigation.canGoBack)) && page.goBack() },
    ];

    await board.open("nums=6,-2,8,11,5,3,9,4,7,1,12,2&you=one&show=hints");
    let { game: before } = await page.evaluate(look);
    const counts = { own: 0, computer: 0, hints: 0, problems: 0 };
    let letAt = Infinity;
    for (let step = 0; step < 150; step++) {
      const { takes, cuts, lets, opens, run } = pick(acts);
      await run();
      const { game, page: shown, hints, hasProblem, isReplay } = await page.evaluate(look);
      const where = `step ${step}: ${run} from ${JSON.stringify(before)} to ${JSON.stringify(game)}`;
      expect({ ...shown, isReplay }, where).toEqual({ ...pageOf(game), isReplay: false });
      if (hints.length > 0) expect(hints, where).toEqual(await serversHints(board.server, game));
      counts.hints += hints.length;
      counts.problems += hasProblem;
      if (lets) letAt = before.ply;
      if (!opens) {
        expect(game.nums, where).toBe(before.nums);
        let kept = 0;
        while (kept < before.played.length && before.played[kept] === game.played[kept]) kept++;
        const own = ownMoves(game, kept, [before.you, game.you]);
        expect(takes ? ["", takes] : [""], where).toContain(own.join(""));
        const mayCutTo = cuts ? before.ply - 1 : takes ? before.ply : before.played.length;
        const unchanged = Math.min(mayCutTo, letAt);
        expect(kept, where).toBeGreaterThanOrEqual(unchanged);
        expect(game.by.slice(0, unchanged), where).toBe(before.by.slice(0, unchanged));
        counts.own += own.length;
        counts.computer += game.played.length - kept - own.length;
      }
      if (game.ply !== letAt) letAt = Infinity;
      before = game;
    }
    expect(Math.min(...Object.values(counts)), JSON.stringify(counts)).toBeGreaterThan(0);
    await page.unrouteAll({ behavior: "ignoreErrors" });
  });
}
