import { timeOfDay } from "./clock.js";
import { byId, fill, goButton, html, say } from "./dom.js";
import { fateOf, goalState } from "./goals.js";
import { lastUpTo } from "./track.js";
import { LEVEL_TONES, duration, readMark, stamp } from "./words.js";

/** @type {Record<string, string>} */
const HEADINGS = { invariant: "Invariant broken", expectation: "Scenario failed", recording: "Not recorded" };

/** @type {Record<string, string>} */
const DOUBTS = {
  lost: "Contact with the node was lost before its run had ended.",
  stalled: "The node does not answer: it is frozen, or the link is down.",
  frozen: "The node answers, but its mission has stopped ticking.",
};

/** Answers "why did it stop?" @param {Sight} sight */
export function drawWhy(sight) {
  const { run, moment } = sight, stop = leadingStop(sight), doubt = run.doubtAt(moment);
  const outOfContact = doubt && stop?.kind !== "recording";
  if (outOfContact) drawBanner("failure", "No contact", (DOUBTS[doubt] ?? DOUBTS.lost) + openGoals(sight));
  else if (stop) drawStop(stop, sight);
  else drawCalm(sight);
  const told = outOfContact ? undefined : stop;
  fill(byId("chain"), told ? chainOf(told, sight) : []);
  fill(byId("also"), [...(told?.advice ? [html("p", "", told.advice)] : []), ...standing(told, sight)]);
  drawVerdict(sight);
  const atExport = moment === run.last && !run.end && !run.header.live;
  say("now", `${doubt ? "Last known" : atExport ? "When it was exported" : "Now"}: ${presentOf(sight)}.`);
}

/** A scenario's failure leads at its own moment, unless a broken invariant says the same and more. @param {Sight} sight
 * @returns {Stop | undefined} */
function leadingStop({ run, moment }) {
  const stop = run.get("stop", moment), first = run.failures.moments.indexOf(moment);
  return first >= 0 && !(stop?.kind === "invariant" && stop.t === run.failures.values[first].t)
    ? run.failures.values[first] : stop;
}

/** @param {string} tone @param {string} heading @param {string} text */
function drawBanner(tone, heading, text) {
  byId("why").className = tone;
  say("why-when", heading);
  say("why-text", text);
}

/** @param {Sight} sight */
function drawCalm({ run, moment }) {
  const succeeded = run.get("phase", moment) === "SUCCESS", within = run.lostStart ? " in the part that is kept" : "";
  drawBanner(succeeded || run.passed ? "success" : "running", "No stop",
    succeeded ? `The mission succeeded, with no halt or failure${within}.`
      : `Nothing has been halted, and nothing has failed${within}.`);
}

/** @param {Stop} stop @param {Sight} sight */
function drawStop(stop, sight) {
  const { run, moment } = sight, goal = goalOf(stop, run), trouble = goal ? fateOf(goal).trouble : "";
  const succeeded = run.get("phase", moment) === "SUCCESS", age = run.times[moment] - stop.t;
  const movedOn = stop.level < 3 && !trouble &&
    (succeeded || run.times[run.goals.at(moment)?.steps[0].moment ?? 0] > stop.t);
  const ownTone = !movedOn ? LEVEL_TONES[stop.level] : succeeded ? "success" : "running";
  const tone = run.passed ? "success" : trouble ? "failure" : ownTone;
  const heading = HEADINGS[stop.kind ?? ""] ?? (movedOn ? "Has gone on since this stop" : "Last stop");
  const when = [`tick ${stop.tick}`, stamp(stop.t), timeOfDay(run, stop.t), age > 0 && `${duration(age)} ago`];
  drawBanner(tone, [heading, ...when].filter(Boolean).join(" · "),
    stop.text + (trouble && stop.chain ? ` ${trouble}` : "") + (run.doubtAt(moment) ? openGoals(sight) : ""));
}

/** @param {Sight} sight */
function openGoals({ run, moment }) {
  const open = run.openGoals(moment).slice(0, 3).map(({ id, steps: [{ leaf, stream }] }) =>
    `${stream ? "stream" : "goal"} ${id} of ${leaf}`);
  return open.length ? ` Still active then: ${open.join(", ")}.` : "";
}

