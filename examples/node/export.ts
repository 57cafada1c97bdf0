// Reads the review of two games from Export, as an Arrow table, and prints it as CSV.
//
// Usage: node dist/export.js [ADDRESS]

import { type StructRow, type Table, tableFromIPC } from "apache-arrow";

import { connect, isRpcError, reason, retrying } from "./connection";
import { Content } from "./generated/gameanalyzer/v1/Content";
import type { ExportRequest } from "./generated/gameanalyzer/v1/ExportRequest";
import type { ExportResponse__Output as ExportResponse } from "./generated/gameanalyzer/v1/ExportResponse";
import { Side } from "./generated/gameanalyzer/v1/Side";

/** The whole table. Its 64-bit columns hold `bigint`s, so they stay exact. */
export async function exportTable(address: string, request: ExportRequest): Promise<Table> {
  const client = connect(address);
  try {
    return await retrying(async () => {
      const parts: Table[] = [];
      for await (const { arrowStream } of client.export(request) as AsyncIterable<ExportResponse>) {
        parts.push(tableFromIPC(arrowStream));
      }
      return parts[0].concat(...parts.slice(1));
    });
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
    if (isRpcError(error) && reason(error)) console.error(`reason: ${reason(error)}`);
    process.exitCode = 1;
  });
}
