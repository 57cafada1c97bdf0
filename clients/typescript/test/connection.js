// Makes the calls of tests/integration/client_suite/test_node.py, and prints their results as JSON.
// It leaves its client open, which must not keep the process alive.

import { readFileSync, writeSync } from "node:fs";
import { setImmediate, setTimeout } from "node:timers/promises";

import { Client } from "gameanalyzer";

// Importing node:process would make standard input non-blocking.
const { console, process } = globalThis;
const [name, address, file, ...args] = process.argv.slice(2);
const nums = JSON.parse(readFileSync(file, "utf8"));
const client = new Client(address);

/** Blocks the event loop until the test closes standard input. */
function beBusy() {
  writeSync(1, "busy\n");
  readFileSync(0);
}

const calls = {
  predict: async () => (await client.predict(nums)).margin,
  // An iterator cannot be read again, so this has one attempt.
  solve: async () => BigInt((await client.solve(nums.values())).solution.margin),
};

const turns = { same: () => undefined, immediate: setImmediate, timer: setTimeout };

const cases = {
  async afterBusySpell(turn) {
    const first = await calls.predict();
    // The first call's stream closes a turn after its answer.
    await setImmediate();
    beBusy();
    await turns[turn]();
    return [first, await calls.predict()];
  },
  async busyWhileConnecting() {
    const call = calls.predict();
    while (!process.getActiveResourcesInfo().includes("ConnectWrap")) await setImmediate();
    beBusy();
    return [await call];
  },
  async slowUpload(seconds) {
    async function* slowly() {
      await setTimeout(1000 * seconds);
      yield* nums;
    }
    return [(await client.solve(slowly())).solution.margin];
  },
  async twice() {
    return [await calls.predict(), await calls.predict()];
  },
  atOnce: (call, count) => Promise.all(Array.from({ length: Number(count) }, calls[call])),
};

console.log(JSON.stringify((await cases[name](...args)).map(String)));
