// The bearer token. It lasts as long as the tab, or as the page where the browser blocks storage.

const KEY = "game-analyzer-token";

let current = withStorage((storage) => storage.getItem(KEY)) ?? "";

export const token = () => current;

/** @param {string} value */
export function setToken(value) {
  current = value;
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
