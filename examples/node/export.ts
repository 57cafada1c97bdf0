// Reads the review of two games from Export, as an Arrow table, and prints it as CSV.
//
// Usage: node dist/export.js [ADDRESS]

import path from "node:path";

import * as grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";
import { type StructRow, type Table, tableFromIPC } from "apache-arrow";

import type { ProtoGrpcType as Api } from "./generated/game_analyzer";
import { Content } from "./generated/gameanalyzer/v1/Content";
import type { ExportRequest } from "./generated/gameanalyzer/v1/ExportRequest";
import type { ExportResponse__Output as ExportResponse } from "./generated/gameanalyzer/v1/ExportResponse";
import { Side } from "./generated/gameanalyzer/v1/Side";

const proto = path.join(__dirname, "../../../proto/gameanalyzer/v1/game_analyzer.proto");
const definition = loadSync(proto, { longs: String, defaults: true });
const { gameanalyzer } = grpc.loadPackageDefinition(definition) as unknown as Api;

/** The whole table. Its 64-bit columns hold `bigint`s, so they stay exact. */
export async function exportTable(address: string, request: ExportRequest): Promise<Table> {
  const client = new gameanalyzer.v1.GameAnalyzer(address, grpc.credentials.createInsecure());
  try {
    const parts: Table[] = [];
    for await (const { arrowStream } of client.export(request) as AsyncIterable<ExportResponse>) {
      parts.push(tableFromIPC(arrowStream));
    }
    return parts[0].concat(...parts.slice(1));
  } finally {
    client.close();
  }
}

export function csv(table: Table): string {
  const header = table.schema.fields.map((field) => field.name);
  const rows = Array.from(table, (row: StructRow) => row.toArray() as unknown[]);
  return [header, ...rows].map((cells) => cells.join(",")).join("\n");
}

async function main(address = "localhost:50051"): Promise<void> {
  const games = [
    { nums: [1, 5, 233, 7], played: [Side.SIDE_RIGHT, Side.SIDE_RIGHT] },
    { nums: ["9007199254740993", 1], played: [Side.SIDE_LEFT] },
  ];
  console.log(csv(await exportTable(address, { games, content: Content.CONTENT_REVIEW })));
}

if (require.main === module) {
  main(process.argv[2]).catch((error: Error) => {
    console.error(`error: ${error.message}`);
    process.exitCode = 1;
  });
}
