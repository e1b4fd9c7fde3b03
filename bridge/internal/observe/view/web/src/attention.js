// Which nodes matter at a moment.
import { lastUpTo } from "./track.js";
import { hasNotStopped, runningTips } from "./why.js";
import { readMark } from "./words.js";

/** @typedef {"stopped" | "failed" | "cause" | "alarm"} Tag */

/** The nodes that the last stop names. Each keeps its tag until its result changes. @param {Sight} sight */
export function stopTags({ run, tree, moment }) {
  /** @type {Map<number, Tag>} */
  const tags = new Map();
  /** @type {Stop | undefined} */
  const stop = run.get("stop", moment);
  if (!stop) return tags;
  const then = run.stops.moments[lastUpTo(run.stops.moments, moment)];
  const failed = readMark(run.mark(stop.node, then)).tone === "failure";
  tags.set(stop.node, failed ? "failed" : hasNotStopped(stop, run) ? "alarm" : "stopped");
  if (stop.cause !== stop.node || !failed) tags.set(stop.cause, "cause");
  for (const id of tags.keys()) {
    if (!tree.nodes[id] || (run.mark(id, moment) & 7) !== (run.mark(id, then) & 7)) tags.delete(id);
  }
  return tags;
}

/** The nodes to keep in sight, the most important first. @param {Sight} sight */
export function wantedNodes(sight) {
  const running = runningTips(sight).slice(0, 2).map(({ id }) => id);
  return [...new Set([sight.selected, ...stopTags(sight).keys(), ...running])].filter((id) => id >= 0);
}
