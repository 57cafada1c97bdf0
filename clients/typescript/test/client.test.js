// What only JavaScript can get wrong. The suite has what all clients share.

import assert from "node:assert/strict";
import { getEventListeners, once } from "node:events";
import { createServer } from "node:http2";
import { after, test } from "node:test";

import { Client } from "gameanalyzer";

/** It begins each reply, and never goes on. */
const server = createServer().on("stream", (stream) => {
  stream.on("error", () => {}).respond({ "content-type": "application/grpc" });
});
await once(server.listen(0, "127.0.0.1"), "listening");
const client = new Client(`127.0.0.1:${server.address().port}`, { onRetry: () => assert.fail("a retry") });
after(() => {
  client.close();
  server.close();
});

test("leaving amid a read ends the read and the call", async () => {
  const moves = client.trace([1])[Symbol.asyncIterator]();
  const read = moves.next();
  const [stream] = await once(server, "stream");
  await moves.return();
  assert.equal((await read).done, true);
  if (!stream.resume().closed) await once(stream, "close");
});

test("calls share one listener on a signal", async () => {
  const controller = new globalThis.AbortController();
  const calls = Array.from({ length: 20 }, () => client.predict([1], { signal: controller.signal }));
  assert.equal(getEventListeners(controller.signal, "abort").length, 1);
  controller.abort();
  await Promise.all(calls.map((call) => assert.rejects(call, { reason: "CANCELLED" })));
});

test("a missing address and a timeout that is no number are refused", async () => {
  assert.throws(() => new Client(undefined), /must be an address/);
  await assert.rejects(client.predict([1], { timeoutMs: "5000" }), /timeoutMs is not a number/);
});

for (const [call, reason, message] of [
  [() => client.predict([1, 2 ** 53]), "INVALID_NUMBER", /^nums\[1\] is 9007199254740992, but/],
  [() => client.predict([0.5]), "INVALID_NUMBER", /^nums\[0\] is 0.5/],
  [() => client.explain([NaN]), "INVALID_NUMBER", /is NaN/],
  [() => client.predict(["7"]), "INVALID_NUMBER", /is of type string/],
  [() => client.trace([2n ** 63n]), "SCORE_OVERFLOW", /traceDecimal and solve take it/],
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
