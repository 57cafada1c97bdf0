// Predicts a game, then streams its optimal play.
//
// Usage: node dist/client.js [ADDRESS [NUMBER...]]

import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import * as grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";

import type { ProtoGrpcType as Api } from "./generated/game_analyzer";
import type { GameAnalyzerClient } from "./generated/gameanalyzer/v1/GameAnalyzer";
import type { Move__Output as Move } from "./generated/gameanalyzer/v1/Move";
import type { Prediction__Output as Prediction } from "./generated/gameanalyzer/v1/Prediction";
import { Side } from "./generated/gameanalyzer/v1/Side";
import type { TraceResponse__Output as TraceResponse } from "./generated/gameanalyzer/v1/TraceResponse";
import type { ProtoGrpcType as Details } from "./generated/status";

const MAX_RETRIES = 5;
const FIRST_DELAY_MS = 250;
const RESETS = [grpc.status.CANCELLED, grpc.status.INTERNAL, grpc.status.UNKNOWN];

const protos = ["../../proto/gameanalyzer/v1/game_analyzer.proto", "status.proto"];
// A JavaScript number is exact only up to 2^53, so 64-bit values are strings.
// Without `defaults`, a field that is zero would be undefined.
const definition = loadSync(
  protos.map((file) => path.join(__dirname, "..", file)),
  { longs: String, defaults: true },
);
const { gameanalyzer } = grpc.loadPackageDefinition(definition) as unknown as Api;
const { Status, ErrorInfo } = (grpc.loadPackageDefinition(definition) as unknown as Details).google.rpc;

function isRpcError(error: unknown): error is grpc.ServiceError {
  return error instanceof Error && "metadata" in error;
}

/** The ErrorInfo reason, or "" if the service did not raise the error. */
function reason(error: grpc.ServiceError): string {
  const [status] = error.metadata.get("grpc-status-details-bin");
  const details = Buffer.isBuffer(status) ? Status.deserialize(status).details : [];
  const info = details.find((detail) => detail.typeUrl.endsWith("/google.rpc.ErrorInfo"));
  return info ? ErrorInfo.deserialize(info.value).reason : "";
}

function resumable(error: grpc.ServiceError): boolean {
  return error.code === grpc.status.UNAVAILABLE || (RESETS.includes(error.code) && !reason(error));
}

function predict(client: GameAnalyzerClient, nums: string[]): Promise<Prediction> {
  return new Promise((resolve, reject) => {
    client.predict({ nums }, { deadline: Date.now() + 30_000 }, (error, response) => {
      if (response?.prediction) resolve(response.prediction);
      else reject(error ?? new Error("the reply has no prediction"));
    });
  });
}

/** Yields every move once, in batches, resuming when the stream breaks. */
async function* trace(client: GameAnalyzerClient, nums: string[]): AsyncGenerator<Move[]> {
  const request = { nums, batchSize: 1000, resumeAfterPly: 0 };
  let retries = 0;
  for (;;) {
    try {
      for await (const { moves } of client.trace(request) as AsyncIterable<TraceResponse>) {
        if (moves.length > 0) {
          yield moves;
          request.resumeAfterPly = moves[moves.length - 1].ply;
          retries = 0;
        }
      }
      return;
    } catch (error) {
      if (retries === MAX_RETRIES || !isRpcError(error) || !resumable(error)) throw error;
    }
    console.error(`resuming after ply ${request.resumeAfterPly}`);
    await sleep(FIRST_DELAY_MS * 2 ** retries++);
  }
}

async function replay(client: GameAnalyzerClient, nums: string[]): Promise<void> {
  const { winner, playerOneScore, playerTwoScore } = await predict(client, nums);
  console.log(`Winner: player ${winner} (score ${playerOneScore} to ${playerTwoScore})`);
  for await (const moves of trace(client, nums)) {
    for (const move of moves) {
      const side = move.side === Side.SIDE_LEFT ? "left" : "right";
      console.log(
        `${move.ply}. player ${move.player} takes ${move.value} from the ${side} ` +
          `(score ${move.playerOneScore} to ${move.playerTwoScore})`,
      );
    }
  }
}

function isInt64(word: string): boolean {
  return /^[+-]?\d+$/.test(word) && BigInt.asIntN(64, BigInt(word)) === BigInt(word);
}

function usage(problem: string): number {
  console.error(`error: ${problem}\narguments: [ADDRESS [NUMBER...]]`);
  return 2;
}

async function main([address = "localhost:50051", ...words]: string[]): Promise<number> {
  if (!/^.+:\d+$/.test(address)) return usage(`not a HOST:PORT address: ${address}`);
  const bad = words.find((word) => !isInt64(word));
  if (bad !== undefined) return usage(`not a 64-bit integer: ${bad}`);
  const nums = words.length > 0 ? words.map((word) => BigInt(word).toString()) : ["1", "5", "233", "7"];

  const client = new gameanalyzer.v1.GameAnalyzer(address, grpc.credentials.createInsecure());
  try {
    await replay(client, nums);
    return 0;
  } catch (error) {
    if (!isRpcError(error)) throw error;
    console.error(`error: ${reason(error) || "RPC failed"}: ${error.details}`);
    return 1;
  } finally {
    client.close();
  }
}

void main(process.argv.slice(2)).then((status) => {
  process.exitCode = status;
});
