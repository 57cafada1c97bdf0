// Reads the review of two games from Export, as an Arrow table, and prints it as CSV.
//
// Usage: node dist/export.js [ADDRESS]

import { Content, GameAnalyzerError, Side } from "gameanalyzer";
import { toTable } from "gameanalyzer/arrow";

import { connect } from "./settings.js";

const games = [
  { nums: [1, 5, 233, 7], played: [Side.RIGHT, Side.RIGHT] },
  { nums: [9007199254740993n, 1], played: [Side.LEFT] },
];

try {
  const client = connect(process.argv[2] ?? "localhost:50051");
  const table = await toTable(client.export(games, { content: Content.REVIEW })).finally(() => client.close());
  console.log(table.schema.fields.map((field) => field.name).join(","));
  for (const row of table as Iterable<{ toArray(): unknown[] }>) console.log(row.toArray().join(","));
} catch (error) {
  console.error(`error: ${(error as Error).message}`);
  if (error instanceof GameAnalyzerError && error.reason) console.error(`reason: ${error.reason}`);
  process.exitCode = 1;
}
