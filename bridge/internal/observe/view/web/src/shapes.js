import { svg } from "./dom.js";
import { BOX, edgePath } from "./layout.js";
import { readMark, shorten } from "./words.js";

/** Draws one node. A condition is round, and an action square.
 * @param {import("./layout.js").Place} place @param {Sight} sight @param {{folded: boolean, match: boolean, across: boolean}} how */
export function nodeShape({ node, x, y }, { run, moment, selected }, { folded, match, across }) {
  const { tone, visit, text } = readMark(run.mark(node.id, moment));
  const stop = run.get("stop", moment), rx = node.kind === "Condition" ? BOX.height / 2 : node.kind === "Action" ? 2 : 9;
  const state = node.guard && text.endsWith("running") ? "? unknown" : text;
  const detail = node.name && visit !== "held" ? `${shorten(node.type, Math.max(8, 32 - state.length))} · ${state}` : state;
  /** @type {(kind: string, grow: number) => Element} */
  const box = (kind, grow) =>
    svg("rect", { class: kind, x: -BOX.width / 2 - grow, y: -BOX.height / 2 - grow, width: BOX.width + 2 * grow, height: BOX.height + 2 * grow, rx: rx + grow });
  const shape = svg("g", {
    id: `node-${node.id}`, class: `node ${tone} ${visit}${match ? " match" : ""}`, transform: `translate(${x},${y})`,
    role: "treeitem", "aria-label": `${node.label}, ${state}`, "aria-selected": String(node.id === selected),
  },
  svg("title", {}, node.name ? `${node.label} (${node.type})` : node.label), box("ring", 4), box("box", 0),
  svg("text", { class: "name", y: -3 }, shorten(node.label, 24)),
  svg("text", { class: detail.length > 28 ? "state long" : "state", y: 12 }, detail));
  // A node keeps its tag until its result changes.
  const tag = node.id === stop?.cause ? "cause" : node.id === stop?.node ? "stopped" : "";
  if (tag && (run.mark(node.id, moment) & 7) === (run.mark(node.id, run.momentAt(stop.t)) & 7)) {
    shape.classList.add(tag);
    shape.append(svg("rect", { class: "tag", x: BOX.width / 2 - 64, y: -BOX.height / 2 - 10, width: 58, height: 14, rx: 7 }));
    shape.append(svg("text", { class: "tag-text", x: BOX.width / 2 - 35, y: -BOX.height / 2 + 0.5 }, tag.toUpperCase()));
  }
  if (node.children.length) {
    const sign = folded ? `+${node.size - 1}` : "−", width = 10 + 7 * sign.length;
    const [cx, cy] = across ? [BOX.width / 2 + width / 2 - 4, 0] : [0, BOX.height / 2 + 4];
    shape.setAttribute("aria-expanded", String(!folded));
    shape.append(svg("rect", { class: "fold", x: cx - width / 2, y: cy - 7, width, height: 14, rx: 7 }), svg("text", { class: "fold-text", x: cx, y: cy + 3.5 }, sign));
  }
  return shape;
}

/** Draws the edges above some nodes, those of the last tick on top.
 * @param {import("./layout.js").Place[]} places @param {Sight} sight @param {boolean} across */
export function edgeShapes(places, { run, moment }, across) {
  /** @type {Map<string, string>} */
  const paths = new Map([["past", ""]]);
  for (const place of places) {
    const { tone, visit } = readMark(run.mark(place.node.id, moment)), kind = visit === "past" ? visit : `${visit} ${tone}`;
    if (place.parent) paths.set(kind, (paths.get(kind) ?? "") + edgePath(place.parent, place, across));
  }
  const order = (/** @type {string} */ kind) => ["past", "held", "fresh"].findIndex((v) => kind.startsWith(v)) + Number(kind === "fresh running");
  return [...paths].sort(([a], [b]) => order(a) - order(b)).map(([kind, d]) => svg("path", { class: `edge ${kind}`, d }));
}
