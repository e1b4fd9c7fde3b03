import { isOpen } from "./goals.js";
import { Track, lastUpTo } from "./track.js";
import { RESULTS } from "./words.js";

/** All that is known of a run. A moment numbers a tick, or a change between ticks. */
export class Run {
  /** By moment: @type {number[]} */ times = [];
  /** @type {number[]} */ worldTimes = [];
  /** @type {number[]} */ ticks = [];
  /** By node: @type {Track<number>[]} */ marks = [];
  /** The nodes that have been seen running. @type {Set<number>} */ lasting = new Set();
  /** @type {Map<string, Track<any>>} */ tracks = new Map();
  /** @type {string[]} */ entryKeys = [];
  /** @type {Track<LogEvent & {moment: number}>} */ log = new Track();
  /** @type {Track<Goal>} */ goals = new Track();
  /** @type {Map<number, Goal>} */ goalsById = new Map();
  /** The stops include the broken invariants and a scenario's failures. @type {Track<Stop>} */ stops = new Track();
  /** @type {Track<Stop>} */ breaches = new Track();
  /** @type {Track<Stop>} */ failures = new Track();
  /** The moments at which a tree started. @type {number[]} */ starts = [];
  /** The frames as they came, for an export. @type {string[]} */ lines = [];
  /** Why a live run may have gone on unseen. @type {"" | "lost" | "stalled" | "frozen"} */ doubt = "";
  /** The page's time of the last frame, and the last moment that the page has been told of. */
  heardAt = 0;
  told = -1;

  /** @param {Header} header */
  constructor(header) {
    this.header = header;
    this.failureTimes = (header.verdict?.failures ?? []).map(({ t }) => t).sort((a, b) => a - b);
  }

  get last() {
    return this.times.length - 1;
  }

  /** How the run is known to have ended. @returns {"ended" | "cut" | undefined} */
  get end() {
    return this.get("end", this.last);
  }

  get passed() {
    return Boolean(this.header.verdict) && !this.failures.values.length;
  }

  get lostStart() {
    return this.header.trimmed || this.ticks[0] > 1;
  }

  /** The time since the last frame came. */
  get silence() {
    return (performance.now() - this.heardAt) * 1e3;
  }

  /** Why nothing is known after a moment, or "". @param {number} moment */
  doubtAt(moment) {
    return moment !== this.last ? "" : this.end === "cut" ? "cut" : this.doubt;
  }

  /** A recording opens at its first failure or broken invariant, where it breaks off, or else at its last stop. */
  opening() {
    const cut = this.end === "cut" ? this.last : undefined;
    return this.failures.moments[0] ?? cut ?? this.breaches.moments[0] ?? this.stops.moments.at(-1) ?? this.last;
  }

  /** @param {string} line */
  add(line) {
    /** @type {Frame} */
    const frame = JSON.parse(line);
    this.lines.push(line);
    if (this.header.live) this.heardAt = performance.now();
    if (frame.q) this.addQuietTicks(frame, frame.q);
    const moment = this.addMoment(frame.t, frame.w, frame.k);
    if (frame.m) this.addMarks(moment, frame.m);
    for (const key in frame.s) this.set(key, moment, frame.s[key]);
    for (const event of frame.e ?? []) {
      // Leaves that share a condition say the same thing at once.
      const repeated = this.log.moments.at(-1) === moment && this.log.values.at(-1)?.text === event.text;
      if (!repeated && !event.goal?.early) this.log.add(moment, { ...event, moment });
      if (event.goal) this.addGoalStep(event.node, { ...event.goal, moment });
    }
    for (const news of frame.p ?? []) this.addPast(news);
  }

  /** @param {Frame} frame @param {number[]} leads say how long before it each tick came. */
  addQuietTicks({ t, w }, leads) {
    const world = this.worldTimes.at(-1) ?? 0;
    let tick = this.ticks.at(-1) ?? 0;
    for (const lead of leads) this.addMoment(t - lead, Math.max(world, w - lead), ++tick);
  }

  /** @param {number} moment @param {number[]} pairs are each a node and its mark. */
  addMarks(moment, pairs) {
    for (let i = 0; i < pairs.length; i += 2) {
      (this.marks[pairs[i]] ??= new Track()).add(moment, pairs[i + 1]);
      if (RESULTS[pairs[i + 1] & 7].word === "running") this.lasting.add(pairs[i]);
    }
  }

  /** The simulator's news belongs to the first moment after it happened, ahead of what the mission made of it.
   * @param {Frame} news */
  addPast(news) {
    const moment = Math.min(this.last, lastUpTo(this.times, news.t - 1) + 1);
    for (const key in news.s) this.set(key, Math.max(moment, this.tracks.get(key)?.moments.at(-1) ?? 0), news.s[key]);
    for (const event of news.e ?? []) {
      let place = lastUpTo(this.log.moments, moment - 1) + 1;
      while (this.log.moments[place] === moment && this.log.values[place].outside) place++;
      this.log.insert(place, moment, { ...event, moment, outside: true });
    }
  }

