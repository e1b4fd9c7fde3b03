import { clockTime, dateOf } from "./clock.js";
import { byId, fill, inputById, svg } from "./dom.js";
import { LaneRow } from "./lane.js";
import { LaneChoice } from "./lanes.js";
import { TimeScale } from "./scale.js";
import { textWidth } from "./text.js";
import { lastUpTo } from "./track.js";
import { LEVEL_TONES } from "./words.js";

/** A click this many pixels from a stop or a change goes to it. */
const SNAP_DISTANCE = 8;

/** The guards, leaves, locks and numbers through time. Only the lanes in sight are drawn. */
export class Timeline {
  list = byId("lanes");
  axis = byId("axis");
  scale = new TimeScale();
  /** @type {Map<string, LaneRow>} */ rows = new Map();
  /** @type {LaneChoice | undefined} */ choice;
  /** @type {Sight | undefined} */ sight;
  /** The nodes whose lanes come first. @type {number[]} */ leading = [];
  /** The moments of the marks on the axis. @type {number[]} */ marks = [];
  dragging = false;

  /** @param {Actions} actions */
  constructor(actions) {
    const pane = byId("timeline");
    /** @param {PointerEvent} down */
    pane.onpointerdown = (down) => {
      const target = /** @type {Element} */ (down.target);
      if (down.button || !target.closest("#axis, .lane-track")) return;
      const row = [...this.rows.values()].find(({ track }) => track.contains(target));
      const seek = (/** @type {PointerEvent} */ { x }) => actions.seek(this.momentNear(x, row?.edges ?? []));
      // A finger may be about to scroll, so it counts only once it has moved sideways, or is lifted.
      this.dragging = down.pointerType !== "touch";
      if (this.dragging) seek(down);
      pane.setPointerCapture(down.pointerId);
      pane.onpointermove = (move) => {
        this.dragging ||= Math.abs(move.x - down.x) > SNAP_DISTANCE + Math.abs(move.y - down.y);
        if (this.dragging) seek(move);
      };
      pane.onpointerup = seek;
    };
    pane.onlostpointercapture = ({ target }) => {
      if (target === pane) [this.dragging, pane.onpointermove, pane.onpointerup] = [false, null, null];
    };
    this.list.onscroll = () => actions.redraw();
    new ResizeObserver(() => actions.redraw()).observe(pane);
  }

  /** The moment under the pointer. A mark on the axis that is near wins, and then a change in the lane.
   * @param {number} pointer @param {number[]} edges */
  momentNear(pointer, edges) {
    const run = /** @type {Sight} */ (this.sight).run, x = pointer - this.axis.getBoundingClientRect().left;
    const distance = (/** @type {number} */ moment) => Math.abs(this.scale.x(run.times[moment]) - x);
    const nearest = (/** @type {number[]} */ moments) =>
      moments.filter((moment) => distance(moment) <= SNAP_DISTANCE).sort((a, b) => distance(a) - distance(b)).at(0);
    return nearest(this.marks) ?? nearest(edges) ?? run.momentAt(this.scale.time(x));
  }

  /** @param {Sight} sight */
  draw(sight) {
    const before = this.sight, { run, moment } = (this.sight = sight), { width } = this.axis.getBoundingClientRect();
    if (!width) return;
    if (!this.dragging) this.scale.cover(sight, Number(inputById("span").value) * 1e6, Math.floor(width));
    this.list.style.setProperty("--track", `${this.scale.width}px`);
    const lanes = this.arrange(sight);
    const fresh = lanes.findLast(({ node, entry }) =>
      entry ? !before?.plots.includes(entry) : node === sight.selected && node !== before?.selected);
    if (fresh) this.scrollTo(/** @type {LaneRow} */ (this.rows.get(fresh.key)).element);
    const { scrollTop, clientHeight } = this.list;
    const shown = lanes.filter(({ key }) => {
      const { offsetTop, offsetHeight } = /** @type {LaneRow} */ (this.rows.get(key)).element;
      return offsetTop + offsetHeight >= scrollTop && offsetTop <= scrollTop + clientHeight;
    });
    for (const lane of shown) this.rows.get(lane.key)?.drawTrack(lane, this.scale, sight);
    for (const lane of lanes) this.rows.get(lane.key)?.drawName(lane, sight);
    fill(this.axis, [...this.gridShapes(sight), ...this.markShapes(sight)]);
    byId("needle").style.translate = `${this.scale.x(run.times[moment])}px`;
  }

