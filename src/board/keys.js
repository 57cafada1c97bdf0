// A key clicks the button that names it in `aria-keyshortcuts`, so the page alone says which key does what.
// Only the arrow keys repeat when they are held.

const TEXT_FIELDS = "textarea, input:not([type=radio], [type=range])";
// Browsers end a menu's search by typing after about this long.
const TYPING_MS = 1000;

export function listenForKeys() {
  let typed = { text: "", at: 0 };
  /** @type {(menu: HTMLSelectElement, event: KeyboardEvent) => boolean} The A of “easy” takes no number. */
  const spellsOption = (menu, { key, timeStamp }) => {
    const before = timeStamp - typed.at < TYPING_MS ? typed.text : "";
    typed = { text: before + (key.length === 1 ? key.toLowerCase() : ""), at: timeStamp };
    return before !== "" && key.length === 1 && [...menu.options].some(({ value }) => value.startsWith(typed.text));
  };
  const buttons = [...document.querySelectorAll("button")];
  addEventListener("keydown", (event) => {
    const { key, target, repeat } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || !(target instanceof Element)) return;
    if (repeat && key === "Enter") return event.preventDefault();
    if (target.matches(/^(Arrow|Home|End)/.test(key) ? "textarea, input" : TEXT_FIELDS)) return;
    if (target instanceof HTMLSelectElement && spellsOption(target, event)) return;
    const button = buttons.find(
      (button) => button.getAttribute("aria-keyshortcuts")?.toLowerCase() === key.toLowerCase(),
    );
    if (!button) return;
    // Also for one that is hidden, or a menu would take the key for its own.
    if (key !== "Escape") event.preventDefault();
    if (button.checkVisibility() && (!repeat || key.startsWith("Arrow"))) button.click();
  });
}
