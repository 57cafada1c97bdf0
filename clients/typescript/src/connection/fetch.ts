// Connect, over the `fetch` of a browser or another runtime.

import { create, toBinary } from "@bufbuild/protobuf";
import { Code, ConnectError, type Transport } from "@connectrpc/connect";
import { createAsyncIterable, encodeEnvelope } from "@connectrpc/connect/protocol";
import { createConnectTransport } from "@connectrpc/connect-web";

import { ErrorInfoSchema } from "../generated/details_pb.js";
import { type Dialer, type Endpoint, hasTlsOptions, type TlsOptions } from "./endpoint.js";

export function dialer({ url, socketPath }: Endpoint, options: TlsOptions): Dialer {
  if (socketPath || hasTlsOptions(options)) throw new TypeError("unix: and the TLS options need Node");
  const settings = { baseUrl: url.href, useBinaryFormat: true };
  const plain = createConnectTransport(settings);

  const stream: Transport["stream"] = async (method, signal, timeoutMs, headers, requests) => {
    if (method.methodKind === "server_streaming") return plain.stream(method, signal, timeoutMs, headers, requests);
    // `fetch` cannot stream an upload, so Solve's messages are gathered into one body.
    const envelopes: Uint8Array<ArrayBuffer>[] = [];
    for await (const request of requests) {
      signal?.throwIfAborted();
      envelopes.push(encodeEnvelope(0, toBinary(method.input, create(method.input, request))));
    }
    const body = new Blob(envelopes);
    const whole = createConnectTransport({ ...settings, fetch: (input, init) => upload(input, { ...init, body }) });
    const placeholder = createAsyncIterable([create(method.input)]);
    return whole.stream({ ...method, methodKind: "server_streaming" }, signal, timeoutMs, headers, placeholder);
  };
  return { open: () => ({ transport: { ...plain, stream }, isOpen: () => true, close: () => undefined }) };
}

/** Connect-ES does not read a stream's refusal, and this one would pass for a reset. */
async function upload(input: RequestInfo | URL, init: RequestInit): Promise<Response> {
  const response = await fetch(input, init);
  if (response.status !== 505) return response;
  const info = { desc: ErrorInfoSchema, value: { reason: "UNSUPPORTED_PROTOCOL" } };
  throw new ConnectError("Solve needs HTTP/2, which browsers use only with https://", Code.Unimplemented, undefined, [info]);
}