  /** Gives each lane its row. Where they do not all fit, those of the last stop come first. @param {Sight} sight */
  arrange(sight) {
    const { run, tree, moment } = sight;
    if (this.choice?.run !== run || this.choice.tree !== tree) {
      for (const row of this.rows.values()) row.remove();
      [this.choice, this.rows] = [new LaneChoice(run, tree), new Map()];
    }
    const put = (/** @type {import("./lanes.js").Lane[]} */ lanes) => {
      const gone = new Set(this.rows.keys());
      lanes.forEach((lane, i) => {
        const row = this.rows.get(lane.key) ?? new LaneRow(lane), occupant = this.list.children[i] ?? null;
        if (occupant !== row.element) this.list.insertBefore(row.element, occupant);
        this.rows.set(lane.key, row);
        gone.delete(lane.key);
      });
      for (const key of gone) {
        this.rows.get(key)?.remove();
        this.rows.delete(key);
      }
      return lanes;
    };
    if (!this.rows.size) put(this.choice.lanes(sight, []));
    // Lanes do not change places under the pointer.
    if (!this.dragging && !matchMedia("(hover: hover)").matches || !byId("timeline").matches(":hover")) {
      const stop = run.get("stop", moment), crowded = this.list.scrollHeight > this.list.clientHeight;
      this.leading = stop && crowded ? [stop.cause, stop.node] : [];
    }
    return put(this.choice.lanes(sight, this.leading));
  }

  /** Unlike scrollIntoView, this leaves the page where it is. @param {HTMLElement} row */
  scrollTo({ offsetTop, offsetHeight }) {
    const { scrollTop, clientHeight } = this.list;
    this.list.scrollTop = Math.min(offsetTop, Math.max(scrollTop, offsetTop + offsetHeight - clientHeight));
  }

  /** @param {Sight} sight */
  gridShapes(sight) {
    const { scale } = this, date = sight.wallClock ? dateOf(sight.run, 0) : undefined;
    const { times, digits } = scale.ticks(date ? (Number(date) - date.getTimezoneOffset() * 6e4) * 1e3 : 0);
    return times.map((time) => {
      const x = Math.round(scale.x(time)) + 0.5, label = clockTime(sight, time, digits);
      const fits = x + 4 + textWidth(label, "11px") < scale.width;
      return svg("g", { class: "grid" }, svg("line", { x1: x, x2: x, y1: 0, y2: "100%" }), svg("text", { x: x + 4, y: 11 }, fits ? label : ""));
    });
  }

  /** A mark for each stop and restart. Of those that would cover each other, the gravest. @param {Sight} sight */
  markShapes({ run }) {
    const { scale } = this;
    /** @type {Map<number, {moment: number, kind: string, level: number, text: string}>} */
    const marks = new Map();
    /** @template T @param {import("./track.js").Track<T> | undefined} track
     * @param {(value: T) => {kind: string, level: number, text: string}} describe */
    const gather = (track, describe) => {
      const { moments = [], values = [] } = track ?? {};
      for (let i = lastUpTo(moments, run.momentAt(scale.from - 1) - 1) + 1; run.times[moments[i]] <= scale.from + scale.span; i++) {
        const mark = { moment: moments[i], ...describe(values[i]) };
        const slot = 2 * Math.round(scale.x(run.times[mark.moment]) / 4) + Number(mark.kind === "restart");
        if (slot >= 0 && mark.level > (marks.get(slot)?.level ?? -1)) marks.set(slot, mark);
      }
    };
    gather(run.tracks.get("restart"), (/** @type {string} */ text) => ({ kind: "restart", level: 0, text }));
    gather(run.stops, ({ level, text }) => ({ kind: `stop ${LEVEL_TONES[level]}`, level, text }));
    this.marks = [...marks.values()].map(({ moment }) => moment);
    return [...marks.values()].map(({ moment, kind, text }) =>
      svg("g", { class: `mark ${kind}`, transform: `translate(${Math.round(scale.x(run.times[moment]))})` },
        svg("title", {}, text), svg("line", { y1: 22, y2: "100%" }),
        svg("path", { d: kind === "restart" ? "M0,13l5,5l-5,5l-5,-5z" : "M-5,14h10l-5,9z" })));
  }
}
