// Predicts a game, then streams its optimal play.
//
// Usage: node dist/client.js [ADDRESS [NUMBER...]]

import { type Client, GameAnalyzerError, type Retry, Side } from "gameanalyzer";

import { connect } from "./settings.js";

function report({ method, resumeAfter }: Retry): void {
  if (method === "Trace") console.error(`resuming after ply ${resumeAfter}`);
}

async function replay(client: Client, nums: bigint[]): Promise<void> {
  const { winner, playerOneScore, playerTwoScore } = await client.predict(nums, { timeoutMs: 60_000 });
  console.log(`Winner: player ${winner} (score ${playerOneScore} to ${playerTwoScore})`);
  for await (const move of client.trace(nums)) {
    const side = move.side === Side.LEFT ? "left" : "right";
    console.log(
      `${move.ply}. player ${move.player} takes ${move.value} from the ${side} ` +
        `(score ${move.playerOneScore} to ${move.playerTwoScore})`,
    );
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
  if (!/^(.+:\d+|(unix:|https?:\/\/).+)$/.test(address)) return usage("the first argument is not a HOST:PORT address");
  const bad = words.find((word) => !isInt64(word));
  if (bad !== undefined) return usage(`not a 64-bit integer: ${bad}`);

  let client: Client | undefined;
  try {
    client = connect(address, report);
    await replay(client, words.length > 0 ? words.map(BigInt) : [1n, 5n, 233n, 7n]);
    return 0;
  } catch (error) {
    if (!(error instanceof GameAnalyzerError)) return usage((error as Error).message);
    console.error(`error: ${error.reason || "RPC failed"}: ${error.message}`);
    return 1;
  } finally {
    client?.close();
  }
}

process.exitCode = await main(process.argv.slice(2));
