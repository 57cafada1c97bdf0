// Reads a replay with no library. It reports the first move, and at the end all of them.

const { reader, url, message, credentials } = await (await fetch("/settings")).json();
const report = (result) => fetch("/results", { method: "POST", body: JSON.stringify(result) });
const moves = [];
let reportedFirst;

function take(text) {
  moves.push(...JSON.parse(text).moves);
  reportedFirst ??= report(moves[0]);
}

const readers = {
  async fetch() {
    const headers = { "content-type": "application/json" };
    const response = await fetch(url, { method: "POST", headers, body: message, credentials });
    let rest = "";
    for await (const text of response.body.pipeThrough(new TextDecoderStream())) {
      const lines = (rest + text).split("\n");
      rest = lines.pop();
      lines.forEach(take);
    }
  },
  // It never closes the source, which must stop by itself.
  EventSource() {
    const query = new URLSearchParams({ encoding: "json", message });
    const source = new EventSource(`${url}?${query}`, { withCredentials: credentials === "include" });
    source.onmessage = (event) => take(event.data);
    return new Promise((resolve) => {
      source.onerror = () => source.readyState === EventSource.CLOSED && resolve();
    });
  },
};

const error = await readers[reader]().then(() => null, String);
await reportedFirst;
await report({ moves, error });
