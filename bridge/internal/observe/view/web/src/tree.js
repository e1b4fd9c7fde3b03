import { stopTags, wantedNodes } from "./attention.js";
import { Camera } from "./camera.js";
import { byId, fill } from "./dom.js";
import { READABLE_SCALE, bestLayout, middleOn, placesInReach, scaleToFit, unfoldTo } from "./fitting.js";
import { DIRECTIONS, boundsOf, layOut } from "./layout.js";
import { edgeShapes, nodeShape } from "./shapes.js";

const LARGEST_FIT = 1.25, SMALLEST_OVERVIEW = 0.4;

/** The tree, which pans, zooms and folds. Only what is in the window is drawn. */
export class TreeView {
  element = byId("tree");
  /** @type {Set<number>} */ matches = new Set();
  /** Until the user moves or folds the tree, it keeps the nodes that matter in sight. */
  following = true;
  directions = DIRECTIONS;
  /** What the tree was last checked against. */
  checked = { wanted: "", width: 0, height: 0 };

  /** @param {Sight} sight */
  constructor(sight) {
    this.sight = sight;
    this.camera = new Camera(this.element, (byUser) => {
      this.following &&= !byUser;
      sight.actions.redraw();
    });
    this.layout = layOut(sight.tree, new Set([0]), "down", 0);
    this.element.onclick = (event) => this.click(event);
    this.element.onkeydown = (event) => this.key(event);
  }

  /** Fits the tree afresh at the next draw, and follows from then on. */
  fit() {
    [this.following, this.checked] = [true, { wanted: "", width: 0, height: 0 }];
  }

  turn() {
    this.directions = [DIRECTIONS[(DIRECTIONS.indexOf(this.layout.direction) + 1) % DIRECTIONS.length]];
    this.fit();
  }

  /** @param {number} factor */
  zoomBy(factor) {
    this.following = false;
    this.camera.zoomBy(factor);
  }

  /** Shows every node, even if that makes them small. */
  unfoldAll() {
    this.following = false;
    this.refold(new Set());
    const scale = scaleToFit(this.layout, this.camera.room());
    this.aim(wantedNodes(this.sight), scale < SMALLEST_OVERVIEW ? READABLE_SCALE : Math.min(LARGEST_FIT, scale));
  }

  /** Folds or unfolds a node, which stays where it is on the screen. @param {number} id */
  toggle(id) {
    const { places, folded } = this.layout, before = places.get(id);
    if (!before?.node.children.length) return;
    if (!folded.delete(id)) folded.add(id);
    this.following = false;
    this.refold(folded);
    const after = this.layout.places.get(id) ?? before;
    this.camera.panBy(before.x - after.x, before.y - after.y);
  }

  /** @param {Set<number>} folded */
  refold(folded) {
    this.layout = layOut(this.sight.tree, folded, this.layout.direction, this.camera.room().width / READABLE_SCALE - 1);
  }

  /** Whether some nodes are in the window, and large enough to read. @param {number[]} ids */
  shows(ids) {
    const places = ids.flatMap((id) => this.layout.places.get(id) ?? []);
    return places.length === ids.length && this.camera.transform.k >= READABLE_SCALE &&
      places.every((place) => this.camera.shows(boundsOf([place], this.layout)));
  }

  /** Brings nodes into the window of a tree that does not follow. @param {number[]} ids */
  reveal(ids) {
    if (this.following || this.shows(ids)) return;
    for (const id of ids) unfoldTo(this.sight.tree, this.layout.folded, id);
    this.refold(this.layout.folded);
    this.aim(ids, Math.max(READABLE_SCALE, ids.length > 1 ? 0 : this.camera.transform.k));
  }

  /** @param {number[]} ids @param {number} scale */
  aim(ids, scale) {
    const { layout, camera } = this, room = camera.room();
    const part = boundsOf(placesInReach(layout, ids.length ? ids : [0], room), layout);
    camera.centre(
      middleOn(layout.left, layout.width, part.left + part.width / 2, room.width / scale),
      middleOn(layout.top, layout.height, part.top + part.height / 2, room.height / scale), scale);
  }

