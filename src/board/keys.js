// A key clicks the button that names it in `aria-keyshortcuts`, so the page alone says which key does what.
// The control that has the focus comes first. Only the arrow keys repeat when they are held.

const TAKES_ALL_KEYS = "select, textarea, input:not([type=radio], [type=range])";

export function listenForKeys() {
  const buttons = [...document.querySelectorAll("button")];
  addEventListener("keydown", (event) => {
    const { key, target, repeat } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || !(target instanceof Element)) return;
    if (repeat && key === "Enter") return event.preventDefault();
    if (target.matches(TAKES_ALL_KEYS) || (target.matches("input") && /^(Arrow|Home|End)/.test(key))) return;
    const button = buttons.find(
      (button) => button.getAttribute("aria-keyshortcuts")?.toLowerCase() === key.toLowerCase(),
    );
    if (!button) return;
    if (key !== "Escape") event.preventDefault();
    if (button.checkVisibility() && (!repeat || key.startsWith("Arrow"))) button.click();
  });
}
