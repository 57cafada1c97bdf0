import { Code, type ConnectError } from "@connectrpc/connect";

import { ErrorInfoSchema, RetryInfoSchema } from "./generated/details_pb.js";

/** A call that failed. */
export class GameAnalyzerError extends Error {
  override name = "GameAnalyzerError";
  /** The index of the game that failed the call, if it was one of several. */
  game?: number;
  /** @internal How long the server asks to wait. */
  retryDelayMs = 0;
  /** @internal Whether a proxy has answered with an HTTP status below 500. */
  isProxysRefusal = false;

  constructor(
    /** The gRPC status code. */
    readonly code: Code,
    /** A stable name for the cause, such as "SCORE_OVERFLOW". It is empty if the transport or a proxy raised the error. */
    readonly reason: string,
    message: string,
    options?: ErrorOptions,
  ) {
    super(message, options);
  }
}

/** With no reason, these are how a reset shows. */
const RESETS = [Code.Canceled, Code.Internal, Code.Unknown];
/** Connect-ES also has these for a connection that breaks, as in the middle of a message. */
const BREAKS = [...RESETS, Code.Aborted, Code.InvalidArgument];

/** Connect-ES tells of a reply that is not gRPC's own only in these words. The second is for a status of 200. */
const PAGE = /^(?:HTTP (\d{3})$|unsupported content type)/;

export function isReply(cause: ConnectError): boolean {
  return [...cause.metadata].length > 0 || PAGE.test(cause.rawMessage);
}

export function fromConnect(cause: ConnectError): GameAnalyzerError {
  const isBreak = BREAKS.includes(cause.code) && !isReply(cause);
  const info = cause.findDetails(ErrorInfoSchema).at(0);
  const page = info ? null : PAGE.exec(cause.rawMessage);
  const httpStatus = page ? Number(page[1] ?? 200) : NaN;
  if (httpStatus === 413) {
    return new GameAnalyzerError(Code.ResourceExhausted, "REQUEST_TOO_LARGE", "HTTP 413: a proxy refuses so large a request", { cause });
  }
  const error = new GameAnalyzerError(isBreak ? Code.Unavailable : cause.code, info?.reason ?? "", cause.rawMessage, { cause });
  error.isProxysRefusal = httpStatus < 500;
  if (info?.metadata.game) error.game = Number(info.metadata.game);
  const delay = cause.findDetails(RetryInfoSchema).at(0)?.retryDelay;
  if (delay) error.retryDelayMs = Number(delay.seconds) * 1000 + delay.nanos / 1e6;
  return error;
}

export function isTransient(error: GameAnalyzerError): boolean {
  return error.code === Code.Unavailable || (RESETS.includes(error.code) && !error.reason && !error.isProxysRefusal);
}

export function unavailable(cause: string): GameAnalyzerError {
  return new GameAnalyzerError(Code.Unavailable, "", cause);
}

/** It has no code that a reset has, since another attempt would get the same. */
export function malformed(cause: string): GameAnalyzerError {
  return new GameAnalyzerError(Code.DataLoss, "", `the response is malformed: ${cause}`);
}
