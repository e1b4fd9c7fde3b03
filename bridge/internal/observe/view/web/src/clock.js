import { stamp } from "./words.js";

/** The date of a time of the run. A run on a virtual clock has none.
 * @param {import("./run.js").Run} run @param {number} time */
export function dateOf(run, time) {
  /** @type {number | undefined} */
  const epoch = run.get("epoch", run.momentAt(time)) ?? run.tracks.get("epoch")?.values[0];
  return epoch ? new Date(Math.floor((epoch + time) / 1e3)) : undefined;
}

/** The time of day in the browser's zone, or "".
 * @param {import("./run.js").Run} run @param {number} time @param {number} digits follow the seconds. */
export function timeOfDay(run, time, digits = 3) {
  const date = dateOf(run, time);
  if (!date) return "";
  const fraction = String(date.getMilliseconds()).padStart(3, "0").slice(0, digits);
  return date.toTimeString().slice(0, 8) + (digits ? `.${fraction}` : "");
}

/** A time by the clock that the user has chosen. @param {Sight} sight @param {number} time */
export function clockTime({ run, wallClock }, time, digits = 3) {
  return (wallClock && timeOfDay(run, time, digits)) || stamp(time, digits);
}
