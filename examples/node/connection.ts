// Connects with keepalive, TLS and a token, and tells when to try a call again.

import { readFileSync } from "node:fs";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";

import * as grpc from "@grpc/grpc-js";
import { loadSync } from "@grpc/proto-loader";

import type { ProtoGrpcType as Api } from "./generated/game_analyzer";
import type { GameAnalyzerClient } from "./generated/gameanalyzer/v1/GameAnalyzer";
import type { ProtoGrpcType as Details } from "./generated/status";

export const MAX_RETRIES = 5;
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
const { Status, ErrorInfo, RetryInfo } = (grpc.loadPackageDefinition(definition) as unknown as Details).google.rpc;

export class SettingError extends Error {}

/** The pattern's group in the file that the variable names, if it is set. */
function read(variable: string, what: string, pattern: RegExp): string | undefined {
  const file = process.env[variable];
  if (!file) return undefined;
  try {
    const found = pattern.exec(readFileSync(file, "utf8"));
    if (!found) throw new Error(`no ${what} in ${file}`);
    return found[1];
  } catch (error) {
    throw new SettingError(`${variable}: ${(error as Error).message}`);
  }
}

function bearer(token: string): grpc.Interceptor {
  return (options, nextCall) =>
    new grpc.InterceptingCall(nextCall(options), {
      start(metadata, listener, next) {
        metadata.set("authorization", `Bearer ${token}`);
        next(metadata, listener);
      },
    });
}

/**
 * Uses TLS if the address starts with https://, or GAME_ANALYZER_TLS_CA is set.
 * Sends the first token in GAME_ANALYZER_TOKEN_FILE, if that is set.
 */
export function connect(address: string): GameAnalyzerClient {
  const authority = read("GAME_ANALYZER_TLS_CA", "certificate", /(-----BEGIN CERTIFICATE-----.*)/s);
  const token = read("GAME_ANALYZER_TOKEN_FILE", "token", /^\s*([!-~]+)\s*(?:\n|$)/);
  const target = address.replace(/^https:\/\//, "");
  const credentials =
    authority || target !== address
      ? grpc.credentials.createSsl(authority ? Buffer.from(authority) : null)
      : grpc.credentials.createInsecure();
  return new gameanalyzer.v1.GameAnalyzer(target, credentials, {
    "grpc.keepalive_time_ms": 10_000,
    "grpc.keepalive_timeout_ms": 10_000,
    interceptors: token ? [bearer(token)] : [],
  });
}

export function isRpcError(error: unknown): error is grpc.ServiceError {
  return error instanceof Error && "metadata" in error;
}

function detail(error: grpc.ServiceError, type: string): Buffer | undefined {
  const [status] = error.metadata.get("grpc-status-details-bin");
  const details = Buffer.isBuffer(status) ? Status.deserialize(status).details : [];
  return details.find(({ typeUrl }) => typeUrl.endsWith(`/google.rpc.${type}`))?.value;
}

/** The ErrorInfo reason, or "" if the service did not raise the error. */
export function reason(error: grpc.ServiceError): string {
  const info = detail(error, "ErrorInfo");
  return info ? ErrorInfo.deserialize(info).reason : "";
}

/** The milliseconds that the server asks to wait, or 0. */
function retryDelay(error: grpc.ServiceError): number {
  const info = detail(error, "RetryInfo");
  const delay = info && RetryInfo.deserialize(info).retryDelay;
  return delay ? Number(delay.seconds) * 1000 + delay.nanos / 1e6 : 0;
}

export function resumable(error: grpc.ServiceError): boolean {
  return error.code === grpc.status.UNAVAILABLE || (RESETS.includes(error.code) && !reason(error));
}

export function pause(error: grpc.ServiceError, retries: number): Promise<void> {
  return sleep(Math.max(retryDelay(error), FIRST_DELAY_MS * 2 ** retries));
}

/** Repeats a call that the server refuses with a retry delay. */
export async function retrying<T>(call: () => Promise<T>): Promise<T> {
  for (let retries = 0; ; retries++) {
    try {
      return await call();
    } catch (error) {
      if (retries === MAX_RETRIES || !isRpcError(error) || !retryDelay(error)) throw error;
      await pause(error, retries);
    }
  }
}