/** Tells a node that broke an invariant, or whose goal went on, from one that stopped.
 * @param {Stop} stop @param {Sight["run"]} run */
export function hasNotStopped(stop, run) {
  const goal = goalOf(stop, run);
  return stop.kind === "invariant" || Boolean(goal && fateOf(goal).trouble);
}

/** @param {Stop} stop @param {Sight["run"]} run */
function goalOf(stop, run) {
  return stop.goal ? run.goals.recent(run.momentAt(stop.t), 1000).find(({ id }) => id === stop.goal) : undefined;
}

/** @param {Stop} stop @param {Sight} sight */
function chainOf(stop, sight) {
  const links = (stop.chain ?? []).map(({ node, label, text }) =>
    node < 0 ? html("span", "", html("b", "", label), " ", html("code", "", text))
      : goButton({ node }, "", html("b", "", label), ` ${text}`));
  const goal = goalOf(stop, sight.run);
  if (goal) {
    links.push(html("span", "", html("b", "", `${goal.steps[0].stream ? "stream" : "goal"} ${goal.id}`),
      ` ${goalState(goal, sight).text.slice(2)}`));
  }
  return links.flatMap((link, i) => (i ? [html("span", "arrow", "→"), link] : [link]));
}

/** What a later stop must not hide: the last broken invariant of this tree's run, and a collision.
 * Nor may a failure or a loss of contact hide the last stop. @param {Stop | undefined} told @param {Sight} sight */
function standing(told, { run, moment }) {
  const lines = [], began = run.beganAt(moment), last = run.get("stop", moment);
  const line = (/** @type {number} */ at, /** @type {string} */ text) =>
    html("p", "", goButton({ moment: at }, "", stamp(run.times[at])), ` ${text}`);
  const broken = lastUpTo(run.breaches.moments, moment), breach = run.breaches.values[broken];
  if (breach && breach !== told && run.breaches.moments[broken] >= began) {
    lines.push(line(run.breaches.moments[broken], [breach.text, breach.advice].filter(Boolean).join(" ")));
  }
  const hits = run.tracks.get("collision"), hit = lastUpTo(hits?.moments ?? [], moment);
  if (hits && hit >= 0) lines.push(line(hits.moments[hit], `The robot hit the ${hits.values[hit]}.`));
  if (last && last !== told && last !== breach) lines.push(line(run.momentAt(last.t), last.text));
  return lines;
}

/** @param {Sight} sight */
function drawVerdict({ run }) {
  const { moments, values } = run.failures, count = values.length;
  const buttons = values.slice(0, 8).map((failure, i) =>
    Object.assign(goButton({ moment: moments[i] }, "", stamp(failure.t)), { title: failure.text }));
  const words = run.passed ? "✓ The scenario passed"
    : `✕ The scenario has ${count === 1 ? "a failure" : `${count} failures`}`;
  byId("verdict").hidden = !run.header.verdict;
  fill(byId("verdict"), run.header.verdict
    ? [html("span", `pill ${run.passed ? "success" : "failure"}`, words), ...buttons] : []);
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

/** What a wait for a guard adds, as Tell does in waiting.go. @param {number} guard @param {Sight} sight */
function groundsOf(guard, { run, tree, moment }) {
  /** @type {Reading | undefined} */
  const reading = run.get(`c/${guard}`, moment);
  return (tree.nodes[guard]?.guard?.explains && run.get(`x/${guard}`, moment)?.[0]) || (reading?.truth && reading.why);
}

/** @param {Sight} sight */
function presentOf(sight) {
  const { run, moment } = sight, phase = run.get("phase", moment);
  /** @type {Wait[]} */
  const waits = run.get("now", moment) ?? [];
  const told = waits.map(({ text, guard }) => [text, groundsOf(guard, sight)].filter(Boolean).join(": "));
  if (phase !== "RUNNING") {
    told.unshift(phase === "PAUSED" ? "the mission is paused" : `the mission has ended with ${phase}`);
  }
  return told.join("; ") || "the mission is starting";
}
