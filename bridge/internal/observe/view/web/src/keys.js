/** The keys that an element needs for itself while it has the focus. All others are shortcuts.
 * @type {[string, RegExp][]} */
const OWN_KEYS = [
  ["input[type=search]", /^(?!Escape$)/],
  ["input[type=number]", /^(Arrow|Home|End)/],
  ["select", /^(ArrowUp|ArrowDown)/],
  ["button, summary", /^ $/],
  ["#panels, #log, #node-panel, #lanes", /^(Home|End)/],
];

/** @param {Map<string, () => void>} shortcuts */
export function connectKeys(shortcuts) {
  document.onkeydown = (event) => {
    const target = /** @type {HTMLElement} */ (event.target), { key } = event;
    const shortcut = shortcuts.get(key.length === 1 ? key.toLowerCase() : key);
    if (!shortcut || event.ctrlKey || event.metaKey || event.altKey || document.querySelector("dialog[open]")) return;
    if (OWN_KEYS.some(([selector, keys]) => target.matches(selector) && keys.test(key))) return;
    event.preventDefault();
    // A field that kept the focus would go on showing what was typed in it.
    if (target.matches("input:not([type=range])")) target.blur();
    shortcut();
  };
  // What the mouse has clicked gives up the focus, or it would take Space, Home and End from the shortcuts.
  document.addEventListener("click", ({ detail }) => {
    const focused = document.activeElement;
    if (detail && focused instanceof HTMLElement && !focused.matches("input, select")) focused.blur();
  });
}
