// The parts of the page that fold and resize. The browser remembers how they were left.
import { byId } from "./dom.js";
import { recall, remember } from "./settings.js";

/** As in viewports.css: the panes lie below each other, and the page scrolls. */
const STACKED = "(max-width: 900px), (max-height: 500px)";

export function isStacked() {
  return matchMedia(STACKED).matches;
}

/** @param {"side" | "timeline"} pane */
export function foldPane(pane) {
  showPane(pane, document.body.classList.contains(`no-${pane}`));
}

/** @param {"side" | "timeline"} pane @param {boolean} shown */
export function showPane(pane, shown) {
  document.body.classList.toggle(`no-${pane}`, !shown);
  byId(`fold-${pane}`).ariaPressed = String(shown);
  remember(pane, shown ? "" : "folded");
}

export function connectPanes() {
  for (const pane of /** @type {const} */ (["side", "timeline"])) {
    showPane(pane, !recall(pane));
    connectDivider(pane);
  }
  for (const panel of document.querySelectorAll("details")) {
    panel.open = !recall(panel.id);
    panel.ontoggle = () => remember(panel.id, panel.open ? "" : "folded");
  }
  keepPlaces();
  // The selected node's details stay next to the tree.
  const dock = () => (isStacked() ? byId("stage") : byId("panels")).after(byId("node-panel"));
  matchMedia(STACKED).onchange = dock;
  dock();
}

/** A divider is dragged, or moved with the arrows. A double click puts it back. @param {"side" | "timeline"} pane */
function connectDivider(pane) {
  const divider = byId(`${pane}-divider`), name = `${pane}-size`, upright = pane === "side";
  const size = () => (upright ? byId(pane).offsetWidth : byId(pane).offsetHeight);
  const resize = (/** @type {string} */ to) => {
    document.body.style.setProperty(`--${name}`, to);
    remember(name, to);
  };
  document.body.style.setProperty(`--${name}`, recall(name));
  divider.onpointerdown = (down) => {
    const start = size();
    divider.setPointerCapture(down.pointerId);
    divider.onpointermove = ({ x, y }) => resize(`${start + (upright ? down.x - x : down.y - y)}px`);
  };
  divider.onlostpointercapture = () => (divider.onpointermove = null);
  divider.ondblclick = () => resize("");
  divider.onfocus = () => (divider.ariaValueNow = String(size()));
  divider.onkeydown = (event) => {
    const step = { ArrowLeft: 24, ArrowUp: 24, ArrowRight: -24, ArrowDown: -24 }[event.key];
    if (!step) return;
    resize(`${size() + step}px`);
    divider.ariaValueNow = String(size());
    event.preventDefault();
    event.stopPropagation();
  };
}

/** While the panels are scrolled or pointed at, none shrinks, so that what is being read stays put as time moves.
 * panels.css has the other half. */
function keepPlaces() {
  const panels = byId("panels");
  const bodies = /** @type {HTMLElement[]} */ ([...panels.querySelectorAll("details > div")]);
  const observer = new ResizeObserver(() => {
    for (const body of bodies) body.style.setProperty("--held", `${body.getBoundingClientRect().height}px`);
  });
  for (const body of bodies) observer.observe(body);
  panels.onscroll = () => panels.classList.toggle("scrolled", panels.scrollTop > 0);
}
