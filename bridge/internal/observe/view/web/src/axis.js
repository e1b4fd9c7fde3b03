// The timeline's axis: its grid of times, and its marks.
import { clockTime, dateOf } from "./clock.js";
import { svg } from "./dom.js";
import { textWidth } from "./text.js";
import { lastUpTo } from "./track.js";
import { LEVEL_TONES } from "./words.js";

/** @typedef {{moment: number, kind: string, level: number, text: string}} AxisMark */

/** @param {import("./scale.js").TimeScale} scale @param {Sight} sight */
export function gridShapes(scale, sight) {
  const date = sight.wallClock ? dateOf(sight.run, 0) : undefined;
  const offset = date ? (Number(date) - date.getTimezoneOffset() * 6e4) * 1e3 : 0;
  const { times, digits } = scale.ticks(offset);
  return times.map((time) => {
    const x = Math.round(scale.x(time)) + 0.5, label = clockTime(sight, time, digits);
    const fits = x + 4 + textWidth(label, "11px") < scale.width;
    return svg("g", { class: "grid" },
      svg("line", { x1: x, x2: x, y1: 0, y2: "100%" }), svg("text", { x: x + 4, y: 11 }, fits ? label : ""));
  });
}

/** The stops and restarts in view. Of those that would cover each other, the gravest.
 * @param {import("./scale.js").TimeScale} scale @param {import("./run.js").Run} run */
export function axisMarks(scale, run) {
  const before = lastUpTo(run.times, scale.from - 1), last = run.momentAt(scale.from + scale.span);
  /** @template T @param {import("./track.js").Track<T> | undefined} track
   * @param {(value: T) => Omit<AxisMark, "moment">} describe */
  const marksOf = (track, describe) => {
    /** @type {Map<number, AxisMark>} */
    const marks = new Map();
    const { moments = [], values = [] } = track ?? {};
    for (let i = lastUpTo(moments, before) + 1; moments[i] <= last; i++) {
      const mark = { moment: moments[i], ...describe(values[i]) };
      const slot = Math.round(scale.x(run.times[mark.moment]) / 4);
      if (mark.level > (marks.get(slot)?.level ?? -1)) marks.set(slot, mark);
    }
    return [...marks.values()];
  };
  return [
    ...marksOf(run.stops, ({ level, text }) => ({ kind: `stop ${LEVEL_TONES[level]}`, level, text })),
    // A restart is a stop too, and its own mark lies on top.
    ...marksOf(run.tracks.get("restart"), (/** @type {string} */ text) => ({ kind: "restart", level: 0, text })),
  ];
}

/** @param {AxisMark} mark @param {number} x */
export function markShape({ kind, text }, x) {
  return svg("g", { class: `mark ${kind}`, transform: `translate(${Math.round(x)})` },
    svg("title", {}, text), svg("line", { y1: 22, y2: "100%" }),
    svg("path", { d: kind === "restart" ? "M0,13l5,5l-5,5l-5,-5z" : "M-5,14h10l-5,9z" }));
}
