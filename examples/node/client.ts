// Predicts a game, then streams its optimal play.
//
// Usage: node dist/client.js [ADDRESS [NUMBER...]]

import { connect, isRpcError, MAX_RETRIES, pause, reason, resumable, retrying, SettingError } from "./connection";
import type { GameAnalyzerClient } from "./generated/gameanalyzer/v1/GameAnalyzer";
import type { Move__Output as Move } from "./generated/gameanalyzer/v1/Move";
import type { Prediction__Output as Prediction } from "./generated/gameanalyzer/v1/Prediction";
import { Side } from "./generated/gameanalyzer/v1/Side";
import type { TraceResponse__Output as TraceResponse } from "./generated/gameanalyzer/v1/TraceResponse";

function predict(client: GameAnalyzerClient, nums: string[]): Promise<Prediction> {
  return new Promise((resolve, reject) => {
    client.predict({ nums }, { deadline: Date.now() + 60_000 }, (error, response) => {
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
      console.error(`resuming after ply ${request.resumeAfterPly}`);
      await pause(error, retries++);
    }
  }
}

async function replay(client: GameAnalyzerClient, nums: string[]): Promise<void> {
  const { winner, playerOneScore, playerTwoScore } = await retrying(() => predict(client, nums));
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

  let client: GameAnalyzerClient | undefined;
  try {
    client = connect(address);
    await replay(client, nums);
    return 0;
  } catch (error) {
    if (error instanceof SettingError) return usage(error.message);
    if (!isRpcError(error)) throw error;
    console.error(`error: ${reason(error) || "RPC failed"}: ${error.details}`);
    return 1;
  } finally {
    client?.close();
  }
}

void main(process.argv.slice(2)).then((status) => {
  process.exitCode = status;
});
