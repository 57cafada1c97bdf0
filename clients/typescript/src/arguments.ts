// Checks what callers pass, since a value that cannot be encoded would look like a broken connection.

import { Code } from "@connectrpc/connect";

import { GameAnalyzerError } from "./error.js";
import { Side } from "./generated/gameanalyzer/v1/game_analyzer_pb.js";

/** A `number` must be a safe integer. */
export type Integer = number | bigint;
export type Integers = Iterable<Integer>;
/** Integers of any size, and exact decimals as strings such as "9.99". */
export type Decimals = Iterable<Integer | string>;

/** The whole array, alone or with the moves made so far. */
export type Game = Integers | { nums: Integers; played?: Iterable<Side> };

export interface CheckedGame {
  nums: bigint[];
  played: Side[];
}

function invalid(reason: string, message: string): GameAnalyzerError {
  return new GameAnalyzerError(Code.InvalidArgument, reason, message);
}

function isInteger(value: unknown): value is Integer {
  return typeof value === "bigint" || Number.isSafeInteger(value);
}

function notAnInteger(name: string, value: unknown, reason = "INVALID_NUMBER"): GameAnalyzerError {
  const shown = typeof value === "number" ? value : `of type ${typeof value}`;
  return invalid(reason, `${name} is ${shown}, but must be a safe integer or a bigint`);
}

export function iterable<T>(name: string, values: Iterable<T>): Iterable<T> {
  // Array.from would take any other object for an empty array.
  if (typeof values === "object" && Symbol.iterator in Object(values)) return values;
  throw new TypeError(`${name} must be an array or another iterable, and no string`);
}

/** In plain JavaScript, an option that is misspelt would be ignored. */
export function checkOptions<T extends object>(options: T, names: readonly (keyof T & string)[]): void {
  if (typeof options !== "object" || options === null) throw new TypeError("the options must be an object");
  const unknown = Object.keys(options).find((name) => !(names as readonly string[]).includes(name));
  if (unknown !== undefined) throw new TypeError(`there is no option ${JSON.stringify(unknown)}; there are ${names.join(", ")}`);
}

export function checkGame(nums: Integers, played: Iterable<Side> = []): CheckedGame {
  return { nums: [...iterable("nums", nums)].map(int64), played: [...iterable("played", played)].map(side) };
}

export function checkDecimalGame(nums: Decimals, played: Iterable<Side> = []): { nums: string[]; played: Side[] } {
  return { nums: [...iterable("nums", nums)].map(decimal).map(String), played: checkGame([], played).played };
}

export function decimal(value: unknown, index: number): bigint | string {
  if (typeof value === "string") return value;
  if (isInteger(value)) return BigInt(value);
  throw invalid("INVALID_NUMBER", `${notAnInteger(`nums[${index}]`, value).message}, or a string such as "9.99"`);
}

function int64(value: Integer, index: number): bigint {
  if (!isInteger(value)) {
    throw invalid("INVALID_NUMBER", `${notAnInteger(`nums[${index}]`, value).message}; traceDecimal takes decimals, as strings`);
  }
  if (typeof value === "number") return BigInt(value);
  if (BigInt.asIntN(64, value) === value) return value;
  throw new GameAnalyzerError(Code.OutOfRange, "SCORE_OVERFLOW", `nums[${index}] needs over 64 bits; traceDecimal and solve take it`);
}

function side(value: Side, index: number): Side {
  if (value === Side.LEFT || value === Side.RIGHT) return value;
  throw invalid("INVALID_SIDE", `played[${index}] is neither Side.LEFT nor Side.RIGHT`);
}

/** For an enum too. `reason` is the server's for a bad value of this field. */
export function int32(name: string, value: number | undefined, reason: string): number {
  if (value === undefined || (typeof value === "number" && (value | 0) === value)) return value ?? 0;
  throw invalid(reason, `${name} must be an integer of 32 bits`);
}

export function seed(value: Integer | undefined, reason: string): bigint {
  if (!isInteger((value ??= 0))) throw notAnInteger("seed", value, reason);
  if (value >= 0 && value < 2n ** 64n) return BigInt(value);
  throw invalid(reason, "seed must be from 0 to 2^64 - 1");
}
