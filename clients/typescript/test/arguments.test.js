// What only JavaScript can get wrong. The suite has what all clients share.

import assert from "node:assert/strict";
import { test } from "node:test";

import { createRouterTransport } from "@connectrpc/connect";
import { Client } from "gameanalyzer";
import { GameAnalyzer } from "gameanalyzer/v1";

const client = new Client(
  createRouterTransport((router) =>
    router.service(GameAnalyzer, {
      async *solve(requests) {
        for await (const request of requests) yield assert.fail(`the server got ${request.$typeName}`);
      },
    }),
  ),
  { onRetry: assert.fail },
);

for (const [call, reason, message] of [
  [() => client.predict([1, 2 ** 53]), "INVALID_NUMBER", /^nums\[1\] is 9007199254740992, but/],
  [() => client.predict([0.5]), "INVALID_NUMBER", /^nums\[0\] is 0.5/],
  [() => client.explain([NaN]), "INVALID_NUMBER", /is NaN/],
  [() => client.predict(["7"]), "INVALID_NUMBER", /is of type string/],
  [() => client.trace([2n ** 63n]), "SCORE_OVERFLOW", /solve takes it/],
  [() => client.review([1], ["left"]), "INVALID_SIDE", /^played\[0\]/],
  [() => client.trace([1], { resumeAfterPly: 0.5 }), "INVALID_RESUME_PLY", /^resumeAfterPly/],
  [() => client.chooseMove([1], { level: "easy" }), "UNKNOWN_LEVEL", /^level/],
  [() => client.deal({ seed: -1 }), "INVALID_DEAL", /^seed/],
  [() => client.batchPredict([[1], { nums: [null] }]), "INVALID_NUMBER", /^games\[1\]: nums\[0\]/],
  [() => client.solve([1n, "2.5", 0.1]), "INVALID_NUMBER", /^nums\[2\] is 0.1/],
]) {
  test(`${call} is refused`, () => assert.rejects(async () => call(), { name: "GameAnalyzerError", reason, message }));
}

for (const call of [() => client.predict({ nums: [1] }), () => client.solve("123"), () => client.batchPredict([1, 2])]) {
  test(`${call} is no array`, () => assert.rejects(call, { name: "TypeError", message: /must be an array/ }));
}
