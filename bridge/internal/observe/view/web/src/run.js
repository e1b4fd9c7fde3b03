import { Track, lastUpTo } from "./track.js";

/** All that is known of a run. A moment numbers a tick, or a change between ticks. */
export class Run {
  /** By moment: @type {number[]} */ times = [];
  /** @type {number[]} */ worldTimes = [];
  /** @type {number[]} */ ticks = [];
  /** By node: @type {Track<number>[]} */ marks = [];
  /** @type {Map<string, Track<any>>} */ tracks = new Map();
  /** @type {string[]} */ entryKeys = [];
  /** @type {Track<LogEvent & {moment: number}>} */ log = new Track();
  /** @type {Track<Goal>} */ goals = new Track();
  /** @type {Map<number, Goal>} */ goalsById = new Map();
  /** @type {Track<Stop>} */ stops = new Track();

  /** @param {Header} header */
  constructor(header) {
    this.header = header;
  }

  get last() {
    return this.times.length - 1;
  }

  /** @param {Frame} frame */
  add(frame) {
    let tick = this.ticks.at(-1) ?? 0;
    for (const time of frame.q ?? []) this.addMoment(time, Math.max(this.worldTimes.at(-1) ?? 0, frame.w - (frame.t - time)), ++tick);
    const moment = this.addMoment(frame.t, frame.w, frame.k);
    for (let i = 0; frame.m && i < frame.m.length; i += 2) (this.marks[frame.m[i]] ??= new Track()).add(moment, frame.m[i + 1]);
    for (const key in frame.s) this.set(key, moment, frame.s[key]);
    for (const event of frame.e ?? []) {
      // Leaves that share a condition say the same thing at once.
      if (this.log.moments.at(-1) !== moment || this.log.values.at(-1)?.text !== event.text) this.log.add(moment, { ...event, moment });
      if (event.goal) this.addGoalStep(event.node, { ...event.goal, moment });
    }
  }

  /** @param {number} time @param {number} world @param {number} tick */
  addMoment(time, world, tick) {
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
  /** @type {TreeNode[]} */
  const nodes = outlined.map((node, i) => Object.assign(node, { id: i, label: node.name || node.type, children: [], size: 1 }));
  for (const node of nodes) nodes[node.parent]?.children.push(node);
  for (const node of nodes.toReversed()) if (node.parent >= 0) nodes[node.parent].size += node.size;
  return { id, files, nodes, leaves: nodes.filter((n) => !n.children.length), guards: nodes.filter((n) => n.guard) };
}
