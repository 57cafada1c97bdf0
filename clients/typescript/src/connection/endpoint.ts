import type { Transport } from "@connectrpc/connect";

/** PEM texts, and not paths. Any of them turns TLS on. A browser takes none, and uses its own certificates. */
export interface TlsOptions {
  /** The certificate authority to trust, instead of Node's own. */
  tlsCa?: string | Uint8Array;
  /** This client's certificate. */
  tlsCert?: string | Uint8Array;
  /** Its key. */
  tlsKey?: string | Uint8Array;
}

export interface Endpoint {
  /** For a socket, its host is the name that a certificate must have. */
  url: URL;
  socketPath?: string;
}

export interface Connection {
  transport: Transport;
  close(): void;
}

export function hasTlsOptions({ tlsCa, tlsCert, tlsKey }: TlsOptions): boolean {
  return (tlsCa ?? tlsCert ?? tlsKey) !== undefined;
}

export function parseAddress(address: string, options: TlsOptions & { token?: string }): Endpoint {
  const scheme = hasTlsOptions(options) ? "https" : "http";
  const socket = /^unix:(?:\/\/(?=\/))?(.+)$/.exec(address);
  if (socket) return { url: new URL(`${scheme}://localhost`), socketPath: socket[1] };

  const [, given, host, port] = /^(?:(https?):\/\/)?(\[[\da-fA-F:.]+\]|[\w.-]+)(?::(\d+))?\/?$/.exec(address) ?? [];
  if (!(port ? Number(port) > 0 && Number(port) < 2 ** 16 : given)) {
    // This does not repeat the address, which may hold a password.
    throw new TypeError("the address is none of HOST:PORT, http://HOST:PORT, https://HOST:PORT and unix:PATH, with no user or path");
  }
  if (given === "http" && hasTlsOptions(options)) throw new TypeError("TLS options need https:// or HOST:PORT");
  const url = new URL(`${given ?? scheme}://${host}:${port ?? ""}`);
  const isLoopback = /^(localhost|127(\.\d+){3}|\[::1\])$/.test(url.hostname);
  if (options.token !== undefined && !given && scheme === "http" && !isLoopback) {
    throw new TypeError("the token would go in the clear; use TLS, or begin the address with http:// to allow that");
  }
  return { url };
}
