// A client of the Connect protocol in JSON. It depends on nothing, so copy it freely.
//
//   const { prediction } = await call("Predict", { nums: [1, 5, 2] });
//   for await (const { moves } of stream("Trace", { nums: [1, 5, 2] })) console.log(moves);

const SERVICE = "gameanalyzer.v1.GameAnalyzer";
const HEADER_BYTES = 5;
const END_OF_STREAM = 2;

/** @typedef {{ token?: string, signal?: AbortSignal, onData?: () => void }} Options `onData` hears of each piece. */

/** An answer that is not the server's, but that of a proxy in front of it. */
export class HttpError extends Error {
  /** @param {number} status A browser gives 0 for a redirect. */
  constructor(status) {
    super(`HTTP ${status}`);
    this.status = status;
  }
}

/** The server's own refusal. Any error but these two means that no whole answer came. */
export class ApiError extends Error {
  /** @param {{ code: string, message?: string, details?: { debug?: { reason?: string } }[] }} error */
  constructor({ code, message, details }) {
    super(message ?? code);
    this.code = code;
    this.reason = details?.find((detail) => detail.debug?.reason)?.debug?.reason;
  }
}

/** @type {(method: string, request: object, options?: Options) => Promise<any>} */
export async function call(method, request, options = {}) {
  const response = await post(method, "application/json", toJson(request), options);
  const pieces = [];
  for await (const piece of piecesOf(response, options)) pieces.push(piece);
  return JSON.parse(await new Blob(pieces).text());
}

/** @type {(method: string, request: object, options?: Options) => AsyncGenerator<any>} */
export async function* stream(method, request, options = {}) {
  const json = new Blob([toJson(request)]);
  const header = new DataView(new ArrayBuffer(HEADER_BYTES));
  header.setUint32(1, json.size);
  const body = await new Blob([header, json]).arrayBuffer();
  const response = await post(method, "application/connect+json", body, options);
  for await (const { flags, message } of envelopes(piecesOf(response, options))) {
    if (!(flags & END_OF_STREAM)) yield message;
    else if (message.error) throw new ApiError(message.error);
    else return;
  }
  throw new Error("the stream broke off");
}

/** @type {(method: string, type: string, body: BodyInit, options: Options) => Promise<Response>} */
async function post(method, type, body, { token, signal }) {
  const headers = { "content-type": type, ...(token && { authorization: `Bearer ${token}` }) };
  // The page's own address may hold a user and a password, which `fetch` refuses.
  const url = new URL(`${SERVICE}/${method}`, location.origin + location.pathname);
  const response = await fetch(url, { method: "POST", headers, body, signal, redirect: "manual" });
  if (response.ok && response.headers.get("content-type")?.startsWith(type)) return response;
  // A proxy's error has no code, or none of Connect's lower-case words.
  const error = await response.json().catch(() => null);
  throw error?.code && /^[a-z_]+$/.test(error.code) ? new ApiError(error) : new HttpError(response.status);
}

/** @type {(response: Response, options: Options) => AsyncGenerator<Uint8Array<ArrayBuffer>>} */
async function* piecesOf(response, { onData }) {
  const reader = response.body?.getReader();
  for (let piece; (piece = (await reader?.read())?.value);) {
    onData?.();
    yield piece;
  }
}

/** @param {AsyncIterable<Uint8Array>} pieces */
async function* envelopes(pieces) {
  let bytes = new Uint8Array();
  for await (const chunk of pieces) {
    const joined = new Uint8Array(bytes.length + chunk.length);
    joined.set(bytes);
    joined.set(chunk, bytes.length);
    bytes = joined;
    while (bytes.length >= HEADER_BYTES) {
      const end = HEADER_BYTES + new DataView(bytes.buffer, bytes.byteOffset).getUint32(1);
      if (bytes.length < end) break;
      const text = new TextDecoder().decode(bytes.subarray(HEADER_BYTES, end));
      yield { flags: bytes[0], message: JSON.parse(text) };
      bytes = bytes.subarray(end);
    }
  }
}

/**
 * 64-bit integers travel as strings, since a JSON number is exact only up to 2^53.
 * @param {object} request
 */
function toJson(request) {
  return JSON.stringify(request, (_, value) => (typeof value === "bigint" ? String(value) : value));
}
