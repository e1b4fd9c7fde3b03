import { inputById, say } from "./dom.js";

/** Finds nodes by name, type, topic or action. Enter goes to the next match, and Shift-Enter to the one before. */
export class Search {
  field = inputById("search");
  place = 0;

  /** @param {import("./main.js").App} app */
  constructor(app) {
    this.app = app;
    this.field.oninput = () => this.show(0);
    this.field.onkeydown = ({ key, shiftKey }) => {
      if (key === "Enter") this.show(this.place + (shiftKey ? -1 : 1));
    };
  }

  clear() {
    this.field.value = "";
    this.show(0);
  }

  /** @param {number} place */
  show(place) {
    const query = this.field.value.trim().toLowerCase(), view = this.app.treeView;
    if (!view) return;
    const found = view.sight.tree.nodes.filter(({ label, type, endpoint }) =>
      query && [label, type, endpoint].some((text) => text?.toLowerCase().includes(query)));
    this.place = found.length ? (place + found.length) % found.length : 0;
    view.matches = new Set(found.map((node) => node.id));
    say("found", !query ? "" : found.length ? `${this.place + 1} of ${found.length}` : "no match");
    this.app.select(found[this.place]?.id ?? -1);
  }
}
