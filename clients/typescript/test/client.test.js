// What only JavaScript can get wrong. The suite has what all clients share.

import assert from "node:assert/strict";
import { getEventListeners, once } from "node:events";
import { createServer } from "node:http2";
import { createRequire } from "node:module";
import { after, test } from "node:test";

import { Code, ConnectError } from "@connectrpc/connect";
import { Client, toJson } from "gameanalyzer";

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

test("an unknown option is refused", async () => {
  assert.throws(() => client.trace([1], { resume_after_ply: 2 }), { name: "TypeError", message: /"resume_after_ply".*resumeAfterPly/ });
  assert.throws(() => client.review([1], [], { evaluate: true }), /no option "evaluate"/);
  assert.throws(() => new Client("localhost:1", { tls_ca: "" }), /no option "tls_ca"/);
  await assert.rejects(client.solve([1], { timeout: 5 }), /no option "timeout"/);
  await assert.rejects(client.predict([1], [1]), /no option "0"/);
});

test("a function for the token does not outlast the call's timeout", async () => {
  const waiting = new Client(["localhost:1"], { token: () => new Promise(() => {}) });
  await assert.rejects(waiting.predict([1], { timeoutMs: 10 }), { reason: "DEADLINE_EXCEEDED" });
});

test("a function's failure is not taken for the call's own", async () => {
  const failure = new ConnectError("the issuer is down", Code.Unavailable);
  const failing = new Client("localhost:1,localhost:2", { headers: () => Promise.reject(failure) });
  await assert.rejects(failing.predict([1]), (error) => error === failure);
});

test("toJson takes only the API's messages", () => assert.throws(() => toJson({ ply: 1 }), /one of the API's messages/));

test("require gives the same names as import", async () => {
  for (const name of ["gameanalyzer", "gameanalyzer/arrow", "gameanalyzer/v1"]) {
    const require = createRequire(import.meta.url);
    assert.match(require.resolve(name), /cjs/);
    assert.deepEqual(Object.keys(require(name)).sort(), Object.keys(await import(name)));
  }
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
