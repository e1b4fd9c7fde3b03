import { axisMarks, gridShapes, markShape } from "./axis.js";
import { byId, fill, inputById } from "./dom.js";
import { LaneRow } from "./lane.js";
import { LaneChoice, MOST_LANES } from "./lanes.js";
import { TimeScale } from "./scale.js";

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
  /** What the axis was last drawn for. */
  axisDrawn = "";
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
    this.drawAxis(sight);
    byId("needle").style.translate = `${this.scale.x(run.times[moment])}px`;
  }

  /** @param {Sight} sight */
  drawAxis(sight) {
    const { scale } = this, { run } = sight;
    const state = [...Object.values(scale), sight.wallClock, run.header.run, run.stops.moments.length].join();
    if (state === this.axisDrawn) return;
    const marks = axisMarks(scale, run), shapes = marks.map((mark) => markShape(mark, scale.x(run.times[mark.moment])));
    [this.axisDrawn, this.marks] = [state, marks.map(({ moment }) => moment)];
    fill(this.axis, [...gridShapes(scale, sight), ...shapes]);
  }

  /** Where the lanes do not all fit, those of the last stop come first. @param {Sight} sight */
  arrange(sight) {
    const { run, tree, moment } = sight;
    if (this.choice?.run !== run || this.choice.tree !== tree) {
      this.giveRows([]);
      this.choice = new LaneChoice(run, tree);
      this.giveRows(this.choice.lanes(sight, []));
    }
    // Lanes do not change places under the pointer.
    const pointedAt = matchMedia("(hover: hover)").matches && byId("timeline").matches(":hover");
    if (!pointedAt && !this.dragging) {
      const crowded = this.list.scrollHeight > this.list.clientHeight || this.rows.size >= MOST_LANES;
      const stop = run.get("stop", moment);
      this.leading = stop && crowded ? [stop.cause, stop.node] : [];
    }
    return this.giveRows(this.choice.lanes(sight, this.leading));
  }

  /** Gives each lane its row, in order, and removes the other rows. @param {import("./lanes.js").Lane[]} lanes */
  giveRows(lanes) {
    const before = this.rows;
    this.rows = new Map(lanes.map((lane) => [lane.key, before.get(lane.key) ?? new LaneRow(lane)]));
    for (const [key, row] of before) if (!this.rows.has(key)) row.remove();
    [...this.rows.values()].forEach(({ element }, i) => {
      const occupant = this.list.children[i] ?? null;
      if (occupant !== element) this.list.insertBefore(element, occupant);
    });
    return lanes;
  }

  /** Unlike scrollIntoView, this leaves the page where it is. @param {HTMLElement} row */
  scrollTo({ offsetTop, offsetHeight }) {
    const { scrollTop, clientHeight } = this.list;
    this.list.scrollTop = Math.min(offsetTop, Math.max(scrollTop, offsetTop + offsetHeight - clientHeight));
  }
}
