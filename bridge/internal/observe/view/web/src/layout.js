export const BOX = { width: 176, height: 40 };

/** @typedef {{node: TreeNode, x: number, y: number, parent?: Place}} Place */
/** @typedef {{places: Map<number, Place>, across: boolean, left: number, top: number, width: number, height: number}} Layout */

/** Places the nodes that are not folded away, with the root at the top, or at the left if across.
 * @param {Tree} tree @param {Set<number>} folded @param {boolean} across @returns {Layout} */
export function layOut(tree, folded, across) {
  const root = d3.hierarchy(tree.nodes[0], (node) => (folded.has(node.id) ? [] : node.children));
  const tidy = /** @type {import("d3-hierarchy").TreeLayout<TreeNode>} */ (d3.tree())
    .nodeSize(across ? [BOX.height + 14, BOX.width + 44] : [BOX.width + 16, BOX.height + 24])
    .separation(() => 1);
  /** @type {Map<number, Place>} */
  const places = new Map();
  let left = 0, right = 0, top = 0, bottom = 0;
  tidy(root).eachBefore((point) => {
    const [x, y] = across ? [point.y, point.x] : [point.x, point.y];
    places.set(point.data.id, { node: point.data, x, y, parent: places.get(point.data.parent) });
    [left, right, top, bottom] = [Math.min(left, x), Math.max(right, x), Math.min(top, y), Math.max(bottom, y)];
  });
  return { places, across, left: left - BOX.width / 2, top: top - BOX.height / 2, width: right - left + BOX.width, height: bottom - top + BOX.height };
}

/** Folds a large tree from the depth at which it outgrows a screen. @param {Tree} tree */
export function firstFolds({ nodes }) {
  let level = [nodes[0]];
  if (nodes.length <= 80) return new Set(/** @type {number[]} */ ([]));
  for (let next; (next = level.flatMap((node) => node.children)).length && (next.length <= 16 || level.length === 1); ) level = next;
  const below = level.flatMap((node) => nodes.slice(node.id, node.id + node.size));
  return new Set(below.filter((node) => node.children.length).map((node) => node.id));
}

/** The line from a parent to a child. @param {Place} from @param {Place} to @param {boolean} across */
export function edgePath(from, to, across) {
  if (across) return `M${from.x + BOX.width / 2},${from.y}H${(from.x + to.x) / 2 + 8}V${to.y}H${to.x - BOX.width / 2}`;
  return `M${from.x},${from.y + BOX.height / 2}V${(from.y + to.y) / 2}H${to.x}V${to.y - BOX.height / 2}`;
}