  /** Gives each of a scenario's failures its moment, once all the frames are in. */
  placeFailures() {
    this.addFailuresUpTo(Infinity);
    for (const failure of (this.header.verdict?.failures ?? []).toSorted((a, b) => a.t - b.t)) {
      const breach = this.breaches.values.findIndex(({ t }) => t === failure.t);
      const moment = this.breaches.moments[breach] ?? this.momentAt(failure.t);
      failure.tick = this.ticks[moment];
      this.failures.add(moment, failure);
      if (breach < 0) this.stops.insert(lastUpTo(this.stops.moments, moment) + 1, moment, failure);
      this.log.insert(lastUpTo(this.log.moments, moment) + 1, moment,
        { text: failure.text, level: 3, node: -1, moment });
    }
  }

  /** @param {number} time @param {number} world @param {number} tick */
  addMoment(time, world, tick) {
    this.addFailuresUpTo(time);
    return this.pushMoment(time, world, tick);
  }

  /** A scenario may fail at a time at which nothing else happens, which then needs a moment. @param {number} time */
  addFailuresUpTo(time) {
    while (this.failureTimes.length && this.failureTimes[0] < time) {
      const at = /** @type {number} */ (this.failureTimes.shift()), { last } = this, later = at - this.times[last];
      if (later > 0) this.pushMoment(at, this.worldTimes[last] + later, this.ticks[last]);
    }
  }

  /** @param {number} time @param {number} world @param {number} tick */
  pushMoment(time, world, tick) {
    this.worldTimes.push(world);
    this.ticks.push(tick);
    return this.times.push(time) - 1;
  }

  /** @param {string} key @param {number} moment @param {any} value */
  set(key, moment, value) {
    let track = this.tracks.get(key);
    if (!track) {
      this.tracks.set(key, (track = new Track()));
      if (key.startsWith("b/")) this.entryKeys.push(key);
    }
    track.add(moment, key === "tree" ? growTree(value) : value);
    if (key === "stop" && value) this.stops.add(moment, value);
    if (key === "stop" && value?.kind === "invariant") this.breaches.add(moment, value);
    if (key === "tree" || (key === "stop" && !value)) this.starts.push(moment);
    if (key.startsWith("x/")) this.setMeasures(`v/${key.slice(2)}`, moment, value?.slice(2) ?? []);
  }

  /** @param {string} prefix @param {number} moment @param {unknown[]} measures */
  setMeasures(prefix, moment, measures) {
    for (let i = 0; i < measures.length || this.tracks.has(`${prefix}/${i}`); i++) {
      this.set(`${prefix}/${i}`, moment, measures[i] ?? null);
    }
  }

  /** @param {number} node @param {Goal["steps"][0]} step */
  addGoalStep(node, step) {
    let goal = this.goalsById.get(step.id);
    // A node that is configured anew numbers its goals from 1 again.
    if (!goal || step.step === "sent") {
      this.goalsById.set(step.id, (goal = { id: step.id, node, steps: [] }));
      this.goals.add(step.moment, goal);
    }
    goal.steps.push(step);
  }

  /** @param {string} key @param {number} moment */
  get(key, moment) {
    return this.tracks.get(key)?.at(moment) ?? undefined;
  }

  /** @param {number} node @param {number} moment */
  mark(node, moment) {
    return this.marks[node]?.at(moment) ?? 0;
  }

  /** The moment at which the tree of a moment started. @param {number} moment */
  beganAt(moment) {
    return this.starts[lastUpTo(this.starts, moment)] ?? 0;
  }

  /** @param {number} moment */
  openGoals(moment) {
    return this.goals.recent(moment, 1000).filter(({ steps }) =>
      isOpen(steps.findLast((step) => step.moment <= moment) ?? steps[0]));
  }

  /** Tells whether the tree or one of its goals has yet to end. @param {number} moment */
  underWay(moment) {
    return ["RUNNING", "PAUSED"].includes(this.get("phase", moment)) || this.get("now", moment) !== undefined;
  }

  /** The moment of a tick, or of the nearest that is kept. @param {number} tick */
  momentOfTick(tick) {
    return Math.min(this.last, lastUpTo(this.ticks, tick - 1) + 1);
  }

  /** @param {number} time */
  momentAt(time) {
    return Math.max(0, lastUpTo(this.times, time));
  }
}

/** @param {Outline} outline @returns {Tree} */
function growTree({ id, files, nodes: outlined }) {
  const nodes = /** @type {TreeNode[]} */ (outlined);
  nodes.forEach((node, i) => {
    node.id = i;
    node.label = node.name || node.type;
    node.children = [];
    node.size = 1;
    if (i) nodes[node.parent].children.push(node);
  });
  for (let i = nodes.length - 1; i > 0; i--) nodes[nodes[i].parent].size += nodes[i].size;
  const leaves = nodes.filter((node) => !node.children.length), guards = leaves.filter((node) => node.guard);
  return { id, files, nodes, leaves, guards, flags: flagsOf(nodes.filter((node) => node.attributes)) };
}

/** The blackboard holds a truth as 0 or 1. These are the keys that the tree's scripts treat as truths.
 * @param {TreeNode[]} nodes */
function flagsOf(nodes) {
  const flags = new Set();
  for (const [name, text] of nodes.flatMap((node) => node.attributes ?? [])) {
    for (const [, key] of text.matchAll(/\b(\w+)\s*[:=!]?=\s*(?:true|false)\b/g)) flags.add(key);
    if (!/^(if|_\w+If|_while)$/.test(name)) continue;
    for (const part of text.split(/&&|\|\|/)) flags.add(part.trim().replace(/^!\s*/, ""));
  }
  return flags;
}
