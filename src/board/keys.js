// A key clicks the button that names it in `aria-keyshortcuts`, so the page alone says which key does what.

const TEXT_FIELDS = "textarea, select, input:not([type=radio], [type=range])";

export function listenForKeys() {
  const buttons = [...document.querySelectorAll("button")];
  addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (event.ctrlKey || event.metaKey || event.altKey || !(target instanceof Element)) return;
    if (target.matches(/^(Arrow|Home|End)/.test(key) ? `${TEXT_FIELDS}, input` : TEXT_FIELDS)) return;
    const button = buttons.find(
      (button) => button.getAttribute("aria-keyshortcuts")?.toLowerCase() === key.toLowerCase(),
    );
    if (!button?.checkVisibility()) return;
    event.preventDefault();
    button.click();
  });
}
