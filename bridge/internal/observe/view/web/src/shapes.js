import { svg } from "./dom.js";
import { BOX, NODE_FONTS, edgePath, nameFont } from "./layout.js";
import { fitText, textWidth } from "./text.js";
import { readMark } from "./words.js";

/** @typedef {import("./layout.js").Place} Place */

/** Draws one node. A condition is round, and an action square.
 * @param {Place} place @param {Sight} sight @param {import("./layout.js").Layout} layout
 * @param {{match: boolean, tag?: import("./attention.js").Tag}} marks */
export function nodeShape(place, { run, moment, selected }, { direction, folded }, { match, tag }) {
  const { node, x, y, width } = place, height = BOX.height[direction];
  const { tone, visit, text } = readMark(run.mark(node.id, moment));
  const state = node.guard && text.endsWith("running") ? "? unknown" : text;
  const radius = node.kind === "Condition" ? height / 2 : node.kind === "Action" ? 2 : 7;
  /** @type {(kind: string, grow: number) => Element} */
  const box = (kind, grow) => svg("rect", {
    class: kind, x: -width / 2 - grow, y: -height / 2 - grow, width: width + 2 * grow, height: height + 2 * grow,
    rx: radius + grow,
  });
  const classes = ["node", tone, visit, node.children.length ? "branch" : "leaf", match && "match", tag];
  const shape = svg("g", {
    id: `node-${node.id}`, class: classes.filter(Boolean).join(" "), transform: `translate(${x},${y})`,
    role: "treeitem", "aria-label": `${node.label}, ${state}`, "aria-selected": String(node.id === selected),
  }, svg("title", {}, `${node.label}${node.name ? ` (${node.type})` : ""}: ${state}`), box("ring", 3), box("box", 0));
  shape.append(...(direction === "list" ? oneLine : twoLines)(place, stateWordings(node, state), tag?.toUpperCase()));
  if (node.children.length) {
    const isFolded = folded.has(node.id), count = node.size > 1000 ? "…" : node.size - 1;
    const label = isFolded ? `+${count}` : "−", wide = badgeWidth(label) - 4;
    const beside = width / 2 + wide / 2 + (direction === "list" ? 2 : -3);
    shape.setAttribute("aria-expanded", String(!isFolded));
    const [left, top] = direction === "down" ? [0, height / 2 + 7] : [beside, 0];
    shape.append(badge("fold", label, left, top, wide));
  }
  return shape;
}

/** Ways to give a node's state, from the fullest to the shortest. @param {TreeNode} node @param {string} state */
function stateWordings(node, state) {
  const sign = state.match(/(?:^| )([^\w\s]) /)?.[1] ?? "", brief = state.replace(/ \w+,/, "");
  const typed = node.name ? [`${node.type} · ${state}`] : [];
  if (node.name && node.children.length) return [...typed, `${sign} ${node.type}`.trim(), brief, sign];
  return [...typed, state, brief, brief.replace(/ \w+ (?=\w+$)/, " "), sign];
}

/** @param {Place} place @param {string[]} states @param {string} [tag] */
function twoLines({ node, width }, states, tag) {
  const room = width - 2 * BOX.padding, wide = tag ? badgeWidth(tag) : 0;
  return [
    svg("text", { class: "name", y: -2.5 }, fitText([node.label], nameFont(node), room)),
    svg("text", { class: "state", y: 12 }, fitText(states, NODE_FONTS.state, room + 6)),
    ...(tag ? [badge("tag", tag, width / 2 - wide / 2 - 6, -BOX.height.down / 2 - 6, wide)] : []),
  ];
}

/** @param {Place} place @param {string[]} states @param {string} [tag] */
function oneLine({ node, width }, states, tag) {
  const edge = width / 2 - BOX.padding, wide = tag ? badgeWidth(tag) : 0, end = edge - wide;
  const name = fitText([node.label], nameFont(node), edge + end - 20);
  const state = fitText(states, NODE_FONTS.state, edge + end - textWidth(name, nameFont(node)) - 6);
  return [
    svg("text", { class: "name start", x: -edge, y: 4.5 }, name),
    svg("text", { class: "state end", x: end, y: 4.5 }, state),
    ...(tag ? [badge("tag", tag, edge - wide / 2 + 5, 0, wide)] : []),
  ];
}

/** @param {string} text */
function badgeWidth(text) {
  return Math.ceil(textWidth(text, NODE_FONTS.tag)) + 12;
}

/** @param {string} kind @param {string} text @param {number} x @param {number} y @param {number} width */
function badge(kind, text, x, y, width) {
  return svg("g", { class: kind, transform: `translate(${x},${y})` },
    svg("rect", { x: -width / 2, y: -8, width, height: 16, rx: 8 }), svg("text", { y: 4.3 }, text));
}

/** Draws the edges above some nodes, those of the last tick on top.
 * @param {Place[]} places @param {Sight} sight @param {import("./layout.js").Direction} direction */
export function edgeShapes(places, { run, moment }, direction) {
  /** @type {Map<string, string>} */
  const paths = new Map([["past", ""]]);
  for (const place of places) {
    const { tone, visit } = readMark(run.mark(place.node.id, moment));
    const kind = visit === "past" ? visit : `${visit} ${tone}`;
    if (place.parent) paths.set(kind, (paths.get(kind) ?? "") + edgePath(place.parent, place, direction));
  }
  const order = (/** @type {string} */ kind) =>
    ["past", "held", "fresh"].findIndex((visit) => kind.startsWith(visit)) + Number(kind === "fresh running");
  return [...paths].sort(([a], [b]) => order(a) - order(b))
    .map(([kind, d]) => svg("path", { class: `edge ${kind}`, d }));
}