  /** Moves nothing while the window keeps its size and shows what is wanted. */
  keepUp() {
    const wanted = wantedNodes(this.sight), room = this.camera.room(), before = this.checked;
    this.checked = { wanted: wanted.join(), ...room };
    const sameWidth = room.width === before.width, sameSize = sameWidth && room.height === before.height;
    if (sameSize && (this.checked.wanted === before.wanted || this.shows(wanted))) return;
    const similar = sameWidth && Math.abs(room.height - before.height) < room.height / 3;
    this.layout = bestLayout(this.sight.tree, this.directions, wanted, room, similar ? this.layout : undefined);
    this.aim(wanted, Math.max(READABLE_SCALE, Math.min(LARGEST_FIT, scaleToFit(this.layout, room))));
  }

  /** @param {Sight} sight */
  draw(sight) {
    this.sight = sight;
    if (this.following) this.keepUp();
    const { layout } = this, { left, top, width, height } = this.camera.bounds(), tags = stopTags(sight);
    /** Whether the box between two places comes near the window.
     * @type {(a: import("./layout.js").Place, b: import("./layout.js").Place) => boolean} */
    const near = (a, b) => Math.max(a.x, b.x) + a.width >= left && Math.min(a.x, b.x) - a.width <= left + width &&
      Math.max(a.y, b.y) + 40 >= top && Math.min(a.y, b.y) - 40 <= top + height;
    const nodes = [], edges = [];
    for (const place of layout.places.values()) {
      const { node, parent } = place, shown = near(place, place), siblings = parent?.node.children ?? [];
      // The edges to the first and last of many children already draw the bar that all share.
      const drawsBar = siblings.length < 50 || node === siblings[0] || node === siblings.at(-1);
      if (shown || (parent && drawsBar && near(parent, place))) edges.push(place);
      if (!shown) continue;
      nodes.push(nodeShape(place, sight, layout, { match: this.matches.has(node.id), tag: tags.get(node.id) }));
    }
    byId("canvas").setAttribute("transform", this.camera.transform.toString());
    fill(byId("edges"), edgeShapes(edges, sight, layout.direction));
    fill(byId("nodes"), nodes);
    byId("fit").ariaPressed = String(this.following);
    this.element.setAttribute("aria-activedescendant", sight.selected < 0 ? "" : `node-${sight.selected}`);
  }

  /** @param {MouseEvent} event */
  click({ target, detail }) {
    const shape = /** @type {Element} */ (target), id = Number(shape.closest(".node")?.id.slice("node-".length) ?? -1);
    if (shape.closest(".fold") || detail === 2) this.toggle(id);
    else this.sight.actions.select(id);
  }

  /** @param {KeyboardEvent} event */
  key(event) {
    // Keys can come faster than frames, so the selection that was last drawn may be behind.
    const { tree, actions } = this.sight, node = tree.nodes[actions.selected];
    if (event.key === "Enter") this.toggle(actions.selected);
    else if (!event.key.startsWith("Arrow") || event.altKey) return;
    else actions.select(node ? neighbour(node, event.key, tree, this.layout).id : 0);
    event.preventDefault();
    event.stopPropagation();
  }
}

/** The node that an arrow leads to, as the tree lies.
 * @param {TreeNode} node @param {string} arrow @param {Tree} tree @param {import("./layout.js").Layout} layout */
function neighbour(node, arrow, { nodes }, { direction, places }) {
  const parent = nodes[node.parent], child = node.children[0];
  const line = direction === "list" ? [...places.values()].map((place) => place.node) : parent?.children ?? [];
  const before = line[line.indexOf(node) - 1], after = line[line.indexOf(node) + 1];
  /** @type {Record<string, TreeNode | undefined>} */
  const ways = direction === "down"
    ? { ArrowUp: parent, ArrowDown: child, ArrowLeft: before, ArrowRight: after }
    : { ArrowLeft: parent, ArrowRight: child, ArrowUp: before, ArrowDown: after };
  return ways[arrow] ?? node;
}
