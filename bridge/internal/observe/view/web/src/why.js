import { byId, fill, goButton, html, say } from "./dom.js";
import { LEVEL_TONES, duration, goalState, readMark, stamp } from "./words.js";

/** Answers "why did it stop?" @param {Sight} sight */
export function drawWhy(sight) {
  const { run, moment } = sight;
  /** @type {Stop | undefined} */
  const stop = run.get("stop", moment);
  const succeeded = run.get("phase", moment) === "SUCCESS";
  const age = stop ? run.times[moment] - stop.t : 0;
  const movedOn = stop && stop.level < 3 && (succeeded || run.times[run.goals.at(moment)?.steps[0].moment ?? 0] > stop.t);
  byId("why").className = stop && !movedOn ? LEVEL_TONES[stop.level] : succeeded ? "success" : "running";
  say("why-when", stop ? `${movedOn ? "Has gone on since this stop" : "Last stop"} · tick ${stop.tick} · ${stamp(stop.t)}${age > 0 ? ` · ${duration(age)} ago` : ""}` : "No stop");
  say("why-text", stop?.text ?? (succeeded ? "The mission succeeded, with no halt or failure." : "Nothing has been halted, and nothing has failed."));
  fill(byId("chain"), stop ? chainOf(stop, sight) : []);
  say("now", `Now: ${presentOf(sight)}`);
}

/** @param {Stop} stop @param {Sight} sight */
function chainOf(stop, sight) {
  const links = (stop.chain ?? []).map(({ node, label, text }) =>
    node < 0 ? html("span", "", html("b", "", label), " ", html("code", "", text)) : goButton({ node }, "", html("b", "", label), ` ${text}`));
  const goal = sight.run.goals.recent(sight.moment, 1000).find(({ id }) => id === stop.goal);
  if (goal) links.push(html("span", "", html("b", "", `${goal.steps[0].stream ? "stream" : "goal"} ${goal.id}`), ` ${goalState(goal, sight).text.slice(2)}`));
  return links.flatMap((link, i) => (i ? [html("span", "arrow", "→"), link] : [link]));
}

/** The deepest nodes that are running. @param {Sight} sight */
export function runningTips({ run, tree, moment }) {
  /** @type {TreeNode[]} */
  const tips = [];
  const isRunning = (/** @type {TreeNode} */ node) => readMark(run.mark(node.id, moment)).running;
  for (const open = [tree.nodes[0]].filter(isRunning); open.length; ) {
    const node = /** @type {TreeNode} */ (open.pop()), running = node.children.filter(isRunning);
    if (!running.length) tips.push(node);
    for (const child of running.reverse()) open.push(child);
  }
  return tips;
}

/** @param {Sight} sight */
function presentOf(sight) {
  const phase = sight.run.get("phase", sight.moment);
  if (phase === "PAUSED") return "the mission is paused.";
  if (phase !== "RUNNING") return `the mission has ended with ${phase}.`;
  const tips = runningTips(sight), told = tips.slice(0, 3).map((node) => waitOf(node, sight));
  if (tips.length > told.length) told.push(`${tips.length - told.length} more are running`);
  return `${told.join("; ") || "the mission is starting"}.`;
}

/** @param {TreeNode} node @param {Sight} sight */
function waitOf(node, { run, tree, moment }) {
  if (node.guard) return `${node.label} is unknown: ${run.get(`c/${node.id}`, moment)?.why ?? "waiting for a new sample"} on ${node.endpoint}`;
  if (!node.children.length) return `${node.label} is running${node.endpoint ? ` on ${node.endpoint}` : ""}`;
  const guard = tree.guards.find(({ id }) => id > node.id && id < node.id + node.size && readMark(run.mark(id, moment)).visit === "fresh");
  if (!guard) return `${node.label} is running`;
  return `no action is running; ${node.label} waits while ${guard.label} is ${run.get(`c/${guard.id}`, moment)?.truth === 2}`;
}
