import { byId, fill } from "./dom.js";
import { BOX, firstFolds, layOut } from "./layout.js";
import { edgeShapes, nodeShape } from "./shapes.js";
import { runningTips } from "./why.js";

/** The smallest zoom bounds how many nodes are ever drawn, whatever the size of the tree. */
const SMALLEST_ZOOM = 0.25, READABLE_ZOOM = 0.5;

/** The tree, which pans, zooms and folds. Only what is in the window is drawn. */
export class TreeView {
  element = byId("tree");
  transform = d3.zoomIdentity;
  /** @type {Set<number>} */ folded = new Set();
  /** @type {Set<number>} */ matches = new Set();
  /** Set until the user moves the tree: so long, it follows the size of the window. */
  fitted = true;

  /** @param {Sight} sight */
  constructor(sight) {
    const { tree, actions, run, moment } = (this.sight = sight);
    this.zoom = /** @type {import("d3-zoom").ZoomBehavior<HTMLElement, unknown>} */ (d3.zoom()).scaleExtent([SMALLEST_ZOOM, 2.5]).clickDistance(4).on("zoom", (event) => {
      this.transform = event.transform;
      this.fitted &&= !event.sourceEvent;
      actions.redraw();
    });
    this.selection = d3.select(this.element).call(this.zoom).on("dblclick.zoom", null);
    this.element.onclick = (event) => this.click(event);
    this.element.onkeydown = (event) => this.key(event);

    this.folded = firstFolds(tree);
    const cause = run.stops.recent(moment, 10).find((stop) => stop.cause >= 0 && stop.cause < tree.nodes.length)?.cause ?? -1;
    this.focus = cause >= 0 ? cause : runningTips(sight)[0]?.id ?? 0;
    this.unfoldTo(this.focus);
    const [down, across] = [false, true].map((turned) => layOut(tree, this.folded, turned));
    this.layout = this.scaleToFit(down) >= Math.min(1, this.scaleToFit(across)) ? down : across;
    this.fit();
  }

  /** @param {import("./layout.js").Layout} layout */
  scaleToFit({ width, height }) {
    return Math.min((this.element.clientWidth - 32) / width, (this.element.clientHeight - 48) / height);
  }

  /** Shows the whole tree if that can be read, and else the node that matters most. */
  fit() {
    const { left, top, width, height, places } = this.layout, scale = Math.min(1.15, this.scaleToFit(this.layout));
    const focus = places.get(this.sight.actions.selected) ?? places.get(this.focus) ?? { x: 0, y: 0 };
    const middle = left + width / 2;
    this.fitted = true;
    if (scale >= READABLE_ZOOM || this.element.clientWidth < 600 && scale >= 0.35) this.centre(middle, top + height / 2 + 6, scale);
    else this.centre(width * 0.7 < this.element.clientWidth ? middle : focus.x, focus.y, 0.7);
  }

  /** @param {number} x @param {number} y @param {number} scale */
  centre(x, y, scale) {
    const { clientWidth, clientHeight } = this.element;
    this.zoom.transform(this.selection, d3.zoomIdentity.translate(clientWidth / 2, clientHeight / 2).scale(scale).translate(-x, -y));
  }

  /** @param {number} factor */
  zoomBy(factor) {
    this.fitted = false;
    this.zoom.scaleBy(this.selection, factor);
  }

  turn() {
    this.layout = layOut(this.sight.tree, this.folded, !this.layout.across);
    this.fit();
  }

  unfoldAll() {
    this.folded.clear();
    this.layout = layOut(this.sight.tree, this.folded, this.layout.across);
    this.fit();
  }

  /** Folds or unfolds a node, which stays where it is on the screen. @param {number} id */
  toggle(id) {
    const before = this.layout.places.get(id);
    if (!before?.node.children.length) return;
    if (!this.folded.delete(id)) this.folded.add(id);
    this.layout = layOut(this.sight.tree, this.folded, this.layout.across);
    const after = this.layout.places.get(id) ?? before;
    this.fitted = false;
    this.zoom.translateBy(this.selection, before.x - after.x, before.y - after.y);
  }

  /** @param {number} id */
  unfoldTo(id) {
    const { nodes } = this.sight.tree, before = this.folded.size;
    for (let above = nodes[id].parent; above >= 0; above = nodes[above].parent) this.folded.delete(above);
    return this.folded.size < before;
  }

  /** Brings a node into the window. @param {number} id */
  reveal(id) {
    if (this.unfoldTo(id)) this.layout = layOut(this.sight.tree, this.folded, this.layout.across);
    const place = this.layout.places.get(id);
    if (place && !this.window(-0.5)(place, place)) {
      this.fitted = false;
      this.centre(place.x, place.y, Math.max(this.transform.k, READABLE_ZOOM));
    }
  }

  /** Gives a test of whether the box between two places meets the window. @param {number} margin is in nodes. */
  window(margin) {
    const [left, top] = this.transform.invert([0, 0]), [right, bottom] = this.transform.invert([this.element.clientWidth, this.element.clientHeight]);
    const dx = margin * BOX.width, dy = margin * BOX.height;
    return (/** @type {{x: number, y: number}} */ a, /** @type {{x: number, y: number}} */ b) =>
      Math.max(a.x, b.x) >= left - dx && Math.min(a.x, b.x) <= right + dx && Math.max(a.y, b.y) >= top - dy && Math.min(a.y, b.y) <= bottom + dy;
  }

  /** @param {Sight} sight */
  draw(sight) {
    this.sight = sight;
    const meets = this.window(1), { across, places } = this.layout, nodes = [], edges = [];
    for (const place of places.values()) {
      const { node, parent } = place, shown = meets(place, place), siblings = parent?.node.children ?? [];
      // The edges to the first and last of many children already draw the bar that all share.
      if (shown || parent && (siblings.length < 50 || node === siblings[0] || node === siblings.at(-1)) && meets(parent, place)) edges.push(place);
      if (shown) nodes.push(nodeShape(place, sight, { folded: this.folded.has(node.id), match: this.matches.has(node.id), across }));
    }
    byId("canvas").setAttribute("transform", this.transform.toString());
    fill(byId("edges"), edgeShapes(edges, sight, across));
    fill(byId("nodes"), nodes);
    this.element.setAttribute("aria-activedescendant", sight.selected < 0 ? "" : `node-${sight.selected}`);
  }

  /** @param {MouseEvent} event */
  click({ target, detail }) {
    const shape = /** @type {Element} */ (target), id = Number(shape.closest(".node")?.id.slice("node-".length) ?? -1);
    if (shape.matches(".fold") || detail === 2) this.toggle(id);
    else this.sight.actions.select(id);
  }

  /** The arrows move as the tree lies. @param {KeyboardEvent} event */
  key(event) {
    // Keys can come faster than frames, so the selection that was last drawn may be behind.
    const { tree, actions } = this.sight, { selected } = actions, node = tree.nodes[selected];
    const arrows = this.layout.across ? ["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown"] : ["ArrowUp", "ArrowDown", "ArrowLeft", "ArrowRight"];
    if (event.key === "Enter") this.toggle(selected);
    else if (!arrows.includes(event.key)) return;
    else if (!node) actions.select(0);
    else {
      const parent = tree.nodes[node.parent], siblings = parent?.children ?? [], place = siblings.indexOf(node);
      actions.select(([parent, node.children[0], siblings[place - 1], siblings[place + 1]][arrows.indexOf(event.key)] ?? node).id);
    }
    event.preventDefault();
    event.stopPropagation();
  }
}
