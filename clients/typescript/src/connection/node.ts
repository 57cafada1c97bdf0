// gRPC, over Node's HTTP/2.

import net from "node:net";
import tls from "node:tls";

import { createGrpcTransport, Http2SessionManager } from "@connectrpc/connect-node";

import type { Connection, Endpoint, TlsOptions } from "./endpoint.js";

/** For connecting, for the silence before a ping and for its answer. */
const TIMEOUT_MS = 10_000;
const TICK_MS = 1000;
/** The most that Node takes. It counts our own unsent requests against this, and then refuses the replies. */
const MAX_SESSION_MEGABYTES = 2 ** 32 - 1;

export function open(endpoint: Endpoint, options: TlsOptions): Connection {
  const secureContext = endpoint.url.protocol === "https:" ? contextFor(options) : undefined;
  const sessionManager = new Http2SessionManager(
    endpoint.url,
    { pingIntervalMs: TIMEOUT_MS, pingTimeoutMs: TIMEOUT_MS },
    { createConnection: () => connect(endpoint, secureContext), maxSessionMemory: MAX_SESSION_MEGABYTES },
  );
  // Node 20 would leave the brackets out of an IPv6 authority.
  const request = sessionManager.request.bind(sessionManager);
  sessionManager.request = (method, path, headers, rest) =>
    request(method, path, { ...headers, ":authority": endpoint.url.host }, rest);
  return {
    transport: createGrpcTransport({ baseUrl: endpoint.url.origin, sessionManager, acceptCompression: [] }),
    close: () => sessionManager.abort(),
  };
}

function contextFor({ tlsCa, tlsCert, tlsKey }: TlsOptions): tls.SecureContext {
  if ((tlsCert === undefined) !== (tlsKey === undefined)) throw new TypeError("tlsCert and tlsKey must be given together");
  return tls.createSecureContext({ ca: pem("tlsCa", tlsCa), cert: pem("tlsCert", tlsCert), key: pem("tlsKey", tlsKey) });
}

function pem(name: string, text?: string | Uint8Array): Buffer | undefined {
  const bytes = text === undefined ? undefined : Buffer.from(text);
  if (bytes && !bytes.includes("-----BEGIN ")) throw new TypeError(`${name} holds no PEM`);
  return bytes;
}

function connect({ url, socketPath }: Endpoint, secureContext?: tls.SecureContext): net.Socket {
  const host = url.hostname.replace(/^\[|\]$/g, "");
  const target = { host, port: Number(url.port || (secureContext ? 443 : 80)), path: socketPath };
  const socket = secureContext
    ? tls.connect({ ...target, secureContext, servername: net.isIP(host) ? undefined : host, ALPNProtocols: ["h2"] })
    : net.connect(target);
  // In ticks, so that a busy event loop does not pass for a silent server.
  let leftMs = TIMEOUT_MS;
  const timer = setInterval(() => (leftMs -= TICK_MS) <= 0 && socket.destroy(new Error("connecting timed out")), TICK_MS).unref();
  const stop = () => clearInterval(timer);
  return socket.once(secureContext ? "secureConnect" : "connect", stop).once("close", stop);
}
