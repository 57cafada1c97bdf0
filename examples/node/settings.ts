// Makes a client with the TLS authority and the token that the environment names.

import { readFileSync } from "node:fs";

import { Client, type Retry } from "gameanalyzer";

/** The pattern's group in the file that the variable names, if it is set. */
function read(variable: string, what: string, pattern: RegExp): string | undefined {
  const file = process.env[variable];
  if (!file) return undefined;
  try {
    const found = pattern.exec(readFileSync(file, "utf8"));
    if (!found) throw new Error(`no ${what} in ${file}`);
    return found[1];
  } catch (cause) {
    throw new Error(`${variable}: ${(cause as Error).message}`, { cause });
  }
}

export function connect(address: string, onRetry?: (retry: Retry) => void): Client {
  return new Client(address, {
    tlsCa: read("GAME_ANALYZER_TLS_CA", "certificate", /(-----BEGIN CERTIFICATE-----.*)/s),
    token: read("GAME_ANALYZER_TOKEN_FILE", "token", /^(?:\s|#[^\n]*\n)*(?!#)([!-~]+)\s*(?:\n|$)/),
    onRetry,
  });
}
