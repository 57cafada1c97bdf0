// What is sent as a token and as headers. No error repeats a value, which may be a secret.

import { Code } from "@connectrpc/connect";

import type { GameAnalyzerError } from "./error.js";

/** A value, or a function that is asked for it before each attempt. If that throws, so does the call. */
export type Asked<T> = T | (() => T | Promise<T>);
export type HeaderValues = Record<string, string> | Headers | Map<string, string>;

export interface Credentials {
  token?: Asked<string>;
  headers?: Asked<HeaderValues>;
  /** Whether every address is safe for one. */
  allowsToken: boolean;
}

const RESERVED =
  /^(grpc-.*|.*-bin|content-(type|length)|te|host|user-agent|(proxy-)?connection|keep-alive|transfer-encoding|upgrade)$/;

/** Checks what is known before any call. */
export function checkCredentials({ token, headers = {}, allowsToken }: Credentials): void {
  if (token !== undefined && typeof token !== "function") bearer(token);
  const hasSecret = typeof headers !== "function" && checked(headers).has("authorization");
  if ((token !== undefined || hasSecret) && !allowsToken) throw inTheClear();
}

/** Asks for the token and the headers of each attempt at one call. */
export class CallHeaders {
  /** The latest attempt's token, and the server's refusal of it. */
  #bearer?: string;
  #refusal?: GameAnalyzerError;
  /** Progress or a pause sets it, since the token may have been rotated again meanwhile. */
  mayRenewToken = true;

  constructor(
    readonly credentials: Credentials,
    readonly own?: Asked<HeaderValues>,
  ) {}

  /** Throws what the caller's functions throw, or the refusal of a token that has not changed. */
  async next(): Promise<[string, string][]> {
    const { token, headers, allowsToken } = this.credentials;
    const all = new Map<string, string>();
    if (token !== undefined) {
      const [previous, refusal] = [this.#bearer, this.#refusal];
      this.#refusal = undefined;
      all.set("authorization", (this.#bearer = bearer(await ask(token))));
      if (refusal && this.#bearer === previous) throw refusal;
    }
    for (const some of [headers, this.own]) {
      if (some !== undefined) for (const [name, value] of checked(await ask(some))) all.set(name, value);
    }
    if (all.has("authorization") && !allowsToken) throw inTheClear();
    return [...all];
  }

  /** Whether the error calls for one more attempt, if the token has changed by then. */
  renewAfter(error: GameAnalyzerError): boolean {
    if (error.code !== Code.Unauthenticated || !this.#bearer || !this.mayRenewToken) return false;
    [this.#refusal, this.mayRenewToken] = [error, false];
    return true;
  }
}

function ask<T extends string | HeaderValues>(setting: Asked<T>): T | Promise<T> {
  return typeof setting === "function" ? setting() : setting;
}

function bearer(token: string): string {
  if (typeof token === "string" && /^[!-~]+$/.test(token)) return `Bearer ${token}`;
  throw new TypeError("a token must be visible ASCII, with no space or line break");
}

/** With their names in lower case. */
function checked(headers: HeaderValues): Map<string, string> {
  if (typeof headers !== "object" || headers === null) throw new TypeError("headers must be an object");
  const all = new Map<string, string>();
  for (const [given, value] of Symbol.iterator in headers ? (headers as Map<string, string>) : Object.entries(headers)) {
    if (!/^[\w.-]+$/.test(given)) throw new TypeError("a header's name must be letters, digits, and any of - _ .");
    const name = given.toLowerCase();
    if (RESERVED.test(name)) throw new TypeError(`the header ${name} is reserved for gRPC and HTTP/2`);
    if (typeof value !== "string" || !/^([!-~]([ -~]*[!-~])?)?$/.test(value)) {
      throw new TypeError(`the header ${name} must be ASCII text, with no space at its ends`);
    }
    all.set(name, value);
  }
  return all;
}

function inTheClear(): TypeError {
  return new TypeError("the token would go in the clear; use TLS, or begin the address with http:// to allow that");
}
