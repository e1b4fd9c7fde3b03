// Decides what of a tree is shown in a window. A tree that is too large is folded, not shrunk until it is unreadable.
import { boundsOf, layOut } from "./layout.js";

/** At this scale the smallest label has 11 px. */
export const READABLE_SCALE = 0.92;

/** No window holds more nodes than this. */
const MOST_NODES = 300;
/** A list has room for more nodes than a drawing, but shows less of the tree's shape. */
const DIRECTION_WORTH = { down: 1.05, across: 1, list: 0.55 };

/** @typedef {import("./layout.js").Layout} Layout */
/** @typedef {{width: number, height: number}} Size */

/** @param {Size} content @param {Size} room */
export function scaleToFit(content, room) {
  return Math.min(room.width / content.width, room.height / content.height);
}

/** @param {Size} content @param {Size} room */
function isReadable(content, room) {
  return scaleToFit(content, room) >= READABLE_SCALE;
}

/** @param {Tree} tree @param {Set<number>} folded @param {number} id */
export function unfoldTo({ nodes }, folded, id) {
  for (let above = nodes[id].parent; above >= 0; above = nodes[above].parent) folded.delete(above);
}

/** As many of the wanted nodes as can be seen together, from the first on.
 * @param {Layout} layout @param {number[]} wanted @param {Size} room */
export function placesInReach(layout, wanted, room) {
  const places = wanted.flatMap((id) => layout.places.get(id) ?? []);
  while (places.length > 1 && !isReadable(boundsOf(places, layout), room)) places.pop();
  return places;
}

/** Unfolds the way to the wanted nodes, and then as much else as fits.
 * @param {Tree} tree @param {number[]} branches can be folded. @param {import("./layout.js").Direction} direction
 * @param {number[]} wanted @param {Size} room
 * @param {Layout} [before] is what was shown. What is open there stays so if it can. */
function foldToFit(tree, branches, direction, wanted, room, before) {
  const folded = new Set(branches);
  const arrange = () => layOut(tree, folded, direction, room.width / READABLE_SCALE - 1);
  for (const id of wanted) unfoldTo(tree, folded, id);
  let layout = arrange();
  if (!isReadable(layout, room)) return layout;
  const wasOpen = (/** @type {TreeNode} */ node) => before?.places.has(node.children[0].id);
  const closed = [...layout.places.values()].map(({ node }) => node).filter(({ id }) => folded.has(id));
  while (closed.length) {
    const [node] = closed.splice(Math.max(0, closed.findIndex(wasOpen)), 1);
    if (layout.places.size + node.children.length > MOST_NODES) continue;
    folded.delete(node.id);
    const larger = arrange();
    if (isReadable(larger, room)) {
      layout = larger;
      closed.push(...node.children.filter(({ id }) => folded.has(id)));
    } else folded.add(node.id);
  }
  return layout;
}

/** The layout that shows most of the wanted nodes, and then most of the tree.
 * @param {Tree} tree @param {import("./layout.js").Direction[]} directions @param {number[]} wanted @param {Size} room
 * @param {Layout} [before] keeps its direction unless another shows more that is wanted. */
export function bestLayout(tree, directions, wanted, room, before) {
  const branches = tree.nodes.filter((node) => node.children.length && node.id).map((node) => node.id);
  const rated = directions.map((direction) => {
    const layout = foldToFit(tree, branches, direction, wanted, room, before), whole = isReadable(layout, room);
    const shown = whole ? layout.places.size : Number(isReadable({ ...layout, height: 1 }, room));
    const kept = Number(whole && direction === before?.direction);
    const needs = 2 * placesInReach(layout, wanted, room).length + kept;
    return { layout, needs, worth: shown * DIRECTION_WORTH[direction] };
  });
  return rated.sort((a, b) => b.needs - a.needs || b.worth - a.worth)[0].layout;
}

/** The middle of a window along one axis: on the whole if that fits, and else as near a point as leaves no gap.
 * @param {number} start @param {number} length @param {number} point @param {number} room */
export function middleOn(start, length, point, room) {
  if (length <= room) return start + length / 2;
  return Math.max(start + room / 2, Math.min(start + length - room / 2, point));
}
