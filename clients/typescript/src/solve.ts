// Uploads a game of any length through Solve, and takes no answer that is for a part of it.

import { decimal, type Decimals, type Integer, iterable } from "./arguments.js";
import { unavailable } from "./error.js";
import type { SolveResponse } from "./generated/gameanalyzer/v1/game_analyzer_pb.js";
import { drain, receive } from "./responses.js";
import type { Attempts } from "./retry.js";
import { Solved } from "./solved.js";

/** Even of the longest decimals, so many stay under 1 MiB. */
const NUMBERS_IN_A_MESSAGE = 10_000;

/** Integers of any size, and exact decimals as strings such as "9.99". */
export type Numbers = Decimals | AsyncIterable<Integer | string>;

export async function solve(attempts: Attempts, nums: Numbers): Promise<Solved> {
  let failure: { error: unknown } | undefined;
  const fail = (error: unknown): never => {
    failure = { error };
    attempts.close();
    throw error;
  };
  const attempt = () => {
    const sent: Sent = { count: 0, isComplete: false };
    return attempts.begin((stub, options) => collect(stub.solve(requests(nums, sent, fail), options)[Symbol.asyncIterator](), sent));
  };
  try {
    return await (Array.isArray(nums) || ArrayBuffer.isView(nums) ? attempts.repeat(0, attempt) : attempts.once(attempt));
  } catch (error) {
    throw failure ? failure.error : error;
  } finally {
    attempts.stop();
  }
}

interface Sent {
  count: number;
  isComplete: boolean;
}

type Request = { rawNums: Uint8Array } | { decimalNums: string[] };

/** Connect-ES throws its own errors into this generator, so those of `nums` go to `fail`. */
async function* requests(nums: Numbers, sent: Sent, fail: (error: unknown) => never): AsyncGenerator<Request, void> {
  const source = parts(nums);
  const next = async () => {
    const part = (await source.next()).value;
    if (!part) return undefined;
    const start = sent.count;
    sent.count += part.length;
    return encode(part, start);
  };
  try {
    for (let request; (request = await next().catch(fail)); ) yield request;
    sent.isComplete = true;
  } finally {
    await source.return();
  }
}

async function* parts(nums: Numbers): AsyncGenerator<unknown[], void> {
  const part: unknown[] = [];
  if (typeof nums === "object" && Symbol.asyncIterator in nums) {
    for await (const value of nums) if (part.push(value) === NUMBERS_IN_A_MESSAGE) yield part.splice(0);
  } else {
    for (const value of iterable("nums", nums)) if (part.push(value) === NUMBERS_IN_A_MESSAGE) yield part.splice(0);
  }
  if (part.length > 0) yield part;
}

/** `start` is where these numbers stand in the game, for errors. */
function encode(part: unknown[], start: number): Request {
  const values = part.map((value, index) => decimal(value, start + index));
  if (!values.every(isInt64)) return { decimalNums: values.map(String) };
  const raw = new DataView(new ArrayBuffer(8 * values.length));
  values.forEach((value, index) => raw.setBigInt64(8 * index, value, true));
  return { rawNums: new Uint8Array(raw.buffer) };
}

function isInt64(value: bigint | string): value is bigint {
  return typeof value === "bigint" && BigInt.asIntN(64, value) === value;
}

async function collect(stream: AsyncIterator<SolveResponse>, sent: Sent): Promise<Solved> {
  let response = await receive(stream);
  const { solution, firstSide, runLengths } = response;
  // Node's HTTP/2 ends an upload before it resets it, and the server then solves what it has.
  if (!sent.isComplete || solution?.numberCount !== BigInt(sent.count)) {
    void drain(stream);
    throw unavailable("the server solved only a part of the upload");
  }
  while (response.remainingMoveCount > 0n) {
    response = await receive(stream);
    for (const length of response.runLengths) runLengths.push(length);
  }
  await drain(stream);
  return new Solved(solution, firstSide, runLengths);
}
