/** Lists what is wrong with the tree as it is drawn. It is one expression, for a browser to evaluate.
 * @returns {string[]} */
() => {
  /** @type {string[]} */
  const faults = [];
  /** @type {(inner: DOMRect, outer: DOMRect) => boolean} */
  const within = (inner, outer) => inner.left >= outer.left - 0.5 && inner.right <= outer.right + 0.5 &&
    inner.top >= outer.top - 1.5 && inner.bottom <= outer.bottom + 1.5;
  const stage = document.querySelector("#tree").getBoundingClientRect();
  for (const text of document.querySelectorAll("#nodes text")) {
    const size = parseFloat(getComputedStyle(text).fontSize) * text.getScreenCTM().a;
    const holder = text.parentElement.querySelector(":scope > rect:not(.ring)");
    if (size < 11) faults.push(`${text.textContent} has ${size.toFixed(1)} px`);
    if (!within(text.getBoundingClientRect(), holder.getBoundingClientRect())) {
      faults.push(`${text.textContent} leaves its box`);
    }
  }
  const named = document.querySelectorAll(".node:is(.cause, .stopped, .failed, [aria-selected=true])");
  if (!named.length) faults.push("no node is tagged");
  for (const part of [...named].flatMap((node) => [...node.querySelectorAll(".box, .tag")])) {
    const box = part.getBoundingClientRect(), node = part.closest(".node"), y = box.top + box.height / 2;
    const covered = [box.left + 6, box.right - 6].some((x) => !node.contains(document.elementFromPoint(x, y)));
    if (!within(box, stage) || covered) faults.push(`${node.ariaLabel} is out of sight`);
  }
  for (const button of document.querySelectorAll("#tools button")) {
    const box = button.getBoundingClientRect();
    if (box.right > stage.left && box.top < stage.bottom) faults.push(`${button.id} is over the tree`);
  }
  if (document.documentElement.scrollWidth > innerWidth) faults.push("the page scrolls sideways");
  return faults;
}
