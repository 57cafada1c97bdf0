// A key clicks the button that names it in `aria-keyshortcuts`, so the page alone says which key does what.
// One act clicks an element with `data-once` only once: a held key and a double click do not repeat it.

const TEXT_FIELDS = "textarea, input:not([type=radio], [type=range])";

export function listenForKeys() {
  const buttons = [...document.querySelectorAll("button")];
  addEventListener("keydown", (event) => {
    const { key, target, repeat } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || !(target instanceof Element)) return;
    if (repeat && key === "Enter") return event.preventDefault();
    if (target.matches(/^(Arrow|Home|End)/.test(key) ? "textarea, input" : TEXT_FIELDS)) return;
    const button = buttons.find(
      (button) => button.getAttribute("aria-keyshortcuts")?.toLowerCase() === key.toLowerCase(),
    );
    if (!button) return;
    // Also for one that is hidden, or a menu would take the key for its own.
    if (key !== "Escape") event.preventDefault();
    if (button.checkVisibility() && (!repeat || key.startsWith("Arrow"))) button.click();
  });

  // The second click may land on whatever has taken the place of the first one's target.
  let startedOnce = false;
  /** @param {MouseEvent} event */
  const dropRepeat = (event) => {
    const isOnce = event.target instanceof Element && event.target.closest("[data-once]") !== null;
    if (event.detail <= 1) startedOnce = isOnce;
    else if (isOnce || startedOnce) {
      event.stopPropagation();
      event.preventDefault();
    }
  };
  addEventListener("click", dropRepeat, { capture: true });
}
