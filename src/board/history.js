// Keeps the game in the browser's history.

import { formatAddress } from "./address.js";

/** @import { Game } from "./game.js" */

// Browsers refuse frequent writes, the strictest past 100 in 30 seconds, and a held key makes more.
// So past a burst, the write waits for a lull.
const BURST = 20;
const INTERVAL_MS = 400;

/** @type {{ game: Game, newEntry: boolean } | null} */
let pending = null;
let nextWriteAt = -Infinity;
let timer = 0;

/** @type {(game: Game, newEntry: boolean) => void} */
export function record(game, newEntry) {
  const tooSoon = pending !== null || performance.now() < nextWriteAt;
  pending = { game, newEntry: newEntry || Boolean(pending?.newEntry) };
  clearTimeout(timer);
  if (tooSoon) timer = setTimeout(write, INTERVAL_MS);
  else write();
}

/** @param {(fragment: string) => void} open Called now, and whenever the person goes to another address. */
export function followAddress(open) {
  const visit = () => {
    pending = null;
    open(location.hash.slice(1));
  };
  addEventListener("popstate", visit);
  addEventListener("beforeunload", write);
  visit();
}

function write() {
  if (!pending) return;
  const hash = `#${formatAddress(pending.game)}`;
  if (hash !== location.hash) history[pending.newEntry ? "pushState" : "replaceState"](null, "", hash);
  pending = null;
  nextWriteAt = Math.max(nextWriteAt, performance.now() - BURST * INTERVAL_MS) + INTERVAL_MS;
}
