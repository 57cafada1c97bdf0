// Makes calls with Connect-ES, and prints each one's replies or error as JSON.
// Usage: node call.js DESCRIPTORS URL TRANSPORT < calls.json

import { readFileSync } from "node:fs";

import { createFileRegistry, fromBinary, fromJson, toJson } from "@bufbuild/protobuf";
import { FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";
import { ConnectError, createClient } from "@connectrpc/connect";
import * as node from "@connectrpc/connect-node";
import * as web from "@connectrpc/connect-web";

const [descriptors, baseUrl, transport] = process.argv.slice(2);
const zipped = { sendCompression: node.compressionGzip, compressMinBytes: 0 };
const transports = {
  "connect-json-1.1": () => node.createConnectTransport({ baseUrl, httpVersion: "1.1", useBinaryFormat: false }),
  "connect-json-gzip-2": () =>
    node.createConnectTransport({ baseUrl, httpVersion: "2", useBinaryFormat: false, ...zipped }),
  "connect-proto-gzip-1.1": () => node.createConnectTransport({ baseUrl, httpVersion: "1.1", ...zipped }),
  "connect-proto-2": () => node.createConnectTransport({ baseUrl, httpVersion: "2" }),
  "connect-fetch": () => web.createConnectTransport({ baseUrl }),
  "connect-get-json": () => web.createConnectTransport({ baseUrl, useHttpGet: true }),
  "connect-get-proto-gzip-1.1": () =>
    node.createConnectTransport({ baseUrl, httpVersion: "1.1", useHttpGet: true, ...zipped }),
  "grpc-web-gzip-1.1": () => node.createGrpcWebTransport({ baseUrl, httpVersion: "1.1", ...zipped }),
  "grpc-web-2": () => node.createGrpcWebTransport({ baseUrl, httpVersion: "2" }),
  "grpc-web-fetch": () => web.createGrpcWebTransport({ baseUrl }),
};

const registry = createFileRegistry(fromBinary(FileDescriptorSetSchema, readFileSync(descriptors)));
const service = registry.getService("gameanalyzer.v1.GameAnalyzer");
const client = createClient(service, transports[transport]());

async function call(name, json) {
  const method = service.methods.find((it) => it.name === name);
  const request = fromJson(method.input, json);
  const upload = async function* () {
    yield request;
  };
  const input = method.methodKind === "bidi_streaming" ? upload() : request;
  const result = client[method.localName](input, { timeoutMs: 30_000 });
  const replies = [];
  for await (const reply of method.methodKind === "unary" ? [result] : result) {
    replies.push(toJson(method.output, reply));
  }
  return { replies };
}

function failure(error) {
  if (!(error instanceof ConnectError)) throw error;
  const [info] = error.findDetails(registry.getMessage("google.rpc.ErrorInfo"));
  return { code: error.code, message: error.rawMessage, reason: info?.reason };
}

const outcomes = [];
for (const [name, json] of JSON.parse(readFileSync(0, "utf8"))) {
  outcomes.push(await call(name, json).catch(failure));
}
// An idle HTTP/2 session would keep the process alive.
process.stdout.write(JSON.stringify(outcomes), () => process.exit());
