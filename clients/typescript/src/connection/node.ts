// gRPC, over Node's HTTP/2.

import dns from "node:dns/promises";
import net from "node:net";
import tls from "node:tls";

import { createGrpcTransport, Http2SessionManager } from "@connectrpc/connect-node";

import { type Channel, type Dialer, type Endpoint, isLoopback, TIMEOUT_MS, type TlsOptions } from "./endpoint.js";

const TICK_MS = 1000;
/** The most that Node takes. It counts our own unsent requests against this, and then refuses the replies. */
const MAX_SESSION_MEGABYTES = 2 ** 32 - 1;

export function dialer(endpoint: Endpoint, options: TlsOptions): Dialer {
  const { url, socketPath } = endpoint;
  if (options.tlsServerName !== undefined && !/^[\w.-]+$/.test(options.tlsServerName)) {
    throw new TypeError("the TLS server name must be a host's name, with no port");
  }
  const secureContext = url.protocol === "https:" ? contextFor(options) : undefined;
  const host = url.hostname.replace(/^\[|\]$/g, "");
  const port = Number(url.port || (secureContext ? 443 : 80));
  const name = options.tlsServerName ?? host;
  const security = secureContext && {
    secureContext,
    servername: net.isIP(name) ? undefined : name,
    checkServerIdentity: (_: string, certificate: tls.PeerCertificate) => tls.checkServerIdentity(name, certificate),
  };
  return {
    lookUp: net.isIP(host) || isLoopback(url) ? undefined : () => lookUp(host),
    open: (ip = host) => open(url, options.tlsServerName ?? url.host, () => connect({ host: ip, port, path: socketPath }, security)),
  };
}

async function lookUp(host: string): Promise<string[]> {
  const found = await dns.lookup(host, { all: true });
  // One server may have an address of each family.
  return found.length > new Set(found.map((it) => it.family)).size ? found.map((it) => it.address) : [];
}

function open(url: URL, authority: string, createConnection: () => net.Socket): Channel {
  const sessionManager = new Http2SessionManager(
    url,
    { pingIntervalMs: TIMEOUT_MS, pingTimeoutMs: TIMEOUT_MS },
    { createConnection, maxSessionMemory: MAX_SESSION_MEGABYTES },
  );
  // Node 20 would leave the brackets out of an IPv6 authority.
  const request = sessionManager.request.bind(sessionManager);
  sessionManager.request = (method, path, headers, rest) => request(method, path, { ...headers, ":authority": authority }, rest);
  return {
    transport: createGrpcTransport({ baseUrl: url.href, sessionManager, acceptCompression: [] }),
    isOpen: () => ["open", "idle"].includes(sessionManager.state()),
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

function connect(target: { host: string; port: number; path?: string }, security?: tls.ConnectionOptions): net.Socket {
  const socket = security ? tls.connect({ ...target, ...security, ALPNProtocols: ["h2"] }) : net.connect(target);
  // In ticks, so that a busy event loop does not pass for a silent server.
  let leftMs = TIMEOUT_MS;
  const timer = setInterval(() => (leftMs -= TICK_MS) <= 0 && socket.destroy(new Error("connecting timed out")), TICK_MS).unref();
  const stop = () => clearInterval(timer);
  return socket.once(security ? "secureConnect" : "connect", stop).once("close", stop);
}
