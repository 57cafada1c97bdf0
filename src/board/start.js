// Loads the board, and says so if that fails.

const [loading, unloaded] = ["#loading", "#unloaded"].map((selector) => document.querySelector(selector));
import("./main.js")
  .catch((error) => {
    unloaded?.removeAttribute("hidden");
    throw error;
  })
  .finally(() => loading?.remove());
