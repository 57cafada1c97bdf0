// Makes this package's calls for the suite in tests/integration/client_suite. See drivers.py there.

import { Buffer } from "node:buffer";
import process from "node:process";
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";

import { fromJson } from "@bufbuild/protobuf";
import { createClient } from "@connectrpc/connect";
import { createGrpcTransport } from "@connectrpc/connect-node";
import { Client, GameAnalyzerError } from "gameanalyzer";
import * as v1 from "gameanalyzer/v1";

const { AbortController, gc, performance } = globalThis;
const input = createInterface({ input: process.stdin })[Symbol.asyncIterator]();
const sourceError = new Error("the source failed");
const output = [];

function say(...words) {
  if (output.push(`${words.join(" ")}\n`) === 1000) flush();
}

function flush() {
  process.stdout.write(output.splice(0).join(""));
}

async function read() {
  flush();
  return JSON.parse((await input.next()).value ?? "null");
}

async function wait() {
  gc();
  say("waiting", process.memoryUsage().heapUsed + process.memoryUsage().arrayBuffers);
  await read();
}

const describe = (error) => `${error.code} ${error.reason || "-"}`;
const moveLine = (it) => `${it.ply} ${it.index} ${it.value} ${it.evaluation?.marginIfLeft ?? 0}`;

async function show(call, items, line) {
  if (call.unread) return;
  if (call.shared) {
    const lines = [];
    await Promise.all([items, items].map(async (it) => {
      for await (const item of it) lines.push(line(item));
    }));
    return lines.sort((one, other) => parseInt(one) - parseInt(other)).forEach((it) => say(it));
  }
  let count = 0;
  for await (const item of items) {
    say(line(item));
    if (++count === call.leaveAt) break;
    if (call.waitAt?.includes(count)) await wait();
  }
  if (call.again) await show({}, items, line);
}

async function* source(call, nums, controller) {
  yield* nums;
  if (call.source !== "once") await wait();
  if (call.source === "fail") throw sourceError;
  if (call.source === "cancel") controller.abort();
}

async function sum(nums, bare) {
  let total = 0n;
  if (bare) {
    for await (const { moves } of createClient(v1.GameAnalyzer, ownTransport()).trace({ nums, batchSize: 1000 })) {
      for (const move of moves) total += move.value;
    }
  } else {
    for await (const move of client.trace(nums)) total += move.value;
  }
  return total;
}

async function run(call) {
  const request = fromJson(v1[`${call.method.replace("Time", "Trace")}RequestSchema`], call.request);
  const controller = new AbortController();
  const positional = ["nums", "decimalNums", "games", call.method === "Review" && "played"];
  const fields = Object.keys(call.request).filter((it) => !positional.includes(it));
  const options = Object.fromEntries(fields.map((it) => [it, request[it]]));
  Object.assign(options, { signal: controller.signal, timeoutMs: call.timeoutMs, headers: call.headers });
  if (call.cancelAfterMs) void sleep(call.cancelAfterMs).then(() => controller.abort());
  const { nums } = request;
  const methods = {
    Predict: async () => say((await client.predict(nums, options)).margin),
    ChooseMove: async () => say(moveLine((await client.chooseMove(nums, options)).chosenMove)),
    Deal: async () => say(...(await client.deal(options)).nums),
    Export: () =>
      show(call, client.export(request.games, options), (it) => `${it.rowCount} ${Buffer.from(it.arrowStream).toString("base64")}`),
    async Explain() {
      const it = await client.explain(nums, options);
      say(it.prediction.margin, it.blocks.length);
    },
    async BatchPredict() {
      for (const it of await client.batchPredict(request.games, options)) say(it.reason ?? it.margin);
    },
    async Solve() {
      const all = nums.concat(request.decimalNums);
      const it = await client.solve(call.source ? source(call, all, controller) : all, options);
      say([it.solution.margin, it.firstSide].concat(it.runLengths).join(" "));
      let digest = 0;
      for (const { ply, player, side, index } of it.moves()) digest = (31 * digest + ply + 3 * player + 5 * side + 7 * index) % 1_000_003;
      say(digest);
    },
    async Trace() {
      const it = client.trace(nums, options);
      say((await it.prediction()).margin);
      await show(call, it, moveLine);
    },
    async TraceDecimal() {
      const it = client.traceDecimal(nums, options);
      say((await it.solution()).margin);
      await show(call, it, (move) => `${move.ply} ${move.index} ${move.value}`);
    },
    async TraceVariant() {
      const it = client.traceVariant(nums, options);
      say((await it.outcome()).margin);
      await show(call, it, moveLine);
    },
    async Review() {
      const it = client.review(nums, request.played, options);
      say((await it.summary()).after.margin);
      await show(call, it, (move) => `${moveLine(move.playedMove)} ${move.pointsLost}`);
    },
    async Time() {
      const began = performance.now();
      const total = await sum(nums, call.bare);
      say((performance.now() - began) / 1000, total);
    },
  };
  await methods[call.method]();
}

async function close() {
  client.close();
  const left = () => process.getActiveResourcesInfo().filter((it) => it !== "PipeWrap").length;
  for (let tries = 0; left() > 0 && tries < 1000; tries++) await sleep(10, null, { ref: false });
  say("left", left());
}

async function ask(what) {
  say("asking", what);
  const answer = await read();
  if (answer === null) throw sourceError;
  return answer;
}

const { address, wrap, ca, cert, key, serverName, askToken, askHeaders, ...settings } = await read();
if (askToken) settings.token = () => ask("token");
if (askHeaders) settings.headers = () => ask("headers");
let transport;
const ownTransport = () => (transport ??= createGrpcTransport({ baseUrl: `http://${address}` }));
function onRetry(it) {
  say("retry", it.method, describe(it.error), Math.floor(it.delayMs), it.resumeAfter);
  flush();
}
let client;
try {
  client = new Client(wrap ? ownTransport() : address, { ...settings, tlsCa: ca, tlsCert: cert, tlsKey: key, tlsServerName: serverName, onRetry });
  say("ready");
} catch (error) {
  say("refused", error.message);
}
for (let call; (call = await read()); ) {
  try {
    await (call.method === "Close" ? close() : run(call));
    say("end");
  } catch (error) {
    const game = error.game === undefined ? "" : ` (game ${error.game})`;
    if (error === sourceError) say("raised");
    else if (error instanceof GameAnalyzerError) say("error", describe(error), error.message.replaceAll("\n", " ") + game);
    else if (error instanceof TypeError) say("refused", error.message);
    else throw error;
  }
}
client?.close();
