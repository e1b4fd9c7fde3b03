import { textWidth } from "./text.js";

/** The root is at the top, at the left, or on the first line of an indented list.
 * @typedef {"down" | "across" | "list"} Direction */
/** A node's box, by its centre.
 * @typedef {{node: TreeNode, x: number, y: number, width: number, parent?: Place}} Place */
/** @typedef {{left: number, top: number, width: number, height: number}} Bounds */
/** @typedef {Bounds & {places: Map<number, Place>, folded: Set<number>, direction: Direction}} Layout */

/** @type {Direction[]} */
export const DIRECTIONS = ["down", "across", "list"];
/** The height of a box, the room beside its text, and the room that the count of a folded node takes. */
export const BOX = { height: { down: 36, across: 36, list: 24 }, padding: 10, count: 36 };
/** These are as in tree.css. */
export const NODE_FONTS = { leaf: "600 13px", branch: "500 13px", state: "500 12px", tag: "700 12px" };

const BOX_WIDTHS = { least: 116, most: 260, list: 520 }, LIST_INDENT = 14, ACROSS_GAP = 24;

/** @param {TreeNode} node */
export function nameFont(node) {
  return node.children.length ? NODE_FONTS.branch : NODE_FONTS.leaf;
}

/** A box is as wide as its name and type, so that no change of state moves it. @param {TreeNode} node */
function boxWidth(node) {
  const type = node.name && node.children.length ? textWidth(`■ ${node.type}`, NODE_FONTS.state) + 2 : 0;
  const text = Math.max(textWidth(node.label, nameFont(node)), type);
  return Math.min(BOX_WIDTHS.most, Math.max(BOX_WIDTHS.least, Math.ceil(text) + 2 * BOX.padding));
}

/** Places the nodes that are not folded away.
 * @param {Tree} tree @param {Set<number>} folded @param {Direction} direction
 * @param {number} room is the width that a list fills. @returns {Layout} */
export function layOut(tree, folded, direction, room) {
  const root = d3.hierarchy(tree.nodes[0], (node) => (folded.has(node.id) ? [] : node.children));
  const height = BOX.height[direction];
  if (direction === "down") {
    /** @type {import("d3-hierarchy").TreeLayout<TreeNode>} */ (d3.tree())
      .nodeSize([1, height + 20]).separation((a, b) => (boxWidth(a.data) + boxWidth(b.data)) / 2 + 12)(root);
  } else if (direction === "across") {
    /** @type {import("d3-hierarchy").ClusterLayout<TreeNode>} */ (d3.cluster())
      .nodeSize([height + 12, 1]).separation(() => 1)(root);
  }
  /** @type {Map<number, Place>} */
  const places = new Map();
  root.eachBefore(({ data: node, depth, x = 0, y = 0 }) => {
    const parent = places.get(node.parent);
    let width = boxWidth(node);
    if (direction === "across") {
      [x, y] = [(parent ? parent.x + parent.width / 2 + ACROSS_GAP : 0) + width / 2, x];
    } else if (direction === "list") {
      width = Math.max(200, Math.min(room, BOX_WIDTHS.list) - BOX.count - depth * LIST_INDENT);
      [x, y] = [depth * LIST_INDENT + width / 2, places.size * (height + 4)];
    }
    places.set(node.id, { node, x, y, width, parent });
  });
  return { places, folded, direction, ...boundsOf(places.values(), { folded, direction }) };
}

/** The room that some boxes take. @param {Iterable<Place>} places
 * @param {Pick<Layout, "folded" | "direction">} layout @returns {Bounds} */
export function boundsOf(places, { folded, direction }) {
  const half = BOX.height[direction] / 2;
  let left = Infinity, right = -Infinity, top = Infinity, bottom = -Infinity;
  for (const { node, x, y, width } of places) {
    const count = direction === "list" || (direction === "across" && folded.has(node.id)) ? BOX.count : 0;
    [left, right] = [Math.min(left, x - width / 2), Math.max(right, x + width / 2 + count)];
    [top, bottom] = [Math.min(top, y - half), Math.max(bottom, y + half)];
  }
  return { left, top, width: right - left, height: bottom - top };
}

/** The line from a parent to a child. @param {Place} from @param {Place} to @param {Direction} direction */
export function edgePath(from, to, direction) {
  const half = BOX.height[direction] / 2, end = to.x - to.width / 2;
  if (direction === "down") return `M${from.x},${from.y + half}V${(from.y + to.y) / 2}H${to.x}V${to.y - half}`;
  if (direction === "list") return `M${end - LIST_INDENT / 2},${from.y + half}V${to.y}H${end}`;
  return `M${from.x + from.width / 2},${from.y}H${end - ACROSS_GAP / 2}V${to.y}H${end}`;
}
