// Makes calls from a browser, and posts what came of each. See test_browser.py in the suite.

import { Client, GameAnalyzerError } from "gameanalyzer";
import { toTable } from "gameanalyzer/arrow";

const { fetch } = globalThis;
const { address, token, nums } = await (await fetch("/settings")).json();
const retries = [];
const client = new Client(address, { token, onRetry: ({ method }) => retries.push(method) });

const calls = {
  async trace() {
    const indexes = [];
    for await (const move of client.trace(nums)) indexes.push(move.index);
    return indexes;
  },
  predict: async () => `${(await client.predict([2n ** 53n + 1n])).margin}`,
  overflow: () => client.predict([2n ** 63n - 1n, 1]),
  solve: async () => (await client.solve(nums)).solution.margin,
  export: async () => (await toTable(client.export(nums.map((it) => [it])))).getChild("game").at(-1),
};
const results = { retries };
for (const [name, call] of Object.entries(calls)) {
  results[name] = await call().catch((error) => (error instanceof GameAnalyzerError && error.reason) || `${error}`);
}
await fetch("/results", { method: "POST", body: JSON.stringify(results) });
