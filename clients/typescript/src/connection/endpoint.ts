import type { Transport } from "@connectrpc/connect";

/** PEM texts, and not paths. Any of them turns TLS on. A browser takes none, and uses its own certificates. */
export interface TlsOptions {
  /** The certificate authority to trust, instead of Node's own. */
  tlsCa?: string | Uint8Array;
  /** This client's certificate. */
  tlsCert?: string | Uint8Array;
  /** Its key. */
  tlsKey?: string | Uint8Array;
  /** The name that the server's certificate must have, if that is not the address's. */
  tlsServerName?: string;
}

export interface Endpoint {
  /** For a socket, its host is `localhost`. Its path goes before each method's. */
  url: URL;
  socketPath?: string;
  allowsToken: boolean;
}

/** How a runtime reaches one endpoint. */
export interface Dialer {
  /** The IP addresses of its replicas, if the endpoint's host may have several. None means that it has one. */
  lookUp?: () => Promise<string[]>;
  open(ip?: string): Channel;
}

/** It connects whenever a call finds it closed. */
export interface Channel {
  transport: Transport;
  isOpen(): boolean;
  close(): void;
}

export const TLS_OPTIONS = ["tlsCa", "tlsCert", "tlsKey", "tlsServerName"] as const;

/** For connecting, for the silence before a ping and for its answer. */
export const TIMEOUT_MS = 10_000;

export function hasTlsOptions(options: TlsOptions): boolean {
  return TLS_OPTIONS.some((name) => options[name] !== undefined);
}

export function isLoopback({ hostname }: URL): boolean {
  return /^(localhost|127(\.\d+){3}|\[::1\])$/.test(hostname);
}

export function parseAddresses(target: string | readonly string[], options: TlsOptions): Endpoint[] {
  const texts = typeof target === "string" || target.length === 0 ? [String(target)] : target;
  // A socket's path may hold a comma.
  const addresses = texts.flatMap((text) => (text.startsWith("unix:") ? text : text.split(",").map((it) => it.trim())));
  return addresses.map((address) => parseAddress(address, hasTlsOptions(options)));
}

function parseAddress(address: string, hasTls: boolean): Endpoint {
  const scheme = hasTls ? "https" : "http";
  const socket = /^unix:(?:\/\/(?=\/))?(.+)$/.exec(address);
  if (socket) return { url: new URL(`${scheme}://localhost`), socketPath: socket[1], allowsToken: true };

  const form = /^(?:(https?):\/\/|dns:\/\/\/)?(\[[\da-fA-F:.]+\]|[\w.-]+)(?::(\d+))?((?:\/[\w.~%-]+)*)\/?$/;
  const [, given, host, port, prefix] = form.exec(address) ?? [];
  if (!(port ? Number(port) > 0 && Number(port) < 2 ** 16 : given) || (prefix && !given)) {
    // This does not repeat the address, which may hold a password.
    throw new TypeError("an address is none of HOST:PORT, http://HOST:PORT/PATH, https://HOST:PORT/PATH and unix:PATH, with no user or query");
  }
  if (given === "http" && hasTls) throw new TypeError("TLS options need https:// or HOST:PORT");
  const url = new URL(`${given ?? scheme}://${host}:${port ?? ""}${prefix}`);
  return { url, allowsToken: Boolean(given) || hasTls || isLoopback(url) };
}
