// A double click on an element with `data-once` is one click.

export function ignoreRepeatedClicks() {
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
