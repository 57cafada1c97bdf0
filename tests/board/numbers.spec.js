import { readFileSync } from "node:fs";
import { expect, picker, scattered, test } from "./fixtures.js";
import { piped } from "./server.js";

test("lists are read as the command line reads them", async ({ board, page }) => {
  await board.open("nums=9");
  for (const { text, nums } of JSON.parse(readFileSync(new URL("../cli/number_cases.json", import.meta.url)))) {
    await board.enter(text);
    await expect(page.locator("#numbers"), text).toHaveAttribute("aria-invalid", String(!nums));
    if (nums) await expect(board.numbers).toHaveText(nums.map((number) => String(number).replace("-", "−")));
  }
});

test("so is any random list that the board takes", async ({ board, page }) => {
  const pick = picker(1);
  const cells = ["0", "1", "2", "3", "12", "-7", "+4", "100", "500", "050", "2300", "5.00", "1.000", "(5)"];
  const allGaps = [" ", " ", ",", ", ", ";", "\t", "\n", "\n", "\n\n", "\u00a0", "  ", ",\n"];
  const texts = Array.from({ length: 400 }, () => {
    const [gaps, [open = "", close = ""]] = [[1, 2, 3].map(() => pick(allGaps)), pick(["", "", "", "", "[]", "()"])];
    const rest = Array.from({ length: pick([0, 1, 2, 3, 4, 5]) }, () => pick(gaps) + pick(cells));
    return open + pick(cells) + rest.join("") + close;
  });
  await board.open();
  const taken = await page.evaluate(async (texts) => {
    const { parseList } = await import("./board/list.js");
    const results = await Promise.allSettled(texts.map(async (text) => [text, parseList(text).nums.map(String)]));
    return results.flatMap(({ value }) => (value ? [value] : []));
  }, texts);
  expect(taken.length).toBeGreaterThan(texts.length / 3);
  for (const [text, nums] of taken) {
    const { rows } = JSON.parse(piped(text, "explain", "--json"));
    expect(
      rows.map((row) => row.leads[0]),
      JSON.stringify(text),
    ).toEqual(nums);
  }
});

test("a blank cell and parentheses get a note", async ({ board, page }) => {
  await board.open("nums=9");
  await board.enter("7\n(1)\n\n12");
  await expect(page.locator("#numbers-note")).toHaveText(/Line 3 is empty.* parentheses is negative/);
});

test("coming to the numbers selects them, and a paste is glued to none", async ({ board, page }) => {
  const box = page.getByLabel("your own numbers");
  await board.open("nums=6,2,8");
  await board.button("Deal").focus();
  await board.press("Tab", ..."3 1", "Enter");
  await board.expectAddress("nums=3,1&seed=1");
  await box.click();
  await board.paste("7 5");
  await expect(box).toHaveValue("7 5");
  await board.press("Enter");
  await box.click();
  await board.press("End");
  await board.paste("9");
  await board.press("Home", "ArrowRight");
  await board.paste("1");
  await expect(box).toHaveValue("7 1 5 9");
  for (const huge of ["7".repeat(3_000_000), "7".repeat(400_000)]) {
    await board.paste(huge);
    await expect(page.locator("#numbers-problem")).toContainText(`${huge.length.toLocaleString("en")} characters`);
  }
  await expect(box).toHaveValue("7 1 5 9");
});

test("bad input is explained, and the game is kept", async ({ board, page }) => {
  await board.open("nums=6,2,8&played=L");
  for (const [text, message] of [
    [" ", "at least one number"],
    ["[]", "at least one number"],
    ["1 2.5", "Number 2, “2.5”, is a decimal"],
    ["1 2 1O", "Number 3, “1O”, is not a whole number"],
    ["1e3", "not a whole number"],
    ["1,,2", "Number 2 is missing"],
    ["[1, 2", "one pair of brackets"],
    ["12 1,500", "“1,500” has two readings"],
    ["1,000", "“1,000” has two readings"],
    ["9223372036854775807 -1", "too large"],
    ["1 ".repeat(10_001), "up to 10,000 numbers, and this game has 10,001"],
  ]) {
    await board.enter(text);
    await expect(page.locator("#numbers-problem")).toContainText(message);
  }
  await board.expectAddress("nums=6,2,8&played=L");
  await board.expectAccessible();
  await board.enter("1 2");
  await expect(page.locator("#numbers-problem")).toBeEmpty();
});

test("numbers stay exact past 2^53", async ({ board, page }) => {
  await board.open("nums=1&show=hints,review");
  await board.enter("4611686018427387903 1 4611686018427387902");
  await expect(board.margins).toHaveText(["+2", "0"]);
  await board.press("d", "d", "a");
  await page.reload();
  await expect(board.scores).toHaveText(["9223372036854775805", "1"]);
  await expect(board.headline).toHaveText("Player one wins by 9223372036854775804");
  await expect(page.locator("[data-figure=lost] td")).toHaveText(["1", "4611686018427387902"]);
});

test("10,000 numbers are played, replayed and reviewed on a small page", async ({ board, page }) => {
  const nums = scattered(10_000);
  await board.open("nums=1&show=hints,review");
  await board.enter(nums.join(" "));
  await page.locator("[data-end=R]").click();
  await expect(board.scores.first()).toHaveText(String(nums.at(-1)).replace("-", "−"));
  await expect(page.locator(".gap")).toHaveText(/9,9\d\d more/);
  await board.press("p");
  await page.getByLabel("Speed").selectOption("500");
  await expect(page.locator("#ply-count")).toHaveText(/^\d{3} \/ 10,000|^\d,\d{3} \/ 10,000/);
  await board.button("Last move").click();
  await board.button("Play on from here").click();
  await page.reload();
  await board.expectPly(10_000, 10_000);
  await expect(page.locator("#review")).toHaveAttribute("aria-busy", "false");
  await expect(page.locator("[data-figure=accuracy] .two")).toHaveText("No choices");
  expect(await page.locator("*").count()).toBeLessThan(1500);
  await board.press("ArrowLeft");
  await board.expectPly(9999, 10_000);
});
