import { Address } from "./address.js";
import { stopTags } from "./attention.js";
import { Connection } from "./connection.js";
import { connectControls, drawControls } from "./controls.js";
import { Cursor } from "./cursor.js";
import { byId, onGo, say } from "./dom.js";
import { drawFloor } from "./floor.js";
import { LogView } from "./log.js";
import { drawPanels } from "./panels.js";
import { connectPanes, showPane } from "./panes.js";
import { recall, remember } from "./settings.js";
import { follow } from "./source.js";
import { Theme } from "./theme.js";
import { Timeline } from "./timeline.js";
import { TreeView } from "./tree.js";
import { drawWhy } from "./why.js";

/** Holds what is shown, and draws it at most once for each frame of the screen. */
export class App {
  /** @type {Cursor | undefined} */ cursor;
  /** @type {TreeView | undefined} */ treeView;
  timeline = new Timeline(this);
  log = new LogView(() => this.redraw());
  theme = new Theme(() => this.redraw());
  address = new Address(() => this.redraw());
  selected = -1;
  /** The keys of the blackboard's entries that are plotted. @type {string[]} */ plots = [];
  wallClock = recall("clock") === "wall";
  drawing = false;
  /** The sizes of the panes, as the timeline and the tree were last drawn for. */
  sizes = "";
  connection = new Connection(this);

  /** @param {import("./run.js").Run} run */
  show(run) {
    if (run.last < 0) return;
    if (this.cursor && this.cursor.run !== run) this.cursor.carryOver(run);
    this.cursor ??= new Cursor(run);
    this.redraw();
  }

  /** @param {number} moment */
  seek(moment) {
    this.cursor?.seek(moment);
    this.redraw();
  }

  /** @param {number} node */
  select(node) {
    this.selected = node;
    if (node >= 0) this.treeView?.reveal([node]);
    this.redraw();
  }

  /** Goes to the previous or the next stop, and shows its nodes. @param {-1 | 1} direction */
  toStop(direction) {
    const moment = this.cursor?.stopMoment(direction), view = this.treeView;
    if (moment === undefined || !view) return;
    this.seek(moment);
    view.reveal([...stopTags({ ...view.sight, moment }).keys()]);
  }

  /** Plots an entry of the blackboard, or stops doing so. @param {string} key */
  plot(key) {
    this.plots = this.plots.includes(key) ? this.plots.filter((other) => other !== key) : [...this.plots, key];
    if (this.plots.includes(key)) showPane("timeline", true);
    this.redraw();
  }

  switchClock() {
    this.wallClock = !this.wallClock;
    remember("clock", this.wallClock ? "wall" : "");
  }

  /** @param {Cursor} cursor */
  takeAddress(cursor) {
    const { moment, node, plots } = this.address.read(cursor.run);
    if (moment !== undefined) cursor.seek(moment);
    [this.selected, this.plots] = [node, plots];
    this.treeView = undefined;
  }

  redraw() {
    if (this.drawing) return;
    this.drawing = true;
    requestAnimationFrame(() => {
      try {
        this.draw();
      } finally {
        this.drawing = false;
      }
      if (this.cursor?.mode === "playing") this.redraw();
    });
  }

  draw() {
    const { cursor } = this;
    if (cursor && this.address.unread) this.takeAddress(cursor);
    cursor?.advance();
    this.connection.draw();
    /** @type {Tree | undefined} */
    const tree = cursor?.run.get("tree", cursor.moment);
    if (!cursor || !tree) return;
    const { run, moment } = cursor, shown = this.treeView?.sight.tree;
    if (shown && !sameNodes(shown, tree)) [this.selected, this.treeView] = [-1, undefined];
    const { selected, plots, wallClock } = this;
    const sight = { run, tree, moment, selected, plots, wallClock, colours: this.theme.colours, actions: this };
    const title = [tree.id, run.header.title].filter(Boolean).join(" · ");
    document.title = `${title} · Espalier`;
    say("title", title);
    drawWhy(sight);
    drawFloor(sight);
    drawPanels(sight);
    drawControls(cursor, sight);
    this.log.draw(sight);
    this.timeline.draw(sight);
    this.sizes = paneSizes(this.timeline.scale.width);
    (this.treeView ??= new TreeView(sight)).draw(sight);
    this.address.write(sight, cursor.mode === "paused");
    document.body.dataset.tick = String(run.ticks[moment]);
  }
}

/** @param {number} axis is the width of the timeline's axis. */
function paneSizes(axis) {
  return [axis, byId("stage").offsetWidth, byId("stage").offsetHeight, byId("timeline").offsetHeight].join();
}

/** @param {Tree} a @param {Tree} b */
function sameNodes(a, b) {
  return a === b || (a.nodes.length === b.nodes.length &&
    a.nodes.every(({ parent, label }, i) => parent === b.nodes[i].parent && label === b.nodes[i].label));
}

/** The server joins the modules into one, and then calls this. */
export function main() {
  connectPanes();
  const app = new App();
  const observer = new ResizeObserver(() => {
    if (app.sizes !== paneSizes(Math.floor(byId("axis").getBoundingClientRect().width))) app.redraw();
  });
  for (const pane of ["stage", "timeline"]) observer.observe(byId(pane));
  onGo(app);
  connectControls(app);
  follow(app.connection).catch((error) => say("why-text", `This run cannot be shown: ${error}`));
}
