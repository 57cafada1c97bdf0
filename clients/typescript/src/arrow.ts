// The one module that needs apache-arrow.

import { type RecordBatch, Table, tableFromIPC } from "apache-arrow";

import type { ExportPart } from "./many-games.js";

/** Reads a whole export into memory. Its 64-bit columns hold `bigint`s. */
export async function toTable(parts: AsyncIterable<ExportPart>): Promise<Table> {
  const batches: RecordBatch[] = [];
  for await (const { arrowStream } of parts) batches.push(...tableFromIPC(arrowStream).batches);
  return new Table(batches);
}
