import { connectControls, drawControls } from "./controls.js";
import { Cursor } from "./cursor.js";
import { byId, onGo, say } from "./dom.js";
import { drawFloor } from "./floor.js";
import { drawPanels } from "./panels.js";
import { follow } from "./source.js";
import { Timeline } from "./timeline.js";
import { TreeView } from "./tree.js";
import { drawWhy } from "./why.js";

/** @type {Record<string, string>} */
const PHASE_TONES = { RUNNING: "running", SUCCESS: "success", FAILURE: "failure", FAULT: "failure" };

/** Holds what is shown, and draws it at most once for each frame of the screen. */
export class App {
  /** @type {Cursor | undefined} */ cursor;
  /** @type {TreeView | undefined} */ treeView;
  timeline = new Timeline((time) => this.seek(this.cursor?.run.momentAt(time) ?? 0));
  selected = -1;
  drawing = false;
  state = "connecting";

  /** @param {import("./run.js").Run} run */
  show(run) {
    if (run.last < 0) return;
    if (this.cursor && this.cursor.run !== run) this.cursor.carryOver(run);
    this.cursor ??= new Cursor(run);
    this.redraw();
  }

  /** @param {string} state */
  connection(state) {
    this.state = state;
    byId("export").hidden = state === "lost" || state === "exported";
    byId("connection").className = state;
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
    if (node >= 0) this.treeView?.reveal(node);
    this.redraw();
  }

  redraw() {
    if (this.drawing) return;
    this.drawing = true;
    requestAnimationFrame(() => {
      this.drawing = false;
      this.draw();
    });
  }

  draw() {
    const { cursor, state } = this;
    cursor?.advance();
    const notes = [
      state === "lost" ? "disconnected: this is the last that was seen; reconnecting" : state,
      state === "live" && cursor && cursor.mode !== "following" && "looking back",
      cursor?.run.header.trimmed && "the start has been dropped",
    ];
    say("connection", notes.filter(Boolean).join(" · "));
    /** @type {Tree | undefined} */
    const tree = cursor?.run.get("tree", cursor.moment);
    if (!cursor || !tree) return;
    const { run, moment } = cursor, shown = this.treeView?.sight.tree;
    const sameShape = shown === tree || (shown?.nodes.length === tree.nodes.length && shown.nodes.every((node, i) => node.parent === tree.nodes[i].parent));
    if (!sameShape) this.selected = -1;
    const sight = { run, tree, moment, selected: this.selected, actions: this }, phase = run.get("phase", moment) ?? "";
    const title = [tree.id, run.header.title].filter(Boolean).join(" · ");
    document.title = `${title} · Espalier`;
    say("title", title);
    say("phase", phase);
    byId("phase").className = `pill ${PHASE_TONES[phase] ?? "halted"}`;
    drawWhy(sight);
    drawFloor(sight);
    drawPanels(sight);
    drawControls(cursor);
    this.timeline.draw(sight);
    if (!this.treeView || !sameShape) this.treeView = new TreeView(sight);
    this.treeView.draw(sight);
    document.body.dataset.tick = String(run.ticks[moment]);
    if (cursor.mode === "playing") this.redraw();
  }
}

/** The server joins the modules into one, and then calls this. */
export function main() {
  const app = new App();
  const recolour = () => {
    app.timeline.readColours();
    app.redraw();
  };
  recolour();
  matchMedia("(prefers-color-scheme: dark)").onchange = recolour;
  new ResizeObserver(() => {
    if (app.treeView?.fitted) app.treeView.fit();
    app.redraw();
  }).observe(byId("stage"));
  onGo(app);
  connectControls(app);
  follow(app).catch((error) => say("why-text", `This run cannot be shown: ${error}`));
}
