/** @type {(selector: string, root?: ParentNode) => HTMLElement} */
export const find = (selector, root = document) => findAs(HTMLElement, selector, root);

/** @type {<T extends Element>(type: new () => T, selector: string, root?: ParentNode) => T} */
export function findAs(type, selector, root = document) {
  const element = root.querySelector(selector);
  if (element instanceof type) return element;
  throw new Error(`the page has no ${type.name} at ${selector}`);
}

/**
 * Writes only a change, since a screen reader repeats a live region at every write.
 * @type {(element: Element, text: string) => void}
 */
export function setText(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

/**
 * Unlike `disabled`, this lets a button keep the keyboard's focus.
 * @type {(button: HTMLElement, enabled: boolean) => void}
 */
export function setEnabled(button, enabled) {
  button.setAttribute("aria-disabled", String(!enabled));
}

/** @type {(selector: string, action: () => void) => HTMLElement} */
export function button(selector, action) {
  const element = find(selector);
  element.addEventListener("click", () => element.getAttribute("aria-disabled") !== "true" && action());
  return element;
}

/** @type {(selector: string, action: () => void) => HTMLFormElement} */
export function form(selector, action) {
  const element = findAs(HTMLFormElement, selector);
  element.addEventListener("submit", (event) => {
    event.preventDefault();
    action();
  });
  return element;
}

/**
 * Gives `parent` one copy of a template for each item. Copies are reused, so focus and clicks survive a redraw.
 * @type {<T>(parent: Element, template: string, items: T[], draw: (child: HTMLElement, item: T) => void) => void}
 */
export function drawEach(parent, template, items, draw) {
  const { content } = findAs(HTMLTemplateElement, template);
  while (parent.children.length > items.length) parent.lastElementChild?.remove();
  while (parent.children.length < items.length) parent.append(find("*", content).cloneNode(true));
  items.forEach((item, index) => draw(/** @type {HTMLElement} */ (parent.children[index]), item));
}

/** Gives the board the keys, and brings it onto a screen that has been scrolled past it. */
export function showBoard() {
  const board = find("#board");
  board.focus({ preventScroll: true });
  if (board.getBoundingClientRect().top >= 0) return;
  board.scrollIntoView();
  find("#ends").scrollIntoView({ block: "nearest" });
}

/** @type {(start: number, end: number) => number[]} */
export const range = (start, end) => Array.from({ length: end - start }, (_, offset) => start + offset);
