// The bearer token. It lasts as long as the tab, or as the page where the browser blocks storage.

const KEY = "game-analyzer-token";

let current = withStorage((storage) => storage.getItem(KEY)) ?? "";
let hasWorked = false;

export const token = () => current;

/** Whether there is a token that no call has got through with. */
export const isTokenUnproven = () => current !== "" && !hasWorked;

export function confirmToken() {
  hasWorked = true;
}

/** @param {string} value */
export function setToken(value) {
  [current, hasWorked] = [value, false];
  withStorage((storage) => storage.setItem(KEY, value));
}

/** @type {<T>(use: (storage: Storage) => T) => T | null} */
function withStorage(use) {
  try {
    return use(sessionStorage);
  } catch {
    return null;
  }
}
