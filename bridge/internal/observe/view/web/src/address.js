// The address names what is shown, as in #t=3.76&node=GoTo, so that it can be sent to someone or reloaded.
import { lastUpTo } from "./track.js";

/** Browsers limit how often a page may change its address. */
const ADDRESS_DELAY = 150;

export class Address {
  /** Set while the address has something that the page has not taken in. */
  unread = true;
  written = "";
  timer = 0;

  /** @param {() => void} changed */
  constructor(changed) {
    addEventListener("hashchange", () => {
      clearTimeout(this.timer);
      this.unread = true;
      changed();
    });
  }

  /** @param {import("./run.js").Run} run @returns {{moment?: number, node: number, plots: string[]}} */
  read(run) {
    [this.unread, this.written] = [false, location.hash.slice(1)];
    const fields = new URLSearchParams(this.written), time = Math.round(parseFloat(fields.get("t") ?? "") * 1e6);
    // Another run may be served at this address by now, where that time means nothing.
    const sameRun = !fields.has("run") || !run.header.live || fields.get("run") === run.header.run;
    const back = Math.max(0, parseInt(fields.get("back") ?? "") || 0);
    const moment = sameRun && Number.isFinite(time) ? Math.max(0, run.momentAt(time) - back) : undefined;
    /** @type {TreeNode[]} */
    const nodes = run.get("tree", moment ?? run.last)?.nodes ?? [], name = fields.get("node");
    const node = nodes.find(({ id }) => String(id) === name) ?? nodes.find(({ label }) => label === name);
    return { moment, node: node?.id ?? -1, plots: fields.getAll("plot").map((key) => `b/${key}`) };
  }

  /** @param {Sight} sight @param {boolean} timed is false while the page moves on by itself. */
  write({ run, tree, moment, selected, plots }, timed) {
    const fields = new URLSearchParams(), time = run.times[moment], label = tree.nodes[selected]?.label;
    // A recording opens at this moment anyway, and another that is served here later will open at its own.
    if (timed && (run.header.live || moment !== run.opening())) {
      // Several moments can have one time. This counts from the last of them.
      const back = lastUpTo(run.times, time) - moment;
      fields.set("t", String(time / 1e6));
      if (back) fields.set("back", String(back));
      if (run.header.live) fields.set("run", run.header.run);
    }
    if (label !== undefined) {
      const named = !/^\d+$/.test(label) && tree.nodes.find((node) => node.label === label)?.id === selected;
      fields.set("node", named ? label : String(selected));
    }
    for (const key of plots) fields.append("plot", key.slice("b/".length));
    const text = String(fields).replaceAll("%2F", "/");
    if (text === this.written) return;
    this.written = text;
    clearTimeout(this.timer);
    this.timer = setTimeout(() => history.replaceState(null, "", text ? `#${text}` : location.pathname), ADDRESS_DELAY);
  }
}
