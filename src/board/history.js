// Keeps the game in the browser's history.

import { KEYS, formatAddress } from "./address.js";

/** @import { Game } from "./game.js" */
/**
 * @typedef {object} Retry
 * @property {string} reviewed The reviewed game's address.
 * @property {number} ply The move that is tried again.
 * @property {boolean} wasComputers
 * @property {Game["you"] | null} ownSeat The one that the person chose, while the retry has them in another.
 *
 * @typedef {{ game: Game, retry: Retry | null, newEntry: boolean }} Entry
 */

// Browsers refuse more than 100 or 200 writes in ten seconds. Only a held key or a dragged slider makes so many,
// and those change just the ply. Past half of that they wait for their end, so that a move is always written at once.
const WINDOW_MS = 10_000;
const MAX_STEPS = 50;
const MAX_WRITES = 190;
const RETRY_MS = 250;

/** @type {Entry | null} */
let pending = null;
/** @type {Game | null} */
let written = null;
/** @type {number[]} */
let writtenAt = [];
let timer = 0;

/** @param {Entry} entry */
export function record(entry) {
  if (entry.newEntry) write();
  pending = { ...entry, newEntry: entry.newEntry || Boolean(pending?.newEntry) };
  const { nums, played, ply } = entry.game;
  const isStep = !entry.newEntry && nums === written?.nums && played === written.played && ply !== written.ply;
  write(isStep ? MAX_STEPS : MAX_WRITES);
}

/** @param {(fragment: string, retry: Retry | null) => void} open Called now, and at each visit to another address. */
export function followAddress(open) {
  const visit = () => {
    pending = null;
    // People also write the game after a question mark. Only beside a game in the fragment may a query be a proxy's.
    const [query, fragment] = [new URLSearchParams(location.search), location.hash.slice(1)];
    const isForeign = fragment !== "" && !KEYS.some((key) => query.has(key));
    const parts = [isForeign ? "" : String(query), fragment];
    open(parts.filter(Boolean).join("&"), history.state?.retry ?? null);
  };
  addEventListener("popstate", visit);
  for (const end of ["keyup", "pointerup", "blur", "beforeunload"]) addEventListener(end, () => write());
  visit();
}

function write(limit = MAX_WRITES) {
  clearTimeout(timer);
  if (!pending) return;
  // Unlike `location`, this has any user and password, which a new address must have too.
  const url = new URL(document.URL);
  for (const key of KEYS) if (url.searchParams.has(key)) url.searchParams.delete(key);
  url.hash = formatAddress(pending.game);
  const now = performance.now();
  writtenAt = writtenAt.filter((time) => time > now - WINDOW_MS);
  const isNew = url.href !== document.URL;
  if ((isNew || (history.state?.retry && !pending.retry)) && writtenAt.length < limit) {
    writtenAt.push(now);
    try {
      history[pending.newEntry && isNew ? "pushState" : "replaceState"]({ retry: pending.retry }, "", url);
    } catch {
      // The browser's limit is lower. Like one that refuses in silence, it is asked again.
    }
  }
  if (url.href === document.URL) [written, pending] = [pending.game, null];
  else timer = setTimeout(write, RETRY_MS);
}
